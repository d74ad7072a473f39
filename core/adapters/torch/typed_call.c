#include "adapters/torch/typed_call.h"

#include "adapters/torch/effects.h"
#include "adapters/torch/entry_points.h"
#include "adapters/torch/typed_values.h"
#include "program/signature.h"

#include <string.h>

enum { WORD = 8 };

/* A call's `result_form` has one of these for each result. */
enum { FORM_TENSOR = 'T', FORM_TENSORS = 'L', FORM_WORD = 'w', FORM_SCALAR = 's' };

static char form_of(const struct schema_parameter *result) {
  if (result->kind == SCHEMA_TENSOR && !result->is_written)
    return FORM_TENSOR;
  if (result->kind == SCHEMA_LIST)
    return FORM_TENSORS;
  return result->kind == SCHEMA_SCALAR ? FORM_SCALAR : FORM_WORD;
}

/* A symbol does not give its function's type, but the schema decides it. A tensor that is written
 * to comes back as a reference, and a plain number as it is. */
static bool returns_in_memory(const struct operator_schema *schema) {
  if (schema->result_count != 1)
    return schema->result_count > 1;
  return form_of(schema->results) != FORM_WORD || schema->results->kind == SCHEMA_SYM_INT;
}

static struct entry_point *find_entry_point(struct program *program,
                                            const struct position *position, struct entry *entry) {
  struct entry_point *found = entry_point_before(program, position->pc);
  if (found && entry_begin(program, position, found->address, entry))
    return found;
  if (!strstr(position->function, "@plt"))
    return NULL;
  found = entry_point_named(program, position->function);
  return found && entry_begin_in_stub(program, position, entry) ? found : NULL;
}

static void take_arguments(struct entry *entry, const char *const *types, struct call *call) {
  bool is_lost = false;
  for (size_t i = 0; i < call->count; i++) {
    if (is_lost)
      call->arguments[i].given = given_unknown("<it follows a type that is not known>");
    else
      is_lost = !typed_value_take(entry, types[i], &call->arguments[i].given);
  }
}

struct call *typed_call_read(struct program *program, const struct position *position) {
  struct request *request = program->request;
  struct entry entry;
  struct entry_point *entry_point = find_entry_point(program, position, &entry);
  if (!entry_point)
    return NULL;
  uint64_t definition = entry_point_definition(program, entry_point);
  if (!definition) {
    torch_invalid(program, "the dispatcher has no schema for at::_ops::%s", entry_point->stem);
    return NULL;
  }
  struct operator_schema schema = dispatcher_read_schema(program, definition);
  struct array types =
      signature_types(request->arena, signature_demangle(request->arena, entry_point->symbol));
  size_t skipped = entry_point->is_redispatch ? 1 : 0;
  if (types.count != schema.parameter_count + skipped)
    torch_invalid(program, "at::_ops::%s takes %zu arguments, and its schema has %zu",
                  entry_point->stem, types.count - skipped, schema.parameter_count);
  if (!request_ok(request))
    return NULL;

  struct call *call = schema_start_call(request->arena, &schema);
  char *form = arena_alloc(request->arena, schema.result_count + 1, 1);
  for (size_t i = 0; i < schema.result_count; i++)
    form[i] = form_of(&schema.results[i]);
  call->result_form = form;
  call->has_own_entry = true;
  call->caller_sp = entry.caller_sp;
  call->return_address = entry_return_address(&entry);
  if (returns_in_memory(&schema))
    call->result_place = entry_take_result_place(&entry);
  if (entry_point->is_redispatch)
    entry_take_pointer(&entry);
  take_arguments(&entry, (const char *const *)types.items + skipped, call);
  return request_ok(request) ? call : NULL;
}

/* A std::tuple keeps its members in reverse. */
struct given typed_call_read_result(struct program *program, const struct call *call) {
  struct request *request = program->request;
  size_t count = call->result_place ? strlen(call->result_form) : 0;
  if (strchr(call->result_form, FORM_SCALAR)) /* no operator returns tensors beside one */
    count = 0;
  struct given *results = ARENA_NEW(request->arena, struct given, count);
  uint64_t place = call->result_place;
  bool has_tensors = false;
  for (size_t i = count; i-- > 0;) {
    char form = call->result_form[i];
    results[i] = given_plain("...");
    if (form == FORM_TENSOR)
      results[i] = typed_value_of_handle(program, place);
    else if (form == FORM_TENSORS)
      results[i] = typed_value_of_handles(program, place);
    results[i] = given_absorb_error(request, results[i]);
    has_tensors |= form != FORM_WORD;
    place += form == FORM_TENSORS ? torch_size_of(program, T_VECTOR) : WORD;
  }
  if (!has_tensors)
    return given_plain("None");
  return count == 1 ? *results : given_list(results, count);
}
