#include "python/frames.h"

#include "base/array.h"
#include "base/numbers.h"
#include "python/containers.h"
#include "python/fields.h"
#include "python/interpreter.h"
#include "python/lines.h"
#include "python/strings.h"
#include "python/types.h"

#include <string.h>

enum { VARIABLE_LIMIT = 1 << 16, INSTRUCTION_BYTES = 2 };
enum { OWNED_BY_GENERATOR = 1, OWNED_BY_FRAME_OBJECT = 2 };

/* From 3.14, a frame's references have tags in their low bits. One tag marks a plain integer. */
static uint64_t untagged(const struct python *python, uint64_t reference) {
  enum { TAG_BITS = 3, INTEGER_TAG = 3 };
  if (python->minor < 14)
    return reference;
  return (reference & TAG_BITS) == INTEGER_TAG ? 0 : reference & ~(uint64_t)TAG_BITS;
}

struct collecting {
  struct python *python;
  struct array variables;
};

static bool add_variable(void *context, uint64_t name, uint64_t value) {
  struct collecting *collecting = context;
  struct python_variable variable = {.name = python_text(collecting->python, name), .value = value};
  if (variable.name && value)
    array_append(&collecting->variables, &variable, 1);
  return collecting->variables.count < VARIABLE_LIMIT;
}

static struct collecting start_collecting(struct python *python, struct arena *arena) {
  return (struct collecting){.python = python,
                             .variables = array_create(arena, sizeof(struct python_variable))};
}

static struct python_variables collected(const struct collecting *collecting) {
  return (struct python_variables){.items = collecting->variables.items,
                                   .count = collecting->variables.count};
}

struct python_variables python_variables_in(struct python *python, uint64_t dict) {
  struct collecting collecting = start_collecting(python, &python->request->results);
  if (python_kind_of(python, dict) == PYTHON_DICT)
    python_each_item(python, dict, add_variable, &collecting);
  return collected(&collecting);
}

uint64_t python_variables_find(struct python_variables variables, const char *name) {
  for (size_t i = 0; i < variables.count; i++)
    if (string_equals(variables.items[i].name, name))
      return variables.items[i].value;
  return 0;
}

/* Adds the variables whose names are in the tuple `names` and whose values start at `slot`, and
 * returns the slot after them. From 3.11, `kinds` says which are in cells. */
static uint64_t add_slots(struct collecting *collecting, uint64_t slot, uint64_t names,
                          uint64_t kinds, bool are_in_cells) {
  enum { IS_CELL_OR_FREE = 0xc0 };
  struct python *python = collecting->python;
  uint64_t count = MIN(python_length(python, names), VARIABLE_LIMIT);
  size_t kind_count = 0;
  const unsigned char *kind = python_bytes(python, kinds, VARIABLE_LIMIT, &kind_count);
  for (uint64_t i = 0; i < count; i++, slot += WORD) {
    uint64_t value = untagged(python, python_read_word(python, slot));
    bool may_be_cell = are_in_cells || (i < kind_count && (kind[i] & IS_CELL_OR_FREE));
    if (may_be_cell && python_kind_of(python, value) == PYTHON_CELL)
      value = python_referent(python, value);
    add_variable(collecting, python_item_at(python, names, i), value);
  }
  return slot;
}

static struct python_variables read_variables(struct python *python, struct arena *arena,
                                              uint64_t frame, uint64_t code) {
  enum { HAS_FAST_LOCALS = 1 };
  struct collecting collecting = start_collecting(python, arena);
  uint64_t slot = add_slots(&collecting, python_address(python, frame, F_FRAME_LOCALS),
                            python_read_field(python, code, F_CODE_LOCAL_NAMES),
                            python_read_field(python, code, F_CODE_LOCAL_KINDS), false);
  if (python->minor <= 10) {
    slot =
        add_slots(&collecting, slot, python_read_field(python, code, F_CODE_CELL_NAMES), 0, true);
    add_slots(&collecting, slot, python_read_field(python, code, F_CODE_FREE_NAMES), 0, true);
  }
  uint64_t names = python_read_field(python, frame, F_FRAME_NAMESPACE);
  if (!(python_read_field(python, code, F_CODE_FLAGS) & HAS_FAST_LOCALS) &&
      python_kind_of(python, names) == PYTHON_DICT)
    python_each_item(python, names, add_variable, &collecting);
  return collected(&collecting);
}

