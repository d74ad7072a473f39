#include "tensor/item.h"

#include "base/text.h"
#include "memory/buffer_space.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct item item_from_text(const char *text) {
  return (struct item){.kind = ITEM_TEXT, .text = text};
}

struct item item_from_tensor(struct tensor *tensor) {
  return (struct item){.kind = ITEM_TENSOR, .tensor = tensor};
}

struct item item_from_number(struct arena *arena, struct typed_number number) {
  struct item item = item_from_text(number_text(arena, number.kind, number.number));
  item.has_number = true;
  item.number = number;
  return item;
}

static struct item read_int64(struct program *program, struct value value) {
  struct typed_number number = {.kind = NUMBER_SIGNED,
                                .number.integer = (int64_t)value_word(program, value)};
  return item_from_number(program->request->arena, number);
}

struct item item_from_integers(struct program *program, const int64_t *values, int count) {
  struct arena *arena = program->request->arena;
  size_t size = (size_t)count * sizeof *values;
  struct sequence sequence = {
      .space = buffer_space_create(arena, arena_copy(arena, (const char *)values, size), size),
      .step = sizeof *values,
      .count = (uint64_t)count,
      .read_element = read_int64,
      .dtype = dtype_named("int64"),
  };
  return item_from_sequence(program, sequence);
}

struct item item_from_sequence(struct program *program, struct sequence sequence) {
  struct request *request = program->request;
  sequence.program = program;
  if (!sequence.space)
    sequence.space = program->memory;
  if (sequence.count > INT32_MAX)
    error_set(&request->error, ERROR_INVALID, "a length of %" PRIu64, sequence.count);
  else if (sequence.count > 0) {
    char last; /* constant lists, such as default arguments, are in a library's file */
    space_read(sequence.space, request, READ_CONSTANT,
               sequence.first + (sequence.count - 1) * sequence.step, &last, 1);
  }
  return (struct item){.kind = ITEM_SEQUENCE, .sequence = sequence};
}

struct tensor *sequence_as_tensor(const struct sequence *sequence) {
  int64_t count = (int64_t)sequence->count;
  return tensor_over(sequence->program->request, sequence->dtype, sequence->space, sequence->first,
                     1, &count);
}

struct item item_absorb_error(struct request *request, struct item item) {
  if (request_ok(request))
    return item;
  if (item.kind == ITEM_TENSOR)
    return item_from_tensor(tensor_absorb_error(request, item.tensor));
  const char *reason = reason_from_error(request);
  return item_from_text(reason ? reason : "");
}

struct item item_read(struct program *program, item_reader *read, struct value value) {
  return item_absorb_error(program->request, read(program, value));
}

struct item item_element(const struct sequence *sequence, uint64_t number) {
  struct value element = {
      .type =
          sequence->element_type ? sequence->element_type : type_from_handle(sequence->program, 0),
      .space = sequence->space,
      .address = sequence->first + number * sequence->step,
  };
  return item_read(sequence->program, sequence->read_element, element);
}

static const char *describe_non_tensor(struct arena *arena, const struct item *item) {
  if (item->kind == ITEM_TENSOR)
    return item->tensor->reason;
  if (item->kind == ITEM_TEXT)
    return arena_format(arena, "%.200s, not a tensor", item->text);
  if (item->kind == ITEM_KEYED)
    return arena_format(arena, "%s: name one of its tensors", item->text);
  return "a list: index it to get a tensor";
}

struct tensor *item_require_tensor(struct request *request, const struct item *item,
                                   const char *what) {
  if (item->kind == ITEM_TENSOR && item->tensor->dtype)
    return item->tensor;
  error_set(&request->error, ERROR_REFUSED, "%s is %s", what,
            describe_non_tensor(request->arena, item));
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
