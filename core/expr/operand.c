#include "expr/operand.h"

#include "adapters/arrays.h"
#include "adapters/python_items.h"
#include "adapters/raw.h"
#include "adapters/state/values.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "python/interpreter.h"
#include "tensor/dense_parts.h"
#include "tensor/elements.h"
#include "tensor/shape.h"

#include <inttypes.h>
#include <string.h>

struct operand operand_from_value(struct value value) {
  return (struct operand){.kind = OPERAND_VALUE, .value = value};
}

void operand_become_value(struct operand *operand, struct value value) {
  *operand = (struct operand){.kind = OPERAND_VALUE, .text = operand->text, .value = value};
}

void operand_become_number(struct operand *operand, struct scalar number) {
  *operand = (struct operand){.kind = OPERAND_NUMBER, .text = operand->text, .number = number};
}

void operand_become_item(struct operand *operand, struct item item) {
  *operand = (struct operand){.kind = OPERAND_ITEM, .text = operand->text, .item = item};
}

/* A template's arguments can run to pages, and would bury the rest of a message. */
static const char *brief_type_name(struct arena *arena, const char *name) {
  enum { LONGEST_IN_FULL = 100 };
  size_t template_length = strcspn(name, "<");
  if (strlen(name) <= LONGEST_IN_FULL || !name[template_length])
    return name;
  return arena_format(arena, "%.*s<...>", (int)template_length, name);
}

const char *operand_describe(const struct scope *scope, const struct operand *operand) {
  struct arena *arena = scope_request(scope)->arena;
  if (operand->kind == OPERAND_VALUE)
    return arena_format(arena, "%s, of type %.200s,", operand->text,
                        brief_type_name(arena, operand->value.type->name));
  if (operand_is_item(operand, ITEM_TEXT))
    return arena_format(arena, "%s, which is %.200s,", operand->text, operand->item.text);
  return operand->text;
}

bool operand_is_pointer(const struct operand *operand) {
  return operand->kind == OPERAND_VALUE && operand->value.type->kind == TL_TYPE_POINTER;
}

bool operand_is_arithmetic(const struct operand *operand) {
  return operand->kind == OPERAND_VALUE &&
         (value_is_integer(operand->value) || operand->value.type->kind == TL_TYPE_FLOAT);
}

static bool is_wide_integer(const struct operand *operand) {
  return operand->kind == OPERAND_VALUE && value_is_integer(operand->value) &&
         operand->value.type->size == sizeof(uint64_t);
}

bool operand_is_bare_address(const struct scope *scope, const struct operand *operand) {
  if (operand->kind == OPERAND_NUMBER)
    return operand->number.may_be_address;
  if (!operand_is_pointer(operand))
    return is_wide_integer(operand);
  return printers_is_opaque_pointee(type_target(scope->program, operand->value.type));
}

bool operand_as_item(const struct scope *scope, struct operand *operand) {
  struct item item;
  if (operand->kind == OPERAND_VALUE &&
      registry_read(scope->registry, scope->program, operand->value, &item))
    operand_become_item(operand, item);
  return operand->kind == OPERAND_ITEM;
}

bool operand_as_span(const struct scope *scope, const struct operand *operand, struct span *span) {
  return operand->kind == OPERAND_VALUE && value_span(scope->program, operand->value, span);
}

void operand_read_unless_span(const struct scope *scope, struct operand *operand) {
  struct span span;
  if (!operand_as_span(scope, operand, &span))
    operand_as_item(scope, operand);
}

bool operand_is_tensor(const struct scope *scope, struct operand *operand) {
  if (operand_is_bare_address(scope, operand))
    return true;
  operand_read_unless_span(scope, operand);
  return operand_is_item(operand, ITEM_TENSOR);
}

bool operand_holds_tensors(const struct scope *scope, const struct operand *operand) {
  struct span span;
  if (operand->kind != OPERAND_VALUE)
    return operand->kind == OPERAND_ITEM && !operand->item.has_number;
  struct type *type =
      operand_as_span(scope, operand, &span) ? span.first.type : operand->value.type;
  return registry_printer(scope->registry, scope->program, type) &&
         !raw_dtype_of_type(scope->program, type);
}

/* ---- Numbers */

/* An enum that is stored as an unsigned int still counts as an int, unless it needs all 32 bits. */
static bool needs_all_32_bits(struct program *program, struct type *type, uint64_t value) {
  const struct member *enumerators = type_members(program, type);
  for (uint32_t i = 0; i < type->member_count; i++)
    if ((uint32_t)enumerators[i].position > INT32_MAX)
      return true;
  return value > INT32_MAX;
}

