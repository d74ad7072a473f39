#include "render/repr.h"

#include "render/brackets.h"
#include "tensor/elements.h"
#include "tensor/item.h"
#include "tensor/ragged.h"

#include <inttypes.h>
#include <string.h>

enum { SEPARATOR_WIDTH = 2 }; /* of the comma and space before a suffix */
enum { COMPONENT_INDENT = 2 };

struct repr {
  struct request *request;
  const struct tensor *tensor;
  const struct print_options *options;
  struct text text;
  int indent;
  int64_t column; /* of the end of the last line, as PyTorch reckons it */
  bool break_next;
};

static void add_suffix(struct repr *repr, const char *suffix) {
  int64_t length = (int64_t)strlen(suffix);
  int64_t end_on_this_line = repr->column + SEPARATOR_WIDTH + length;
  if (repr->break_next || end_on_this_line > repr->options->linewidth) {
    text_format(&repr->text, ",\n%*s%s", repr->indent, "", suffix);
    repr->column = repr->indent + length;
  } else {
    text_format(&repr->text, ", %s", suffix);
    repr->column = end_on_this_line;
  }
  repr->break_next = false;
}

static const char *size_suffix(struct arena *arena, const struct tensor *tensor) {
  struct text text = text_create(arena);
  text_add(&text, "size=");
  text_add_tuple(&text, tensor->sizes, tensor->rank);
  return text.data;
}

/* Whether a reader could tell the dtype from the values as they are printed. */
static bool dtype_is_evident(const struct tensor *tensor) {
  const char *name = tensor->dtype->name;
  bool shows_none = tensor->form == FORM_DENSE && (tensor->shape_only || tensor_count(tensor) == 0);
  if (string_equals(name, "float32"))
    return true;
  if (shows_none)
    return false;
  return string_equals(name, "complex64") || string_equals(name, "int64") ||
         string_equals(name, "bool");
}

static bool size_is_evident(const struct repr *repr) {
  const struct tensor *tensor = repr->tensor;
  if (tensor->form == FORM_SPARSE || tensor->quantization || tensor->shape_only)
    return false;
  return tensor_count(tensor) == 0 ? tensor->rank == 1 : repr->options->edgeitems > 0;
}

/* Python formats a tensor of rank 0 as its number. */
static const char *suffix_value(struct repr *repr, const struct tensor *value) {
  union number number;
  if (value->rank > 0 || value->reason || value->shape_only || value->form != FORM_DENSE)
    return repr_render(repr->request, value, repr->options);
  elements_read_flat(repr->request, value, 0, 1, &number);
  return number_text(repr->text.arena, tensor_number_kind(value), number);
}

static void add_size_and_dtype(struct repr *repr) {
  const struct tensor *tensor = repr->tensor;
  struct arena *arena = repr->text.arena;
  if (!size_is_evident(repr))
    add_suffix(repr, size_suffix(arena, tensor));
  if (tensor->form == FORM_SPARSE && !tensor->shape_only)
    add_suffix(repr, arena_format(arena, "nnz=%" PRId64, tensor->stored_count));
  if (!dtype_is_evident(tensor))
    add_suffix(repr, arena_format(arena, "dtype=torch.%s", tensor->dtype->name));
  if (tensor->dtype->kind == NUMBER_BITS && !tensor->shape_only && tensor_count(tensor) > 0)
    add_suffix(repr, "<raw bits>");
}

static void add_suffixes(struct repr *repr) {
  enum { PYTORCH_OVERCOUNT = 2 }; /* it takes the values' last line to be this much longer */
  const struct tensor *tensor = repr->tensor;
  struct arena *arena = repr->text.arena;
  const char *newline = strrchr(repr->text.data, '\n');
  const char *last_line = newline ? newline + 1 : repr->text.data;
  repr->column = (int64_t)strlen(last_line) + PYTORCH_OVERCOUNT;
  repr->break_next = tensor->suffixes_on_new_line;
  if (!string_equals(tensor->device, "cpu"))
    add_suffix(repr, arena_format(arena, "device='%s'", tensor->device));
  if (tensor->form == FORM_DENSE || tensor->form == FORM_SPARSE)
    add_size_and_dtype(repr);
  for (const struct suffix *suffix = tensor->suffixes; suffix; suffix = suffix->next) {
    const char *value = suffix->tensor ? suffix_value(repr, suffix->tensor) : "";
    add_suffix(repr, arena_format(arena, "%s%s", suffix->text, value));
  }
  text_add(&repr->text, ")");
}

static void add_values(struct repr *repr, const struct tensor *tensor, int indent) {
  if (tensor->shape_only)
    text_add(&repr->text, "...");
  else
    brackets_render(repr->request, tensor, indent, repr->options, &repr->text);
}

static void add_parts(struct repr *repr) {
  for (int i = 0; i < repr->tensor->part_count; i++) {
    const struct part *part = &repr->tensor->parts[i];
    const char *opening = arena_format(repr->text.arena, "%s=tensor(", part->label);
    if (i > 0)
      text_format(&repr->text, ",\n%*s", repr->indent, "");
    text_add(&repr->text, opening);
    add_values(repr, part->tensor, repr->indent + (int)strlen(opening));
    if (part->tensor->shape_only || tensor_count(part->tensor) == 0)
      text_format(&repr->text, ", %s", size_suffix(repr->text.arena, part->tensor));
    text_add(&repr->text, ")");
  }
}

static void add_components(struct repr *repr) {
  text_add(&repr->text, "[\n");
  for (int64_t i = 0; i < repr->tensor->sizes[0]; i++) {
    if (!request_ok(repr->request) || repr->text.length > repr->options->max_output)
      break;
    const struct tensor *component = ragged_component(repr->request, repr->tensor, i);
    if (i > 0)
      text_add(&repr->text, ",\n");
    const char *inner = repr_render(repr->request, component, repr->options);
    text_add_indented(&repr->text, inner, COMPONENT_INDENT, true);
  }
  text_add(&repr->text, "\n]");
}

const char *repr_render(struct request *request, const struct tensor *tensor,
                        const struct print_options *options) {
  if (tensor->reason)
    return tensor->reason;
  if (!request_ok(request))
    return "";
  const char *prefix = tensor->form == FORM_RAGGED ? "nested_tensor(" : "tensor(";
  const struct wrapper *wrapper = &tensor->wrapper;
  struct repr repr = {
      .request = request,
      .tensor = tensor,
      .options = options,
      .text = text_create(request->arena),
      .indent = (int)strlen(prefix),
  };
  text_add(&repr.text, tensor->form == FORM_WRAPPER ? wrapper->opening : prefix);
  if (tensor->form == FORM_WRAPPER)
    text_add_indented(&repr.text, repr_render(request, wrapper->inner, options),
                      (size_t)wrapper->indent, false);
  else if (tensor->form == FORM_RAGGED)
    add_components(&repr);
  else if (tensor->form == FORM_SPARSE)
    add_parts(&repr);
  else
    add_values(&repr, tensor, repr.indent);
  if (wrapper->closing)
    text_add(&repr.text, wrapper->closing);
  else
    add_suffixes(&repr);
  return repr.text.data;
}
