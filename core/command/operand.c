#include "command/operand.h"

#include "adapters/printers.h"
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
         string_equals(pointee, "THPVariable") || string_equals(pointee, "c10::TensorImpl");
}

/* Reads the operand if an adapter knows its type. */
static bool try_printer(struct target *target, struct operand *operand) {
  const struct printer *printer =
      operand->kind == OPERAND_VALUE ? printers_find(operand->value.type) : NULL;
  if (printer)
    become(operand, item_read(target, printer->read, operand->value));
  return operand->kind == OPERAND_ITEM;
}

bool operand_is_tensor(struct target *target, struct operand *operand) {
  return is_bare_address(target, operand) ||
         (try_printer(target, operand) && operand->item.kind == ITEM_TENSOR);
}

/* The raw pointer inside a std::unique_ptr, std::shared_ptr or c10::intrusive_ptr. */
static bool unwrap_smart_pointer(struct target *target, struct operand *operand) {
  const char *name = operand->value.type->name;
  if (operand->kind != OPERAND_VALUE || !(string_starts_with(name, "std::unique_ptr<") ||
                                          string_starts_with(name, "std::shared_ptr<") ||
                                          string_starts_with(name, "c10::intrusive_ptr<")))
    return false;
  struct value inner;
  if (!value_member(target, operand->value, "target_|_M_ptr|~_M_head_impl", &inner))
    return false;
  /* A unique_ptr's first such member is its deleter, which takes no room by default. */
  if (inner.type->kind != TL_TYPE_POINTER) {
    if (operand->value.type->size != sizeof(uint64_t))
      return false;
    operand->value =
        (struct value){type_find(target, type_template_argument(target, operand->value.type, 0)),
                       memory_word(target, operand->value.address)};
    return true;
  }
  operand->value = value_target(target, inner);
  return true;
}

static bool follow_pointer(struct target *target, struct operand *operand) {
  if (!is_pointer(operand))
    return operand->kind == OPERAND_VALUE && unwrap_smart_pointer(target, operand);
  operand->value = value_target(target, operand->value);
  return true;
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
    return target_refuse(target, "%s is not a tensor", described(target, operand));
  return target_ok(target);
}

bool operand_to_integer(struct target *target, struct operand *operand) {
  if (operand->kind == OPERAND_VALUE && value_is_integer(operand->value)) {
    operand->integer = value_integer(target, operand->value);
    operand->kind = OPERAND_INTEGER;
  }
  return operand->kind == OPERAND_INTEGER
             ? target_ok(target)
             : target_refuse(target, "%s is not an integer", described(target, operand));
}

bool operand_dereference(struct target *target, struct operand *operand) {
  if (follow_pointer(target, operand))
    return target_ok(target);
  bool is_holder =
      operand->kind == OPERAND_VALUE && printers_find(operand->value.type) &&
      printers_find(operand->value.type)->scope == SCOPE_VALUES; /* an optional or a MaybeOwned */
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
  if (!string_equals(member, "grad") || !operand_is_tensor(target, operand) ||
      !operand_to_item(target, operand))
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
  const char *description = described(target, operand);
  if (try_printer(target, operand) && operand->item.kind == ITEM_SEQUENCE) {
    if (check_position(target, operand, &position, operand->item.sequence.count))
      become(operand, item_element(target, &operand->item.sequence, (uint64_t)position));
    return target_ok(target);
  }
  if (operand->kind != OPERAND_VALUE)
    return target_refuse(target, "%s cannot be indexed", described(target, operand));
  struct value first = operand->value, end = {0};
  if (string_starts_with(first.type->name, "std::array<"))
    value_member(target, operand->value, "_M_elems", &first);
  else if (string_starts_with(first.type->name, "std::vector<") &&
           !string_starts_with(first.type->name, "std::vector<bool") &&
           value_member(target, operand->value, "~_M_finish", &end))
    value_member(target, operand->value, "~_M_start", &first);
  if (first.type->kind != TL_TYPE_POINTER && first.type->kind != TL_TYPE_ARRAY)
    return target_refuse(target, "%s cannot be indexed", description);

  struct value element = {type_target(target, first.type), first.address};
  uint64_t step = element.type->size, bytes = first.type->size;
  if (step == 0 && printers_find(element.type))
    step = printers_find(element.type)->size;
  if (step == 0)
    return target_refuse(target, "the debug information does not give the size of %s",
                         element.type->name);
  if (first.type->kind == TL_TYPE_POINTER)
    element = value_target(target, first);
  if (end.type)
    bytes = memory_word(target, end.address) - element.address;
  bool is_bounded = end.type || (first.type->kind == TL_TYPE_ARRAY && bytes > 0);
  if (is_bounded && !check_position(target, operand, &position, (bytes & INT64_MAX) / step))
    return false;
  operand->value = (struct value){element.type, element.address + (uint64_t)position * step};
  return target_ok(target);
}