static struct typed_number read_enum(struct program *program, struct value value,
                                     const char *text) {
  unsigned width = value.bit_size ? MIN(value.bit_size, 64) : 8 * (unsigned)value.type->size;
  uint64_t bits = low_bits((uint64_t)value_integer(program, value), width);
  struct typed_number as_signed = {NUMBER_SIGNED, {.integer = sign_extend(bits, width)}};
  enum tl_type_kind stored_as = type_target(program, value.type)->kind;
  if (stored_as == TL_TYPE_SIGNED)
    return as_signed;
  if (stored_as == TL_TYPE_OTHER && as_signed.number.integer < 0)
    error_set(&program->request->error, ERROR_REFUSED,
              "the debug information does not say whether %s is signed", text);
  bool counts_as_int =
      value.type->size <= sizeof(int32_t) && !needs_all_32_bits(program, value.type, bits);
  return (struct typed_number){counts_as_int ? NUMBER_SIGNED : NUMBER_UNSIGNED,
                               {.integer = (int64_t)bits}};
}

static bool read_number(struct program *program, const struct operand *operand,
                        struct scalar *number) {
  struct value value = operand->value;
  const struct dtype *dtype = raw_dtype_of_type(program, value.type);
  size_t size = value.type->size;
  struct typed_number stored;
  if (dtype) {
    char bytes[sizeof(union number)];
    size = (size_t)dtype->size;
    space_read(value.space, program->request, READ_OBJECT, value.address, bytes, size);
    struct address_range range = {.start = value.address, .end = value.address + size};
    request_add_note(program->request, space_find_doubt(value.space, program->request, range));
    stored = (struct typed_number){dtype->kind, dtype_decode(dtype, bytes)};
  } else if (value.type->kind == TL_TYPE_ENUM && size > 0 && size <= sizeof(int64_t)) {
    stored = read_enum(program, value, operand->text);
  } else {
    return false;
  }
  if (value.bit_size > 0 && value.bit_size < 32) /* C promotes such a bit field to int */
    size = 1;
  *number = scalar_from_stored(stored, size);
  number->may_be_address = scalar_is_integer(*number) && size == sizeof(uint64_t);
  return true;
}

bool operand_as_number(const struct scope *scope, struct operand *operand, struct scalar *number) {
  if (operand->kind == OPERAND_NUMBER) {
    *number = operand->number;
    return true;
  }
  if (operand->kind == OPERAND_VALUE && read_number(scope->program, operand, number))
    return true;
  operand_read_unless_span(scope, operand);
  if (operand->kind != OPERAND_ITEM || !operand->item.has_number)
    return false;
  *number = scalar_from_stored(operand->item.number, sizeof(int64_t));
  return true;
}

static bool read_only_element(const struct scope *scope, struct operand *operand,
                              struct scalar *number) {
  struct request *request = scope_request(scope);
  const struct tensor *tensor = operand_to_tensor(scope, operand);
  if (!tensor)
    return false;
  tensor = tensor_unwrap(tensor);
  if (tensor_count(tensor) != 1)
    return request_refuse(request,
                          "%s is a tensor of shape %s, not a number: index one element. Whole "
                          "tensors are not calculated with, but see \"tensor find\" and \"tensor "
                          "stats\"",
                          operand->text, shape_text(request->arena, tensor->rank, tensor->sizes));
  if (tensor->dtype->is_raw)
    return request_refuse(request, "%s holds raw bits, not a number", operand->text);
  struct typed_number element = {.kind = tensor_number_kind(tensor)};
  if (!tensor_require_dense(request, tensor) ||
      !elements_read_flat(request, tensor, 0, 1, &element.number))
    return false;
  size_t size = tensor->quantization ? sizeof(float) : (size_t)tensor->dtype->size;
  *number = scalar_from_stored(element, size);
  return true;
}

bool operand_to_number(const struct scope *scope, struct operand *operand, struct scalar *number) {
  struct request *request = scope_request(scope);
  const char *description = operand_describe(scope, operand);
  if (operand_as_number(scope, operand, number))
    return request_ok(request);
  if (operand_is_item(operand, ITEM_TENSOR))
    return read_only_element(scope, operand, number);
  if (operand_is_item(operand, ITEM_TEXT)) /* such as <symbolic>, which says more than its type */
    description = operand_describe(scope, operand);
  if (operand_is_arithmetic(operand))
    return request_refuse(request,
                          "%s is not a number that tensorloupe can calculate with: let the "
                          "debugger's own print convert it, and use the $ result",
                          description);
  return request_refuse(request, "%s is not a number", description);
}

bool operand_to_integer(const struct scope *scope, struct operand *operand, int64_t *integer) {
  const char *description = operand_describe(scope, operand);
  struct scalar number;
  if (!operand_to_number(scope, operand, &number))
    return false;
  if (!scalar_is_integer(number))
    return request_refuse(scope_request(scope), "%s is not an integer", description);
  *integer = number.value.integer;
  return true;
}

