/* Every struct and member of CPython's that is read, by name. No offset is written anywhere else,
 * except those that CPython itself gives only as macros. After a change here, run
 * scripts/regenerate_layouts.py. */
#pragma once

#include "layout/schema.h"

// clang-format off
/* Before 3.13, the internal headers compile as C++ only without C11's atomics. The compiler's own
 * have the same layout. */
#define PYTHON_PREAMBLE \
  "#define Py_BUILD_CORE\n" \
  "#include <Python.h>\n" \
  "#undef HAVE_STD_ATOMIC\n" \
  "#include <frameobject.h>\n" \
  "#include <structmember.h>\n" \
  "#include <internal/pycore_interp.h>\n" \
  "#include <internal/pycore_runtime.h>\n" \
  "#if PY_MINOR_VERSION >= 11\n" \
  "#include <internal/pycore_dict.h>\n" \
  "#include <internal/pycore_frame.h>\n" \
  "#endif\n"

#define SINCE(minor, then, before) \
  "\n#if PY_MINOR_VERSION >= " #minor "\n" then "\n#else\n" before "\n#endif\n"
#define ABSENT(name) "struct " name " { char absent; };"
#define PUBLIC(X, id, name) X(id, name, "python", "Python.h", NULL)
#define OURS(X, id, name, definition) X(id, "tensorloupe::" name, "python", "Python.h", definition)

/* X(id, name, group, header, definition) */
#define PYTHON_TYPES(X) \
  PUBLIC(X, OBJECT, "PyObject") \
  PUBLIC(X, SIZED, "PyVarObject") \
  PUBLIC(X, TYPE, "PyTypeObject") \
  PUBLIC(X, HEAP_TYPE, "PyHeapTypeObject") \
  PUBLIC(X, MEMBER, "PyMemberDef") \
  PUBLIC(X, INT, "PyLongObject") \
  PUBLIC(X, FLOAT, "PyFloatObject") \
  PUBLIC(X, COMPLEX, "PyComplexObject") \
  PUBLIC(X, BYTES, "PyBytesObject") \
  PUBLIC(X, ASCII, "PyASCIIObject") \
  PUBLIC(X, COMPACT, "PyCompactUnicodeObject") \
  PUBLIC(X, STRING, "PyUnicodeObject") \
  PUBLIC(X, TUPLE, "PyTupleObject") \
  PUBLIC(X, LIST, "PyListObject") \
  PUBLIC(X, SET, "PySetObject") \
  PUBLIC(X, SET_ENTRY, "setentry") \
  PUBLIC(X, DICT, "PyDictObject") \
  PUBLIC(X, CELL, "PyCellObject") \
  PUBLIC(X, WEAK, "PyWeakReference") \
  PUBLIC(X, FUNCTION, "PyFunctionObject") \
  PUBLIC(X, GENERATOR, "PyGenObject") \
  PUBLIC(X, CODE, "PyCodeObject") \
  PUBLIC(X, FRAME_OBJECT, "PyFrameObject") \
  PUBLIC(X, EXCEPTION, "PyBaseExceptionObject") \
  PUBLIC(X, TRACEBACK, "PyTracebackObject") \
  PUBLIC(X, HANDLED, "_PyErr_StackItem") \
  PUBLIC(X, THREAD, "PyThreadState") \
  PUBLIC(X, INTERPRETER, "PyInterpreterState") \
  PUBLIC(X, RUNTIME, "_PyRuntimeState") \
  OURS(X, FRAME, "Frame", \
    SINCE(11, "using Frame = _PyInterpreterFrame;", "using Frame = PyFrameObject;")) \
  OURS(X, C_FRAME, "CFrame", \
    SINCE(13, ABSENT("CFrame"), "using CFrame = __typeof__(*((PyThreadState *)0)->cframe);")) \
  OURS(X, VALUES, "Values", SINCE(11, "using Values = PyDictValues;", ABSENT("Values"))) \
  /* The rest have no header. These are their leading members. */ \
  OURS(X, KEYS, "Keys", \
    SINCE(11, "using Keys = PyDictKeysObject;", \
      "struct Keys { Py_ssize_t dk_refcnt, dk_size; void *dk_lookup;" \
      " Py_ssize_t dk_usable, dk_nentries; char dk_indices[1]; };")) \
  OURS(X, ORDERED, "Ordered", "struct Ordered { PyDictObject dict; void *first; };") \
  OURS(X, ORDERED_NODE, "OrderedNode", \
    "struct OrderedNode { PyObject *key; Py_hash_t hash; void *next; };") \
  OURS(X, DEQUE, "Deque", \
    "struct Deque { PyVarObject head; void *left, *right; Py_ssize_t start, end, state, most; };") \
  OURS(X, BLOCK, "Block", "struct Block { void *left; PyObject *items[64]; void *right; };")

