#include "adapters/torch/python_call.h"

#include "adapters/objects.h"
#include "adapters/python_items.h"
#include "adapters/torch/effects.h"
#include "adapters/torch/ivalues.h"
#include "program/code.h"
#include "program/modules.h"
#include "program/unwind.h"
#include "python/attributes.h"
#include "python/containers.h"
#include "python/interpreter.h"
#include "python/strings.h"
#include "python/threads.h"

#include <string.h>

enum { LIST_LIMIT = 1 << 16, NESTING_LIMIT = 3, OVERLOAD_LIMIT = 256 };

/* ---- Python's objects as values */

struct listing {
  struct python *python;
  struct array items; /* of struct given */
  int depth;
};

static struct given given_of(struct python *python, uint64_t object, int depth);

static bool add_item(void *context, uint64_t key, uint64_t value) {
  struct listing *listing = context;
  (void)key;
  struct given given = given_of(listing->python, value, listing->depth + 1);
  array_append(&listing->items, &given, 1);
  return listing->items.count < LIST_LIMIT;
}

static struct given given_of(struct python *python, uint64_t object, int depth) {
  struct request *request = python->program->request;
  struct tensor_identity tensor = objects_find_tensor(python, object);
  if (tensor.object)
    return given_tensor(FAMILIES[tensor.family], tensor.object);
  enum python_kind kind = python_kind_of(python, object);
  if ((kind != PYTHON_LIST && kind != PYTHON_TUPLE) || depth == NESTING_LIMIT)
    return given_from_item(request, &torch_family, python_item_of(python, object));
  struct listing listing = {python, array_create(request->arena, sizeof(struct given)), depth};
  if (python_each_item(python, object, add_item, &listing) != VISIT_DONE)
    return given_unknown("<a list that cannot all be read>");
  return given_list(listing.items.items, listing.items.count);
}

/* ---- Matching them with schemas */

/* What the caller wrote. */
struct written {
  struct given positional; /* a list */
  struct python_variables keywords;
};

static size_t position_of(const struct operator_schema *schema, const char *name) {
  size_t position = 0;
  while (position < schema->parameter_count &&
         !string_equals(schema->parameters[position].name, name))
    position++;
  return position;
}

/* Letting too many through costs only a name, so this does not convert types as PyTorch would. */
static bool could_take(const struct operator_schema *schema, const struct written *written) {
  const struct given *positional = &written->positional;
  if (positional->count > schema->parameter_count)
    return false;
  for (size_t i = 0; i < written->keywords.count; i++) {
    size_t position = position_of(schema, written->keywords.items[i].name);
    if (position == schema->parameter_count || position < positional->count)
      return false;
  }
  for (size_t i = 0; i < schema->parameter_count; i++) {
    const struct schema_parameter *parameter = &schema->parameters[i];
    if (i >= positional->count) {
      if (!parameter->default_value && !python_variables_find(written->keywords, parameter->name))
        return false;
    } else if (parameter->is_keyword_only ||
               (parameter->kind == SCHEMA_TENSOR && positional->items[i].kind == GIVEN_LIST)) {
      return false;
    }
  }
  return true;
}

static struct call *call_of_only(struct python *python, const struct operator_schema *schema,
                                 const struct written *written) {
  struct program *program = python->program;
  struct request *request = program->request;
  struct call *call = schema_start_call(request->arena, schema);
  for (size_t i = 0; i < call->count; i++) {
    const struct schema_parameter *parameter = &schema->parameters[i];
    uint64_t keyword = python_variables_find(written->keywords, parameter->name);
    struct given *given = &call->arguments[i].given;
    if (i < written->positional.count)
      *given = written->positional.items[i];
    else if (keyword)
      *given = given_of(python, keyword, 0);
    else
      *given = given_from_item(
          request, &torch_family,
          item_read(program, torch_item_ivalue, value_untyped(program, parameter->default_value)));
  }
  return call;
}

