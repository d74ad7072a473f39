#include "tensor/item.h"

#include "base/text.h"
#include "target/memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct item item_from_text(const char *text) {
  return (struct item){.kind = ITEM_TEXT, .text = text};
}

struct item item_from_tensor(struct tensor *tensor) {
  return (struct item){.kind = ITEM_TENSOR, .tensor = tensor};
}

struct item item_from_sequence(struct target *target, struct sequence sequence) {
  if (sequence.count > INT32_MAX)
    error_set(&target->error, ERROR_INVALID, "a length of %" PRIu64, sequence.count);
  else if (sequence.count > 0) {
    char last; /* constant lists, such as default arguments, are in a library's file */
    memory_read_constant(target, sequence.first + (sequence.count - 1) * sequence.step, &last, 1);
  }
  return (struct item){.kind = ITEM_SEQUENCE, .sequence = sequence};
}

struct item item_read(struct target *target, item_reader *read, struct value value) {
  struct item item = read(target, value);
  if (target_ok(target))
    return item;
  if (item.kind == ITEM_TENSOR)
    return item_from_tensor(tensor_absorb_error(target, item.tensor));
  const char *reason = reason_from_error(target);
  return item_from_text(reason ? reason : "");
}

struct item item_element(struct target *target, const struct sequence *sequence, uint64_t number) {
  struct value element = {type_from_handle(target, 0), sequence->first + number * sequence->step};
  return item_read(target, sequence->read_element, element);
}

struct tensor *item_require_tensor(struct target *target, const struct item *item,
                                   const char *what) {
  if (item->kind == ITEM_TENSOR && item->tensor->dtype)
    return item->tensor;
  error_set(&target->error, ERROR_REFUSED, "%s is %s", what,
            item->kind == ITEM_TENSOR ? item->tensor->reason
            : item->kind == ITEM_TEXT
                ? arena_format(&target->arena, "%.200s, not a tensor", item->text)
                : "a list: index it to get a tensor");
  return NULL;
}

static void add_complex_part(struct text *text, double part) {
  text_add_double(text, part);
  if (text->length > 2 && strcmp(text->data + text->length - 2, ".0") == 0)
    text_cut(text, text->length - 2);
}

const char *number_text(struct arena *arena, enum number_kind kind, union number number) {
  if (kind == NUMBER_BOOL)
    return number.integer ? "True" : "False";
  if (kind == NUMBER_SIGNED)
    return arena_format(arena, "%" PRId64, number.integer);
  if (number_is_integer(kind))
    return arena_format(arena, kind == NUMBER_BITS ? "0x%02" PRIx64 : "%" PRIu64,
                        (uint64_t)number.integer);
  struct text text = text_create(arena);
  if (kind == NUMBER_REAL) {
    text_add_double(&text, number.real);
    return text.data;
  }
  bool has_real = number.real != 0 || signbit(number.real);
  if (has_real) {
    text_add(&text, "(");
    add_complex_part(&text, number.real);
    text_add(&text, signbit(number.imag) && !isnan(number.imag) ? "" : "+");
  }
  add_complex_part(&text, number.imag);
  text_add(&text, has_real ? "j)" : "j");
  return text.data;
}