/* X(id, type, path). The id is the key in stored tables, so it never changes. */
#define PYTHON_FIELDS(X) \
  X(OBJECT_TYPE, OBJECT, "ob_type") \
  X(OBJECT_REFERENCES, OBJECT, "ob_refcnt|ob_ref_local") \
  X(OBJECT_SHARED_REFERENCES, OBJECT, "ob_ref_shared") \
  X(OBJECT_SIZE, SIZED, "ob_size") \
  X(TYPE_NAME, TYPE, "tp_name") \
  X(TYPE_FLAGS, TYPE, "tp_flags") \
  X(TYPE_BASIC_SIZE, TYPE, "tp_basicsize") \
  X(TYPE_ITEM_SIZE, TYPE, "tp_itemsize") \
  X(TYPE_ORDER, TYPE, "tp_mro") \
  X(TYPE_MEMBERS, TYPE, "tp_members") \
  X(TYPE_DICT, TYPE, "tp_dict") \
  X(TYPE_DICT_OFFSET, TYPE, "tp_dictoffset") \
  X(TYPE_GETTER, TYPE, "tp_descr_get") \
  X(TYPE_SETTER, TYPE, "tp_descr_set") \
  X(TYPE_SHARED_KEYS, HEAP_TYPE, "ht_cached_keys") \
  X(MEMBER_NAME, MEMBER, "name") \
  X(MEMBER_KIND, MEMBER, "type") \
  X(MEMBER_OFFSET, MEMBER, "offset") \
  X(INT_TAG, INT, "long_value.lv_tag") \
  X(INT_DIGITS, INT, "long_value.ob_digit|ob_digit") \
  X(FLOAT_VALUE, FLOAT, "ob_fval") \
  X(COMPLEX_VALUE, COMPLEX, "cval") \
  X(BYTES_DATA, BYTES, "ob_sval") \
  X(STRING_LENGTH, ASCII, "length") \
  X(STRING_WIDTH, ASCII, "state.kind") \
  X(STRING_IS_COMPACT, ASCII, "state.compact") \
  X(STRING_IS_ASCII, ASCII, "state.ascii") \
  X(STRING_DATA, STRING, "data") \
  X(TUPLE_ITEMS, TUPLE, "ob_item") \
  X(LIST_ITEMS, LIST, "ob_item") \
  X(LIST_ROOM, LIST, "allocated") \
  X(SET_COUNT, SET, "used") \
  X(SET_MASK, SET, "mask") \
  X(SET_TABLE, SET, "table") \
  X(SET_ENTRY_KEY, SET_ENTRY, "key") \
  X(SET_ENTRY_HASH, SET_ENTRY, "hash") \
  X(DICT_COUNT, DICT, "ma_used") \
  X(DICT_KEYS, DICT, "ma_keys") \
  X(DICT_VALUES, DICT, "ma_values") \
  X(KEYS_SIZE, KEYS, "dk_size") \
  X(KEYS_INDEX_BYTES_LOG, KEYS, "dk_log2_index_bytes") \
  X(KEYS_KIND, KEYS, "dk_kind") \
  X(KEYS_COUNT, KEYS, "dk_nentries") \
  X(KEYS_INDEX, KEYS, "dk_indices") \
  X(VALUES_CAPACITY, VALUES, "capacity") \
  X(VALUES_COUNT, VALUES, "size") \
  X(VALUES_ARE_VALID, VALUES, "valid") \
  X(VALUES_ITEMS, VALUES, "values") \
  X(ORDERED_FIRST, ORDERED, "first") \
  X(ORDERED_NODE_KEY, ORDERED_NODE, "key") \
  X(ORDERED_NODE_NEXT, ORDERED_NODE, "next") \
  X(DEQUE_LEFT, DEQUE, "left") \
  X(DEQUE_START, DEQUE, "start") \
  X(DEQUE_MOST, DEQUE, "most") \
  X(BLOCK_ITEMS, BLOCK, "items") \
  X(BLOCK_RIGHT, BLOCK, "right") \
  X(CELL_VALUE, CELL, "ob_ref") \
  X(WEAK_TARGET, WEAK, "wr_object") \
  X(FUNCTION_NAME, FUNCTION, "func_qualname") \
  X(GENERATOR_FRAME, GENERATOR, "gi_iframe|gi_frame") \
  X(GENERATOR_STATE, GENERATOR, "gi_frame_state") \
  X(CODE_NAME, CODE, "co_name") \
  X(CODE_FILE, CODE, "co_filename") \
  X(CODE_FLAGS, CODE, "co_flags") \
  X(CODE_FIRST_LINE, CODE, "co_firstlineno") \
  X(CODE_LINES, CODE, "co_linetable") \
  X(CODE_LOCAL_NAMES, CODE, "co_localsplusnames|co_varnames") \
  X(CODE_LOCAL_KINDS, CODE, "co_localspluskinds") \
  X(CODE_CELL_NAMES, CODE, "co_cellvars") \
  X(CODE_FREE_NAMES, CODE, "co_freevars") \
  X(CODE_INSTRUCTIONS, CODE, "co_code_adaptive") \
  X(CODE_FIRST_TRACEABLE, CODE, "_co_firsttraceable") \
  X(CODE_THREAD_COPIES, CODE, "co_tlbc") \
  X(FRAME_OBJECT_FRAME, FRAME_OBJECT, "f_frame") \
  X(FRAME_CALLER, FRAME, "previous|f_back") \
  X(FRAME_CODE, FRAME, "f_executable|f_code") \
  X(FRAME_GLOBALS, FRAME, "f_globals") \
  X(FRAME_NAMESPACE, FRAME, "f_locals") \
  X(FRAME_INSTRUCTION, FRAME, "instr_ptr|prev_instr|f_lasti") \
  X(FRAME_OWNER, FRAME, "owner") \
  X(FRAME_THREAD_COPY, FRAME, "tlbc_index") \
  X(FRAME_LOCALS, FRAME, "localsplus|f_localsplus") \
  X(C_FRAME_CALLER, C_FRAME, "previous") \
  X(C_FRAME_FRAME, C_FRAME, "current_frame") \
  X(EXCEPTION_ARGUMENTS, EXCEPTION, "args") \
  X(EXCEPTION_TRACEBACK, EXCEPTION, "traceback") \
  X(TRACEBACK_NEXT, TRACEBACK, "tb_next") \
  X(TRACEBACK_FRAME, TRACEBACK, "tb_frame") \
  X(TRACEBACK_INSTRUCTION, TRACEBACK, "tb_lasti") \
  X(HANDLED_VALUE, HANDLED, "exc_value") \
  X(HANDLED_OUTER, HANDLED, "previous_item") \
  X(THREAD_NEXT, THREAD, "next") \
  X(THREAD_FRAME, THREAD, "current_frame|frame") \
  X(THREAD_C_FRAME, THREAD, "cframe") \
  X(THREAD_RAISED, THREAD, "current_exception|curexc_value") \
  X(THREAD_HANDLED, THREAD, "exc_info") \
  X(INTERPRETER_NEXT, INTERPRETER, "next") \
  X(INTERPRETER_THREADS, INTERPRETER, "threads.head|tstate_head") \
  X(INTERPRETER_SYS, INTERPRETER, "sysdict") \
  X(RUNTIME_INTERPRETERS, RUNTIME, "interpreters.head") \
  X(OFFSETS_COOKIE, RUNTIME, "debug_offsets.cookie") \
  PYTHON_STATED_FIELDS(X, STATED_FIELD)