/* In bytes. Without the GIL, each thread may run a copy of the bytecode. */
static int64_t instruction_offset(struct python *python, uint64_t frame, uint64_t code) {
  if (python->minor <= 10)
    return python_read_signed(python, frame, F_FRAME_INSTRUCTION) * INSTRUCTION_BYTES;
  uint64_t start = python_address(python, code, F_CODE_INSTRUCTIONS);
  uint64_t copy = python_read_field(python, frame, F_FRAME_THREAD_COPY);
  if (copy > 0) /* the array of copies starts with its length */
    start = python_read_word(python, python_read_field(python, code, F_CODE_THREAD_COPIES) +
                                         (1 + copy) * WORD);
  return (int64_t)(python_read_field(python, frame, F_FRAME_INSTRUCTION) - start);
}

static bool has_begun(struct python *python, uint64_t frame, uint64_t code, int64_t offset) {
  return python->minor <= 10 ||
         python_read_field(python, frame, F_FRAME_OWNER) == OWNED_BY_GENERATOR ||
         offset >= python_read_signed(python, code, F_CODE_FIRST_TRACEABLE) * INSTRUCTION_BYTES;
}

static const char *lasting_text(struct python *python, struct arena *arena, uint64_t string) {
  return arena_format(arena, "%s", python_printable(python, string));
}

bool python_read_frame(struct python *python, struct arena *arena, uint64_t address,
                       struct python_frame *frame) {
  WITH_SCRATCH(python->request);
  uint64_t code = untagged(python, python_read_field(python, address, F_FRAME_CODE));
  if (python_is_entry_frame(python, address) || python_kind_of(python, code) != PYTHON_CODE)
    return false;
  int64_t offset = instruction_offset(python, address, code);
  if (!has_begun(python, address, code, offset))
    return false;
  *frame = (struct python_frame){
      .address = address,
      .code = code,
      .function = lasting_text(python, arena, python_read_field(python, code, F_CODE_NAME)),
      .file = lasting_text(python, arena, python_read_field(python, code, F_CODE_FILE)),
      .line = python_line_at(python, code, offset),
      .globals = python_read_field(python, address, F_FRAME_GLOBALS),
      .variables = read_variables(python, arena, address, code)};
  frame->is_module_level = python_read_field(python, address, F_FRAME_NAMESPACE) == frame->globals;
  frame->is_library = python_is_library_file(python, frame->file);
  return true;
}

bool python_is_entry_frame(struct python *python, uint64_t address) {
  return python_read_field(python, address, F_FRAME_OWNER) > OWNED_BY_FRAME_OBJECT;
}

uint64_t python_caller_of(struct python *python, uint64_t address) {
  return python_read_field(python, address, F_FRAME_CALLER);
}

/* With its final slash. It is empty if the package is not loaded. */
static const char *framework_folder(struct python *python) {
  static const char MEMO_KEY;
  void **memo = program_request_memo(python->program, &MEMO_KEY);
  if (!*memo) {
    uint64_t globals = python_module_globals(python, "torch");
    const char *file = python_text(python, python_dict_get(python, globals, "__file__"));
    bool is_package = file && string_ends_with(file, "/__init__.py");
    *memo = arena_copy(&python->request->results, is_package ? file : "",
                       is_package ? strlen(file) - strlen("__init__.py") : 0);
  }
  return *memo;
}

bool python_is_library_file(struct python *python, const char *file) {
  static const char *const SIGNS[] = {"/site-packages/", "/dist-packages/", "/lib/python3.",
                                      "/lib64/python3.", "<frozen "};
  for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
    if (strstr(file, SIGNS[i]))
      return true;
  const char *folder = framework_folder(python);
  return *folder && string_starts_with(file, folder);
}

bool python_frame_is_generated(const struct python_frame *frame) {
  return string_starts_with(frame->file, "<frozen ") ||
         string_starts_with(frame->file, "<eval_with_key>") || strstr(frame->file, "torchinductor");
}
