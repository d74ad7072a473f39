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
  struct value element = {
      .type = type_from_handle(target, 0),
      .address = sequence->first + number * sequence->step,
  };
  return item_read(target, sequence->read_element, element);
}

static const char *describe_non_tensor(struct arena *arena, const struct item *item) {
  if (item->kind == ITEM_TENSOR)
    return item->tensor->reason;
  if (item->kind == ITEM_TEXT)
    return arena_format(arena, "%.200s, not a tensor", item->text);
  return "a list: index it to get a tensor";
}

struct tensor *item_require_tensor(struct target *target, const struct item *item,
                                   const char *what) {
  if (item->kind == ITEM_TENSOR && item->tensor->dtype)
    return item->tensor;
  error_set(&target->error, ERROR_REFUSED, "%s is %s", what,
            describe_non_tensor(&target->arena, item));
  return NULL;
}

/* Inside a complex number, Python writes a whole part without its `.0`. */
static void add_complex_part(struct text *text, double part) {
  text_add_double(text, part);
  if (string_ends_with(text->data, ".0"))
    text_cut(text, text->length - strlen(".0"));
}

static void add_complex(struct text *text, union number number) {
  bool shows_real = number.real != 0 || signbit(number.real);
  if (shows_real) {
    text_add(text, "(");
    add_complex_part(text, number.real);
    bool imag_has_minus = signbit(number.imag) && !isnan(number.imag);
    if (!imag_has_minus)
      text_add(text, "+");
  }
  add_complex_part(text, number.imag);
  text_add(text, shows_real ? "j)" : "j");
}

const char *number_text(struct arena *arena, enum number_kind kind, union number number) {
  if (kind == NUMBER_BOOL)
    return number.integer ? "True" : "False";
  if (kind == NUMBER_SIGNED)
    return arena_format(arena, "%" PRId64, number.integer);
  if (kind == NUMBER_UNSIGNED)
    return arena_format(arena, "%" PRIu64, (uint64_t)number.integer);
  if (kind == NUMBER_BITS)
    return arena_format(arena, "0x%02" PRIx64, (uint64_t)number.integer);
  struct text text = text_create(arena);
  if (kind == NUMBER_REAL)
    text_add_double(&text, number.real);
  else
    add_complex(&text, number);
  return text.data;
}