/* From 3.13, the interpreter states some of its own offsets, which may differ from the table's.
 * Each is Y(X, the field, where in the runtime its offset is stated). */
#define PYTHON_STATED_FIELDS(X, Y) \
  Y(X, RUNTIME_INTERPRETERS, "runtime_state.interpreters_head") \
  Y(X, INTERPRETER_NEXT, "interpreter_state.next") \
  Y(X, INTERPRETER_THREADS, "interpreter_state.threads_head") \
  Y(X, INTERPRETER_SYS, "interpreter_state.sysdict") \
  Y(X, THREAD_NEXT, "thread_state.next") \
  Y(X, THREAD_FRAME, "thread_state.current_frame") \
  Y(X, THREAD_RAISED, "thread_state.current_exception") \
  Y(X, FRAME_CALLER, "interpreter_frame.previous") \
  Y(X, FRAME_CODE, "interpreter_frame.executable") \
  Y(X, FRAME_INSTRUCTION, "interpreter_frame.instr_ptr") \
  Y(X, FRAME_LOCALS, "interpreter_frame.localsplus") \
  Y(X, FRAME_OWNER, "interpreter_frame.owner") \
  Y(X, FRAME_THREAD_COPY, "interpreter_frame.tlbc_index") \
  Y(X, CODE_NAME, "code_object.name") \
  Y(X, CODE_FILE, "code_object.filename") \
  Y(X, CODE_FIRST_LINE, "code_object.firstlineno") \
  Y(X, CODE_LINES, "code_object.linetable") \
  Y(X, CODE_LOCAL_NAMES, "code_object.localsplusnames") \
  Y(X, CODE_LOCAL_KINDS, "code_object.localspluskinds") \
  Y(X, CODE_INSTRUCTIONS, "code_object.co_code_adaptive") \
  Y(X, CODE_THREAD_COPIES, "code_object.co_tlbc") \
  Y(X, OBJECT_TYPE, "pyobject.ob_type") \
  Y(X, TYPE_NAME, "type_object.tp_name") \
  Y(X, TYPE_FLAGS, "type_object.tp_flags") \
  Y(X, TYPE_SHARED_KEYS, "heap_type_object.ht_cached_keys") \
  Y(X, TUPLE_ITEMS, "tuple_object.ob_item") \
  Y(X, LIST_ITEMS, "list_object.ob_item") \
  Y(X, DICT_KEYS, "dict_object.ma_keys") \
  Y(X, DICT_VALUES, "dict_object.ma_values")
#define STATED_FIELD(X, id, path) X(OFFSET_OF_##id, RUNTIME, "debug_offsets." path)
// clang-format on

enum python_struct { PYTHON_TYPES(SCHEMA_TYPE_ID) };
enum python_field { PYTHON_FIELDS(SCHEMA_FIELD_ID) };