/* It has the arguments as they were written, with no defaults. */
static struct call *call_of_any(struct python *python, const char *name,
                                const struct operator_schema *schemas, size_t schema_count,
                                const struct written *written) {
  struct arena *arena = python->program->request->arena;
  size_t positional = written->positional.count;
  struct call *call = ARENA_NEW(arena, struct call, 1);
  *call = (struct call){
      .family = &torch_family, .name = name, .count = positional + written->keywords.count};
  call->arguments = ARENA_NEW(arena, struct argument, call->count);
  for (size_t i = 0; i < positional; i++)
    call->arguments[i].given = written->positional.items[i];
  for (size_t i = 0; i < written->keywords.count; i++) {
    const struct python_variable *keyword = &written->keywords.items[i];
    call->arguments[positional + i] =
        (struct argument){.name = string_printable(arena, keyword->name),
                          .given = given_of(python, keyword->value, 0)};
  }
  for (size_t s = 0; s < schema_count; s++) {
    const struct call *candidate = schema_start_call(arena, &schemas[s]);
    call->computes |= candidate->computes;
    for (size_t i = 0; i < call->count; i++) {
      struct argument *argument = &call->arguments[i];
      size_t position =
          i < positional ? i
                         : position_of(&schemas[s], written->keywords.items[i - positional].name);
      const struct argument *theirs = &candidate->arguments[position];
      argument->name = s == 0 || string_equals(argument->name, theirs->name) ? theirs->name : NULL;
      argument->use = s == 0 || argument->use == theirs->use ? theirs->use : ARGUMENT_UPDATED;
    }
  }
  return call;
}

static struct call *match(struct python *python, const struct array *definitions, uint64_t args,
                          uint64_t kwargs) {
  struct program *program = python->program;
  if (definitions->count == 0 || python_kind_of(python, args) != PYTHON_TUPLE)
    return NULL;
  struct written written = {.positional = given_of(python, args, -1),
                            .keywords = python_variables_in(python, kwargs)};
  struct operator_schema *fitting =
      ARENA_NEW(program->request->arena, struct operator_schema, definitions->count);
  size_t count = 0;
  const char *name = NULL;
  for (size_t i = 0; i < definitions->count; i++) {
    fitting[count] = dispatcher_read_schema(program, ((const uint64_t *)definitions->items)[i]);
    name = fitting[count].name;
    if (could_take(&fitting[count], &written))
      count++;
  }
  if (!request_ok(program->request))
    return NULL;
  return count == 1 ? call_of_only(python, fitting, &written)
                    : call_of_any(python, name, fitting, count, &written);
}

/* ---- At the entry */

/* The function takes the overloads, the tuple and the dict. */
struct site {
  uint64_t address;
  bool takes_array_ref; /* of the overloads, rather than a reference to their vector */
};

/* In newer releases the work has moved to a function that is not exported. What is left under the
 * old name only passes the call on, and nothing calls it. */
static struct site site_behind(struct program *program, const struct symbol *exported) {
  enum { WRAPPER_LIMIT = 128 };
  if (exported->size > WRAPPER_LIMIT)
    return (struct site){.address = exported->address};
  unsigned char code[WRAPPER_LIMIT];
  uint64_t callee;
  memory_read_constant(program, exported->address, code, exported->size);
  if (!program->architecture->find_first_callee(
          (struct machine_code){exported->address, code, exported->size}, &callee))
    return (struct site){0};
  uint64_t index = code_around(program, callee).unwind_index;
  bool is_function = unwind_function_around(program, index, callee).start == callee;
  return (struct site){.address = is_function ? callee : 0, .takes_array_ref = true};
}

static struct site find_site(struct program *program, struct module *library) {
  static const char NAME[] = "_ZN5torch3jit24invokeOperatorFromPythonE";
  WITH_SCRATCH(program->request);
  size_t count;
  const struct symbol *symbols = symbols_list(program, library, &count);
  const struct symbol *of_vector = NULL;
  for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
    if (!string_starts_with(symbol->name, NAME))
      continue;
    if (string_starts_with(symbol->name + strlen(NAME), "N3c108ArrayRef"))
      return (struct site){.address = symbol->address, .takes_array_ref = true};
    if (string_starts_with(symbol->name + strlen(NAME), "RKSt6vector"))
      of_vector = symbol;
  }
  return of_vector ? site_behind(program, of_vector) : (struct site){0};
}

static struct site site_of(struct program *program) {
  static const char MEMO_KEY;
  void **memo = program_memo(program, &MEMO_KEY);
  struct module *library = *memo ? NULL : modules_find(program, "libtorch_python");
  if (library) {
    struct site *site = ARENA_NEW(&program->lasting, struct site, 1);
    *site = find_site(program, library);
    *memo = request_ok(program->request) ? site : NULL;
  }
  return *memo ? *(const struct site *)*memo : (struct site){0};
}

