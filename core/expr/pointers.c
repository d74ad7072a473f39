#include "expr/pointers.h"

#include "base/numbers.h"
#include "gpu/gpu.h"
#include "memory/closed_space.h"

#include <inttypes.h>

/* A pointer in the host's memory may lead to a GPU's. gcore writes zeros for the pages that reserve
 * those addresses, so a core must not be read there. */
static struct space *space_at(struct program *program, uint64_t address) {
  struct request *request = program->request;
  struct space *gpu = gpu_space_for_pointer(program, address);
  if (gpu) {
    notes_add_all(&request->notes, &request->results, &gpu->doubts);
    request_add_note(request, gpu_find_doubt(program, (struct address_range){address, address}));
    return gpu;
  }
  char byte;
  if (!program->core || space_is_host_memory(program->memory, request, address) ||
      space_read_some(program->memory, request, address, &byte, 1) == 0)
    return program->memory;
  return closed_space_create(
      request->arena,
      arena_format(request->arena, "0x%" PRIx64 " is on a device, or not mapped", address));
}

static void become_element(const struct scope *scope, struct operand *operand,
                           struct value element) {
  if (element.space->is_program_memory)
    element.space = space_at(scope->program, element.address);
  operand_become_value(operand, element);
  operand->is_element = true;
}

static bool is_struct(const struct operand *operand) {
  return operand->kind == OPERAND_VALUE && operand->value.type->kind == TL_TYPE_STRUCT;
}

bool pointer_dereference(const struct scope *scope, struct operand *operand) {
  struct request *request = scope_request(scope);
  struct span span;
  if (operand_as_span(scope, operand, &span) && (!span.is_bounded || span.is_inside)) {
    become_element(scope, operand, span.first);
    return request_ok(request);
  }
  const struct printer *printer = NULL;
  if (operand->kind == OPERAND_VALUE)
    printer = registry_printer(scope->registry, scope->program, operand->value.type);
  struct value pointee;
  if (printer && printer->pointer &&
      value_member(scope->program, operand->value, printer->pointer, &pointee) &&
      value_follow(scope->program, &pointee)) {
    if (!pointee.address)
      return request_refuse(request, "%s is null", operand->text);
    operand_become_value(operand, pointee);
    return request_ok(request);
  }
  /* An optional or a MaybeOwned, or a holder that the debug information has no members for. */
  bool may_be_holder = printer && (printer->scope == SCOPE_VALUES || printer->pointer);
  if (may_be_holder)
    return operand_to_item(scope, operand);
  const char *advice = "";
  if (operand->kind == OPERAND_NUMBER)
    advice = ": cast an address to one, as in *(float *)0x1000. There is no ** for powers";
  else if (string_ends_with(operand->text, "]"))
    advice = "; brackets bind before *, so write (*p)[i]";
  else if (is_struct(operand))
    advice = ": write . to reach a member";
  return request_refuse(request, "%s is not a pointer%s", operand_describe(scope, operand), advice);
}

void pointer_become(const struct scope *scope, struct operand *operand, struct type *pointee,
                    uint64_t address) {
  struct type *pointer = type_pointer_to(scope->program, pointee);
  operand_become_value(operand,
                       value_from_bytes(scope->program, pointer, &address, sizeof address));
}

static bool require_in_program(const struct scope *scope, const struct operand *operand,
                               const struct space *space) {
  if (!space->is_program_memory)
    return request_refuse(scope_request(scope),
                          "%s is not in the program's memory, so it has no address", operand->text);
  return true;
}

static bool take_address_of_element(const struct scope *scope, struct operand *operand) {
  const struct tensor *element = tensor_unwrap(operand->item.tensor);
  if (element->form != FORM_DENSE || element->rank != 0 || element->dtype->packing ||
      !element->data)
    return request_refuse(scope_request(scope),
                          "%s has no address: index one element, or write .data_ptr()",
                          operand->text);
  if (!require_in_program(scope, operand, element->space))
    return false;
  struct type *type = type_create(scope->program, TL_TYPE_OTHER, (uint64_t)element->dtype->size,
                                  element->dtype->name);
  pointer_become(scope, operand, type,
                 element->data + (uint64_t)mapping_at(&element->place, NULL, 0));
  return true;
}

bool pointer_take_address(const struct scope *scope, struct operand *operand) {
  if (operand_is_item(operand, ITEM_TENSOR))
    return take_address_of_element(scope, operand);
  if (operand->kind != OPERAND_VALUE)
    return request_refuse(scope_request(scope), "%s has no address", operand->text);
  if (!require_in_program(scope, operand, operand->value.space))
    return false;
  pointer_become(scope, operand, operand->value.type, operand->value.address);
  return true;
}

/* The distance between elements of this type. 0, with an error, if it is not known. */
static uint64_t step_of(const struct scope *scope, struct type *element) {
  struct request *request = scope_request(scope);
  if (string_equals(element->name, "void")) /* as gcc has it */
    return 1;
  if (element->size > 0)
    return element->size;
  const struct printer *printer = registry_printer(scope->registry, scope->program, element);
  if (printer && printer->size > 0)
    return printer->size;
  error_set(&request->error, ERROR_REFUSED,
            "the debug information does not give the size of %.200s", element->name);
  return 0;
}

