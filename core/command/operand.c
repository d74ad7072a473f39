#include "command/operand.h"

#include "adapters/raw.h"
#include "adapters/registry.h"
#include "command/literal.h"
#include "target/memory.h"

#include <inttypes.h>

static const char *described(struct target *target, const struct operand *operand) {
  if (operand->kind == OPERAND_VALUE)
    return arena_format(&target->arena, "%s, of type %.200s,", operand->text,
                        operand->value.type->name);
  if (operand->kind == OPERAND_ITEM && operand->item.kind == ITEM_TEXT)
    return arena_format(&target->arena, "%s, which is %.200s,", operand->text, operand->item.text);
  return operand->text;
}

static void become(struct operand *operand, struct item item) {
  operand->kind = OPERAND_ITEM;
  operand->item = item;
}

static bool is_pointer(const struct operand *operand) {
  return operand->kind == OPERAND_VALUE && operand->value.type->kind == TL_TYPE_POINTER;
}

/* A pointer that cannot be to an array of anything that we read, so it may be to a tensor. */
static bool is_bare_address(struct target *target, const struct operand *operand) {
  if (!is_pointer(operand))
    return operand->kind == OPERAND_INTEGER ||
           (operand->kind == OPERAND_VALUE && value_is_integer(operand->value) &&
            operand->value.type->size == sizeof(uint64_t));
  const char *pointee = type_target(target, operand->value.type)->name;
  return string_equals(pointee, "void") || string_equals(pointee, "_object") ||
         string_equals(pointee, "THPVariable") || string_starts_with(pointee, "tagPyArrayObject") ||
         string_equals(pointee, "c10::TensorImpl");
}

/* Reads the operand if an adapter knows its type. */
static bool try_printer(struct target *target, struct operand *operand) {
  const struct printer *printer =
      operand->kind == OPERAND_VALUE ? registry_printer(target, operand->value.type) : NULL;
  if (printer)
    become(operand, item_read(target, printer->read, operand->value));
  return operand->kind == OPERAND_ITEM;
}

bool operand_is_tensor(struct target *target, struct operand *operand) {
  struct span span;
  return is_bare_address(target, operand) ||
         (!operand_span(target, operand, &span) && try_printer(target, operand) &&
          operand->item.kind == ITEM_TENSOR);
}

static bool follow_pointer(struct target *target, struct operand *operand) {
  return operand->kind == OPERAND_VALUE && value_follow(target, &operand->value);
}

bool operand_to_item(struct target *target, struct operand *operand) {
  struct operand pointee = *operand;
  if (try_printer(target, operand))
    return target_ok(target);
  if (follow_pointer(target, &pointee) && try_printer(target, &pointee))
    become(operand, pointee.item);
  else if (is_bare_address(target, operand) ||
           (is_pointer(operand) && pointee.value.type->kind == TL_TYPE_STRUCT &&
            pointee.value.type->size == 0)) {
    int64_t address =
        operand->kind == OPERAND_INTEGER ? operand->integer : value_integer(target, operand->value);
    become(operand, item_from_tensor(printers_tensor_at(target, (uint64_t)address)));
  } else
    return target_refuse(
        target, "%s is not a tensor%s", described(target, operand),
        operand_span(target, operand, &(struct span){0}) ? ": to read it as one, add --shape" : "");
  return target_ok(target);
}

bool operand_to_integer(struct target *target, struct operand *operand) {
  const char *description = described(target, operand);
  struct typed_number number;
  if (!operand_as_number(target, operand, &number) || !number_is_integer(number.kind))
    return target_refuse(target, "%s is not an integer", description);
  operand->kind = OPERAND_INTEGER;
  operand->integer = number.number.integer;
  return target_ok(target);
}

bool operand_dereference(struct target *target, struct operand *operand) {
  if (follow_pointer(target, operand))
    return target_ok(target);
  const struct printer *printer =
      operand->kind == OPERAND_VALUE ? registry_printer(target, operand->value.type) : NULL;
  bool is_holder = printer && printer->scope == SCOPE_VALUES; /* an optional or a MaybeOwned */
  if (is_holder)
    return operand_to_item(target, operand);
  return target_refuse(target, "%s is not a pointer; brackets bind before *, so write (*p)[i]",
                       described(target, operand));
}