uint64_t python_call_site(struct program *program) {
  return site_of(program).address;
}

/* They are shared pointers to torch::jit::Operator. One that the dispatcher knows starts with its
 * definition. The others are TorchScript's own, for plain numbers and lists. */
static struct array take_overloads(struct entry *entry, bool is_array_ref) {
  struct program *program = entry->program;
  struct sequence overloads = {.step = 2 * sizeof(uint64_t)};
  uint64_t words[PASSED_WORD_LIMIT];
  if (!is_array_ref) {
    overloads = torch_vector(program, entry_take_pointer(entry), overloads.step);
  } else if (entry_take(entry, (struct passed_type){.words = 2}, words)) {
    overloads.first = words[0];
    overloads.count = words[1];
  }
  struct array definitions = array_create(program->request->arena, sizeof(uint64_t));
  for (uint64_t i = 0; i < overloads.count && i < OVERLOAD_LIMIT; i++) {
    uint64_t definition =
        memory_word(program, memory_word(program, overloads.first + i * overloads.step));
    if (dispatcher_has(program, definition))
      array_append(&definitions, &definition, 1);
  }
  return definitions;
}

struct call *python_call_read_entry(struct program *program, const struct position *position) {
  struct site site = site_of(program);
  struct entry entry;
  if (!site.address || !entry_begin(program, position, site.address, &entry))
    return NULL;
  struct python *python = python_of(program);
  if (!python)
    return NULL;
  uint64_t result_place = entry_take_result_place(&entry);
  struct array definitions = take_overloads(&entry, site.takes_array_ref);
  uint64_t args = memory_word(program, entry_take_pointer(&entry));
  uint64_t kwargs = memory_word(program, entry_take_pointer(&entry));
  struct call *call = match(python, &definitions, args, kwargs);
  if (!call)
    return NULL;
  call->result_place = result_place;
  call->caller_sp = entry.caller_sp;
  call->return_address = entry_return_address(&entry);
  return call;
}

struct given python_call_read_result(struct program *program, const struct call *call) {
  struct python *python = python_of(program);
  if (!python)
    return given_unknown("<Python cannot be read>");
  return given_absorb_error(program->request,
                            given_of(python, memory_word(program, call->result_place), 0));
}

/* ---- Inside */

/* `self` stands for all the overloads of an operator, or for one, which it calls
 * `aten::add.Tensor`.
 */
static struct array definitions_for(struct python *python, uint64_t self) {
  struct program *program = python->program;
  struct arena *arena = program->request->arena;
  const char *of_all = python_text(python, python_stored(python, self, "_qualified_op_name"));
  if (of_all)
    return dispatcher_list_overloads(program, of_all);
  struct array chosen = array_create(arena, sizeof(uint64_t));
  const char *whole = python_text(python, python_stored(python, self, "_name"));
  if (!whole)
    return chosen;
  size_t length = strcspn(whole, ".");
  const char *overload = whole[length] ? whole + length + 1 : "";
  struct array all = dispatcher_list_overloads(program, arena_copy(arena, whole, length));
  for (const uint64_t *each = all.items; each < (const uint64_t *)all.items + all.count; each++)
    if (string_equals(dispatcher_read_names(program, *each).overload, overload))
      array_append(&chosen, each, 1);
  return chosen;
}

struct call *python_call_read_enclosing(struct program *program, uint64_t *stack_address) {
  struct python *python = python_of(program);
  const struct python_thread *thread = python ? python_threads_of(python)->selected : NULL;
  for (size_t i = 0; thread && i < thread->frames.count; i++) {
    const struct python_frame *frame = &thread->frames.items[i];
    if (!string_equals(frame->function, "__call__") ||
        !string_ends_with(frame->file, "/torch/_ops.py"))
      continue;
    struct array definitions =
        definitions_for(python, python_variables_find(frame->variables, "self"));
    struct call *call = match(python, &definitions, python_variables_find(frame->variables, "args"),
                              python_variables_find(frame->variables, "kwargs"));
    *stack_address = frame->native_address;
    if (call)
      return call;
  }
  return NULL;
}