/* Turns a Python list or tuple of numbers into a tensor. */
static void python_numbers_as_item(const struct scope *scope, struct operand *operand) {
  struct tensor *tensor =
      operand->python && !operand->means_attributes && operand_is_item(operand, ITEM_TEXT)
          ? python_numbers_as_tensor(python_of(scope->program), operand->python)
          : NULL;
  if (tensor)
    operand_become_item(operand, item_from_tensor(tensor));
}

static bool check_count(struct request *request, uint64_t count) {
  if (count > RANK_LIMIT)
    return request_refuse(request, "%" PRIu64 " dimensions are over the limit of %d", count,
                          RANK_LIMIT);
  return true;
}

static int integers_of_list(const struct scope *scope, struct operand *list, int64_t *integers) {
  if (!check_count(scope_request(scope), (uint64_t)list->item_count))
    return -1;
  for (int i = 0; i < list->item_count; i++)
    if (!operand_to_integer(scope, &list->items[i], &integers[i]))
      return -1;
  return list->item_count;
}

static int integers_of_sequence(const struct scope *scope, const struct operand *operand,
                                int64_t *integers) {
  struct request *request = scope_request(scope);
  const struct sequence *sequence = &operand->item.sequence;
  if (!check_count(request, sequence->count))
    return -1;
  for (uint64_t i = 0; i < sequence->count; i++) {
    struct operand element = {
        .text = arena_format(request->arena, "%s[%" PRIu64 "]", operand->text, i)};
    operand_become_item(&element, item_element(sequence, i));
    if (!operand_to_integer(scope, &element, &integers[i]))
      return -1;
  }
  return (int)sequence->count;
}

static int integers_of_tensor(const struct scope *scope, struct operand *operand,
                              int64_t *integers) {
  struct request *request = scope_request(scope);
  const struct tensor *tensor = operand_to_tensor(scope, operand);
  tensor = tensor ? tensor_require_dense(request, tensor) : NULL;
  if (!tensor)
    return -1;
  if (tensor->rank > 1 || !number_is_integer(tensor_number_kind(tensor))) {
    error_set(&request->error, ERROR_REFUSED, "%s is %s%s, not a list of integers", operand->text,
              tensor->dtype->name, shape_text(request->arena, tensor->rank, tensor->sizes));
    return -1;
  }
  int64_t count = tensor_count(tensor);
  union number numbers[RANK_LIMIT];
  if (!check_count(request, (uint64_t)count) ||
      !elements_read_flat(request, tensor, 0, count, numbers))
    return -1;
  for (int64_t i = 0; i < count; i++)
    integers[i] = numbers[i].integer;
  return (int)count;
}

int operand_to_integers(const struct scope *scope, struct operand *operand, int64_t *integers) {
  struct scalar number;
  struct span span;
  if (operand_is_written_list(operand))
    return integers_of_list(scope, operand, integers);
  python_numbers_as_item(scope, operand);
  bool is_span = operand_as_span(scope, operand, &span);
  if (is_span && !span.is_bounded) {
    error_set(&scope_request(scope)->error, ERROR_REFUSED,
              "nothing says how many numbers %s points to: write *%s@COUNT", operand->text,
              operand->text);
    return -1;
  }
  if (!operand_as_number(scope, operand, &number)) {
    if (operand_is_item(operand, ITEM_SEQUENCE))
      return integers_of_sequence(scope, operand, integers);
    if (is_span || operand_is_item(operand, ITEM_TENSOR))
      return integers_of_tensor(scope, operand, integers);
  }
  return operand_to_integer(scope, operand, integers) ? 1 : -1;
}

/* ---- Items and tensors */

static uint64_t address_in(const struct scope *scope, const struct operand *operand) {
  if (operand->kind == OPERAND_NUMBER)
    return (uint64_t)operand->number.value.integer;
  return (uint64_t)value_integer(scope->program, operand->value);
}

/* An array of 64-bit integers may well hold tensors' addresses. */
static bool holds_tensors_address(const struct scope *scope, const struct operand *element) {
  if (!is_wide_integer(element))
    return false;
  struct attempt attempt = attempt_begin(scope_request(scope));
  bool is_tensor = printers_is_tensor_at(scope->program, address_in(scope, element));
  return attempt_end(attempt, ERRORS_OF_MEMORY) && is_tensor;
}

/* Turns an array or vector of numbers, or one element of such data, into a tensor. Returns whether
 * it was one of those. */