bool operand_select(struct target *target, struct operand *operand, const char *member) {
  struct value found;
  if (is_pointer(operand) && !is_bare_address(target, operand))
    follow_pointer(target, operand);
  if (operand->kind == OPERAND_VALUE && value_member(target, operand->value, member, &found)) {
    operand->value = found;
    return target_ok(target);
  }
  const char *description = described(target, operand);
  if (operand->kind == OPERAND_VALUE && operand->value.type->kind == TL_TYPE_STRUCT &&
      operand->value.type->size == 0 && !string_equals(member, "grad"))
    return target_refuse(
        target, "%s has no members in the debug information: with clang, add -fstandalone-debug",
        description);
  const struct tensor *tensor =
      operand_is_tensor(target, operand) && operand_to_item(target, operand) ? operand->item.tensor
                                                                             : NULL;
  for (int i = 0; tensor && i < tensor->part_count; i++)
    if (string_equals(member, tensor->parts[i].label)) {
      become(operand, item_from_tensor(tensor->parts[i].tensor));
      return true;
    }
  if (!tensor || !string_equals(member, "grad"))
    return target_refuse(target, "%s has no member %s", description, member);
  become(operand, printers_gradient(target, operand->item.tensor));
  return target_ok(target);
}

/* A negative position counts from the end, as in Python. */
static bool check_position(struct target *target, const struct operand *operand, int64_t *position,
                           uint64_t count) {
  if (*position < -(int64_t)count || *position >= (int64_t)count)
    return target_refuse(target, "index %" PRId64 " is out of range for %s, of length %" PRIu64,
                         *position, operand->text, count);
  *position += *position < 0 ? (int64_t)count : 0;
  return true;
}

bool operand_subscript(struct target *target, struct operand *operand, int64_t position) {
  struct span span;
  /* Elements keep their C++ type, if the debugger knows it in full. */
  bool is_typed = operand_span(target, operand, &span) && span.first.type->size > 0;
  if (!is_typed && try_printer(target, operand) && operand->item.kind == ITEM_SEQUENCE) {
    if (check_position(target, operand, &position, operand->item.sequence.count))
      become(operand, item_element(target, &operand->item.sequence, (uint64_t)position));
    return target_ok(target);
  }
  if (!operand_span(target, operand, &span))
    return target_refuse(target, "%s cannot be indexed", described(target, operand));
  uint64_t step = span.first.type->size;
  if (step == 0 && registry_printer(target, span.first.type))
    step = registry_printer(target, span.first.type)->size;
  if (step == 0)
    return target_refuse(target, "the debug information does not give the size of %s",
                         span.first.type->name);
  if (span.is_bounded &&
      !check_position(target, operand, &position, (span.bytes & INT64_MAX) / step))
    return false;
  operand->value = (struct value){span.first.type, span.first.address + (uint64_t)position * step};
  return target_ok(target);
}

bool operand_span(struct target *target, const struct operand *operand, struct span *span) {
  return operand->kind == OPERAND_VALUE && value_span(target, operand->value, span);
}

bool operand_as_number(struct target *target, struct operand *operand,
                       struct typed_number *number) {
  bool is_value = operand->kind == OPERAND_VALUE;
  const struct dtype *dtype = is_value ? raw_dtype_of_type(target, operand->value.type) : NULL;
  char bytes[sizeof(union number)];
  if (dtype) {
    memory_read(target, operand->value.address, bytes, (size_t)dtype->size);
    *number = (struct typed_number){dtype->kind, dtype_decode(dtype, bytes)};
    return true;
  }
  if (operand->kind == OPERAND_INTEGER || (is_value && value_is_integer(operand->value))) {
    *number = (struct typed_number){
        NUMBER_SIGNED,
        {.integer = is_value ? value_integer(target, operand->value) : operand->integer}};
    return true;
  }
  /* A Scalar, a SymInt or an element of an IntArrayRef: its text is exact. */
  return try_printer(target, operand) && operand->item.kind == ITEM_TEXT &&
         literal_parse(operand->item.text, number);
}

bool operand_holds_tensors(struct target *target, const struct operand *operand) {
  struct span span;
  if (operand->kind != OPERAND_VALUE)
    return operand->kind == OPERAND_ITEM;
  const struct type *type =
      operand_span(target, operand, &span) ? span.first.type : operand->value.type;
  return registry_printer(target, type) && !raw_dtype_of_type(target, type);
}
