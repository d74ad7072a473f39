#include "render/styles.h"

#include "base/numbers.h"
#include "render/brackets.h"
#include "render/header.h"
#include "render/repr.h"
#include "tensor/elements.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *style_plain(struct request *request, const struct tensor *tensor,
                        const struct print_options *options) {
  const struct tensor *inner = tensor_prefer_dense(tensor);
  if (inner->form != FORM_DENSE || inner->reason || inner->shape_only)
    return repr_render(request, inner, options);
  struct text text = text_create(request->arena);
  brackets_render(request, inner, 0, options, &text);
  return text.data;
}

typedef void number_writer(struct text *text, enum number_kind kind, union number number);

/* Stops early once the text is longer than `room`. */
static const char *join_first(struct request *request, const struct tensor *tensor, int64_t count,
                              uint64_t room, const char *separator, number_writer *write) {
  enum { AT_ONCE = 64 };
  struct text text = text_create(request->arena);
  union number numbers[AT_ONCE];
  for (int64_t i = 0; i < count && text.length <= room; i++) {
    if (i % AT_ONCE == 0 &&
        !elements_read_flat(request, tensor, i, MIN(count - i, AT_ONCE), numbers))
      break;
    text_add(&text, i ? separator : "");
    write(&text, tensor_number_kind(tensor), numbers[i % AT_ONCE]);
  }
  return text.data;
}

static void write_integer(struct text *text, enum number_kind kind, union number number) {
  text_add(text, number_text(text->arena, kind == NUMBER_BOOL ? NUMBER_UNSIGNED : kind, number));
}

/* As a C++ stream does. */
static void write_streamed(struct text *text, enum number_kind kind, union number number) {
  if (number_is_integer(kind))
    write_integer(text, kind, number);
  else if (kind == NUMBER_COMPLEX)
    text_format(text, "(%g,%g)", number.real, number.imag);
  else
    text_format(text, "%g", number.real);
}

const char *style_flat(struct request *request, const struct tensor *tensor,
                       const struct print_options *options) {
  tensor = tensor_prefer_dense(tensor);
  int64_t total = tensor_count(tensor);
  int64_t count = options->max_elements ? MIN(total, options->max_elements) : total;
  uint64_t room =
      options->max_length ? MIN(options->max_length, options->max_output) : options->max_output;
  const char *values = join_first(request, tensor, count, room, ",", write_streamed);
  bool is_cut = count < total || strlen(values) > room;
  return arena_format(request->arena, "[%.*s%s]", (int)room, values, is_cut ? " ..." : "");
}

/* Paddle goes through float32, and so misprints large integers and doubles. These are exact. */
static void write_fixed(struct text *text, enum number_kind kind, union number number) {
  if (kind == NUMBER_COMPLEX)
    text_format(text, "%f%+fj", number.real, number.imag);
  else if (kind == NUMBER_BITS)
    write_integer(text, kind, number);
  else
    text_format(text, "%Lf", number_real(kind, number));
}

/* Paddle calls `cuda:0` `gpu:0`. */
static void add_place(struct text *text, const char *device) {
  if (string_starts_with(device, "cuda"))
    text_format(text, "  - place: Place(gpu%s)\n", device + strlen("cuda"));
  else
    text_format(text, "  - place: Place(%s)\n", device);
}

const char *style_paddle(struct request *request, const struct tensor *tensor,
                         const struct print_options *options) {
  const struct paddle_options *paddle = &options->paddle;
  struct text text = text_create(request->arena);
  tensor = tensor_prefer_dense(tensor);
  if (paddle->name)
    text_format(&text, "Variable: %s\n", tensor_attribute_text(tensor, "name", paddle->name));
  if (paddle->message && *paddle->message)
    text_format(&text, "  - message: %s\n", paddle->message);
  if (paddle->with_lod)
    text_format(&text, "  - lod: %s\n", tensor_attribute_text(tensor, "lod", "{}"));
  add_place(&text, tensor_attribute_text(tensor, "place", tensor->device));
  if (paddle->with_shape) {
    text_add(&text, "  - shape: ");
    header_add_sizes(&text, tensor, ", ", SIZE_MAX);
    text_add(&text, "\n");
  }
  if (paddle->with_layout)
    text_format(&text, "  - layout: %s\n", tensor_attribute_text(tensor, "data_layout", "NCHW"));
  if (paddle->with_dtype)
    text_format(&text, "  - dtype: %s\n", tensor->dtype->name);
  int64_t count =
      paddle->summarize < 0 ? tensor_count(tensor) : MIN(tensor_count(tensor), paddle->summarize);
  text_format(&text, "  - data: [%s]",
              join_first(request, tensor, count, options->max_output, " ", write_fixed));
  return text.data;
}
