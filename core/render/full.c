#include "render/full.h"

#include "base/numbers.h"
#include "render/header.h"
#include "render/line.h"
#include "render/module_text.h"
#include "tensor/doubts.h"

#include <inttypes.h>
#include <string.h>

static void add_reason(const struct tensor *tensor, const char *reason, struct text *text) {
  if (tensor->dtype) {
    header_add(text, tensor);
    text_add(text, "\n");
  }
  text_add(text, reason);
}

static void add_tensor(struct request *request, const struct tensor *tensor,
                       tensor_renderer *render, const char *header_tail,
                       const struct print_options *options, struct text *text) {
  if (tensor->reason) {
    add_reason(tensor, tensor->reason, text);
    return;
  }
  const char *values = render(request, tensor, options);
  const char *reason = reason_from_error(request);
  if (reason) {
    add_reason(tensor, reason, text);
    return;
  }
  tensor_report_doubts(request, tensor);
  if (tensor->dtype && header_tail) {
    header_add(text, tensor);
    text_format(text, "%s\n", header_tail);
  }
  if (values)
    text_add(text, values);
}

static bool holds_tensors(const struct sequence *sequence) {
  enum { LOOKED_AT = 64 };
  for (uint64_t i = 0; i < sequence->count && i < LOOKED_AT; i++) {
    enum item_kind kind = item_element(sequence, i).kind;
    if (kind == ITEM_TENSOR || kind == ITEM_KEYED)
      return true;
  }
  return false;
}

static void add_rows(struct request *request, const struct sequence *sequence,
                     const struct print_options *options, struct text *text) {
  text_format(text, "%s of %" PRIu64, sequence->is_tuple ? "tuple" : "list", sequence->count);
  for (uint64_t i = 0; i < sequence->count && text->length <= options->max_output; i++) {
    if (!request_keep_going(request, "reading", (double)i / (double)sequence->count))
      return;
    struct item element = item_element(sequence, i);
    text_format(text, "\n[%" PRIu64 "] %s", i,
                line_render(request, &element, options, ONE_LINE_WIDTH));
  }
}

static void add_entries(struct request *request, const struct keyed *keyed,
                        const struct print_options *options, struct text *text) {
  bool is_dict = keyed->kind == KEYED_DICT;
  if (is_dict)
    text_format(text, "dict of %zu", keyed->count);
  else
    text_add(text, keyed->class_name);
  for (size_t i = 0; i < keyed->count && text->length <= options->max_output; i++) {
    if (!request_keep_going(request, "reading", (double)i / (double)keyed->count))
      return;
    const char *key = keyed_key_text(keyed, &keyed->entries[i]);
    struct item value = keyed_value(keyed, &keyed->entries[i]);
    const char *line = line_render(request, &value, options, ONE_LINE_WIDTH);
    if (is_dict)
      text_format(text, "\n[%s] %s", key, line);
    else
      text_format(text, "\n  %s = %s", key, line);
  }
}

static void add_module(struct request *request, const struct keyed *module,
                       const struct print_options *options, struct text *text) {
  struct array all = keyed_list_weights(module);
  const struct weight *weights = all.items;
  line_add_module(text, module, &all);
  size_t width = 0;
  for (size_t i = 0; i < all.count; i++)
    width = module_text_widen(width, keyed_key_text(module, &weights[i].entry));
  for (enum keyed_role role = KEYED_PARAMETER; role <= KEYED_SUBMODULE; role++)
    for (size_t i = 0; i < all.count && text->length <= options->max_output; i++)
      if (weights[i].entry.role == role)
        module_text_add_row(text, width, keyed_key_text(module, &weights[i].entry),
                            line_render(request, &weights[i].item, options, ONE_LINE_WIDTH),
                            role == KEYED_BUFFER);
}

void full_render(struct request *request, const struct item *item, tensor_renderer *render,
                 const char *header_tail, const struct print_options *options, struct text *text) {
  if (item->kind == ITEM_TENSOR)
    add_tensor(request, item->tensor, render, header_tail, options, text);
  else if (item->kind == ITEM_SEQUENCE && holds_tensors(&item->sequence))
    add_rows(request, &item->sequence, options, text);
  else if (item_is_module(item))
    add_module(request, item->keyed, options, text);
  else if (item->kind == ITEM_KEYED)
    add_entries(request, item->keyed, options, text);
  else /* a little over the limit, so that cutting it is reported */
    text_add(text, line_render(request, item, options, options->max_output + ONE_LINE_WIDTH));
}

void full_truncate(struct text *text, const struct print_options *options) {
  size_t end = options->max_output;
  if (text->length <= end)
    return;
  while (end > 0 && !strchr(", \n[", text->data[end - 1]))
    end--;
  text_cut(text, end);
  text_format(
      text,
      "\n... truncated at %" PRIu64
      " bytes: print a slice, or raise it with --max-output or \"tensor config max-output\"",
      options->max_output);
}