/* Returns the position from the start, or -1 with an error. */
static int64_t check_position(const struct scope *scope, const struct operand *container,
                              struct scalar position, uint64_t length) {
  struct request *request = scope_request(scope);
  int64_t index = position.value.integer;
  int64_t count = (int64_t)MIN(length, INT64_MAX);
  bool has_wrapped = position.type == SCALAR_UNSIGNED_LONG && index < 0;
  if (!has_wrapped && index >= -count && index < count)
    return index < 0 ? index + count : index;
  struct typed_number shown = scalar_to_typed(position);
  error_set(&request->error, ERROR_REFUSED, "index %s is out of range for %s, of length %" PRIu64,
            number_text(request->arena, shown.kind, shown.number), container->text, length);
  return -1;
}

static bool subscript_sequence(const struct scope *scope, struct operand *operand,
                               struct scalar position) {
  struct sequence sequence = operand->item.sequence;
  int64_t index = check_position(scope, operand, position, sequence.count);
  if (index >= 0)
    operand_become_item(operand, item_element(&sequence, (uint64_t)index));
  return request_ok(scope_request(scope));
}

bool pointer_refuse_subscript(const struct scope *scope, const struct operand *operand) {
  const char *advice = "";
  if (is_struct(operand))
    advice = " without running the program's code: if you want that, give it to the debugger's own "
             "print or expr, and then use the $ result";
  return request_refuse(scope_request(scope), "%s cannot be indexed%s",
                        operand_describe(scope, operand), advice);
}

bool pointer_subscript(const struct scope *scope, struct operand *operand, struct scalar position) {
  struct request *request = scope_request(scope);
  struct span span;
  bool is_span = operand_as_span(scope, operand, &span);
  /* Elements keep their C++ type if the debugger knows it in full. */
  bool has_whole_type = is_span && span.first.type->size > 0;
  if (!has_whole_type && operand_as_item(scope, operand) && operand->item.kind == ITEM_SEQUENCE)
    return subscript_sequence(scope, operand, position);
  if (!is_span || operand->kind != OPERAND_VALUE)
    return pointer_refuse_subscript(scope, operand);
  uint64_t step = step_of(scope, span.first.type);
  if (step == 0)
    return false;
  int64_t index = position.value.integer;
  if (span.is_bounded)
    index = check_position(scope, operand, position, (span.bytes & INT64_MAX) / step);
  become_element(scope, operand, value_beside(span.first, span.first.type, (uint64_t)index * step));
  return request_ok(request);
}

/* Its first element must be in the program's memory. */
static bool to_span(const struct scope *scope, const struct operand *operand, struct span *span) {
  if (!operand_as_span(scope, operand, span))
    return request_refuse(scope_request(scope), "%s is not a pointer",
                          operand_describe(scope, operand));
  return require_in_program(scope, operand, span->first.space) && request_ok(scope_request(scope));
}

bool pointer_advance(const struct scope *scope, struct operand *operand, int64_t count) {
  struct span span;
  uint64_t step = to_span(scope, operand, &span) ? step_of(scope, span.first.type) : 0;
  if (step == 0)
    return false;
  uint64_t length = span.bytes / step;
  if (span.is_bounded && (uint64_t)count > length)
    return request_refuse(scope_request(scope),
                          "an offset of %" PRId64 " leaves %s, of length %" PRIu64, count,
                          operand->text, length);
  pointer_become(scope, operand, span.first.type, span.first.address + (uint64_t)count * step);
  return true;
}

bool pointer_subtract(const struct scope *scope, struct operand *operand, struct operand *other) {
  struct span left;
  struct span right;
  if (!to_span(scope, operand, &left) || !to_span(scope, other, &right))
    return false;
  uint64_t step = step_of(scope, left.first.type);
  if (step == 0 || step > INT64_MAX || step != step_of(scope, right.first.type))
    return request_refuse(scope_request(scope), "%s and %s point to elements of different sizes",
                          operand->text, other->text);
  int64_t bytes = (int64_t)(left.first.address - right.first.address);
  operand_become_number(operand, scalar_integer(SCALAR_LONG, bytes / (int64_t)step));
  return true;
}

bool pointer_repeat(const struct scope *scope, struct operand *operand, int64_t count) {
  struct request *request = scope_request(scope);
  if (operand->kind != OPERAND_VALUE || operand->value.type->size == 0 ||
      operand_holds_tensors(scope, operand))
    return request_refuse(request, "@ makes an array of plain objects, as in *p@10, and %s is none",
                          operand_describe(scope, operand));
  struct type *element = operand->value.type;
  if (count <= 0 || (uint64_t)count > INT64_MAX / element->size)
    return request_refuse(request, "there can be no array of %" PRId64 " elements", count);
  if (!require_in_program(scope, operand, operand->value.space))
    return false;
  struct type *array = type_array_of(scope->program, element, (uint64_t)count);
  operand_become_value(operand, value_beside(operand->value, array, 0));
  return true;
}

bool operand_to_address(const struct scope *scope, struct operand *operand, uint64_t *address) {
  struct span span;
  int64_t integer = 0;
  if (operand_as_span(scope, operand, &span)) {
    *address = span.first.address;
    return to_span(scope, operand, &span);
  }
  bool is_integer = operand_to_integer(scope, operand, &integer);
  *address = (uint64_t)integer;
  return is_integer;
}