static bool as_numbers(const struct scope *scope, struct operand *operand) {
  struct program *program = scope->program;
  if (operand->kind != OPERAND_VALUE || !array_holds_numbers(program, operand->value))
    return false;
  bool is_single = raw_dtype_of_type(program, operand->value.type);
  if (is_single && (!operand->is_element || holds_tensors_address(scope, operand)))
    return false;
  struct tensor *tensor = array_read(program, operand->value, operand->text);
  operand_become_item(operand, item_from_tensor(tensor_absorb_error(program->request, tensor)));
  return true;
}

static bool refuse_as_tensor(const struct scope *scope, const struct operand *operand) {
  struct program *program = scope->program;
  struct span span;
  const char *advice = "";
  if (operand_as_span(scope, operand, &span)) {
    if (operand_holds_tensors(scope, operand))
      advice = ": index it to get one";
    else if (span.is_bounded)
      advice = ": to read its bytes as one, add --dtype";
    else if (raw_dtype_of_type(program, span.first.type))
      advice = ": to read it as one, add --shape";
    else
      advice = ": to read it as one, add --shape and --dtype";
  } else if (operand->kind == OPERAND_VALUE) {
    const struct type *type = operand->value.type;
    if (string_starts_with(type->name, "std::vector<bool"))
      advice = ": it packs its elements into bits, which tensorloupe does not read";
    else if (type->kind == TL_TYPE_STRUCT)
      advice = ": name one of its members, or describe the type for \"tensor types load\"";
    else if (raw_dtype_of_type(program, type))
      advice = ": the debugger's own print shows it";
  }
  return request_refuse(program->request, "%s is not a tensor%s", operand_describe(scope, operand),
                        advice);
}

/* Whether it is a pointer to a struct that the debug information only declares. */
static bool points_to_unknown_struct(const struct scope *scope, const struct operand *operand) {
  if (!operand_is_pointer(operand))
    return false;
  const struct type *pointee = type_target(scope->program, operand->value.type);
  return pointee->kind == TL_TYPE_STRUCT && pointee->size == 0;
}

static struct item item_at(struct program *program, uint64_t address) {
  const struct keyed *module = printers_module_at(program, address);
  return module ? item_from_keyed(*module) : item_from_tensor(printers_tensor_at(program, address));
}

const struct keyed *operand_as_keyed(const struct scope *scope, const struct operand *operand) {
  if (operand_is_bare_address(scope, operand))
    return printers_module_at(scope->program, address_in(scope, operand));
  struct operand read = *operand;
  if (!operand_as_item(scope, &read) && read.kind == OPERAND_VALUE &&
      value_follow(scope->program, &read.value))
    operand_as_item(scope, &read);
  return operand_is_item(&read, ITEM_KEYED) ? read.item.keyed : NULL;
}

bool operand_to_item(const struct scope *scope, struct operand *operand) {
  struct program *program = scope->program;
  struct request *request = program->request;
  if (operand_as_item(scope, operand) || as_numbers(scope, operand))
    return request_ok(request);

  struct operand pointee = *operand;
  if (pointee.kind == OPERAND_VALUE && value_follow(program, &pointee.value) &&
      operand_as_item(scope, &pointee))
    *operand = pointee;
  else if (operand_is_bare_address(scope, operand) || points_to_unknown_struct(scope, operand))
    operand_become_item(operand, item_at(program, address_in(scope, operand)));
  else if (operand->kind == OPERAND_NUMBER)
    operand_become_item(operand,
                        item_from_number(request->arena, scalar_to_typed(operand->number)));
  else
    return refuse_as_tensor(scope, operand);
  return request_ok(request);
}

bool operand_to_item_preferring_tensor(const struct scope *scope, struct operand *operand) {
  struct request *request = scope_request(scope);
  python_numbers_as_item(scope, operand);
  if (as_numbers(scope, operand))
    return request_ok(request);
  if (!operand_to_item(scope, operand))
    return false;
  if (operand_is_item(operand, ITEM_SEQUENCE) && operand->item.sequence.dtype)
    operand_become_item(operand, item_from_tensor(sequence_as_tensor(&operand->item.sequence)));
  return true;
}

struct tensor *operand_to_tensor(const struct scope *scope, struct operand *operand) {
  if (!operand_to_item_preferring_tensor(scope, operand))
    return NULL;
  if (operand->python && operand_is_item(operand, ITEM_TEXT) &&
      state_is_held_by(python_of(scope->program), operand->python)) {
    error_set(&scope_request(scope)->error, ERROR_REFUSED,
              "%s is %.200s, not a tensor: name a tensor in it, or check them all with "
              "\"tensor list --nonfinite\"",
              operand->text, operand->item.text);
    return NULL;
  }
  return item_require_tensor(scope_request(scope), &operand->item, operand->text);
}
