#include "render/full.h"

#include "render/header.h"
#include "render/line.h"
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
  for (uint64_t i = 0; i < sequence->count && i < LOOKED_AT; i++)
    if (item_element(sequence, i).kind == ITEM_TENSOR)
      return true;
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

void full_render(struct request *request, const struct item *item, tensor_renderer *render,
                 const char *header_tail, const struct print_options *options, struct text *text) {
  if (item->kind == ITEM_TENSOR)
    add_tensor(request, item->tensor, render, header_tail, options, text);
  else if (item->kind == ITEM_SEQUENCE && holds_tensors(&item->sequence))
    add_rows(request, &item->sequence, options, text);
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
