#include "command/print.h"

#include "analysis/figures.h"
#include "base/attempt.h"
#include "render/brackets.h"
#include "render/forms/values.h"

/* What may be read for a header without being asked: from a remote target, a second's worth at
 * worst. */
enum { CHEAP_BYTES = 16 << 20, CHEAP_REMOTE_BYTES = 64 << 10 };

static bool hides_values_cheap_to_read(struct request *request, const struct tensor *tensor,
                                       const struct print_options *options) {
  tensor = tensor_unwrap(tensor);
  if (tensor->reason || tensor->shape_only || tensor->form == FORM_RAGGED || tensor->dtype->is_raw)
    return false;
  const struct tensor *values = dense_parts_get(request, tensor, 0);
  if (!brackets_leave_out(tensor->as_dense ? tensor->as_dense : values, options))
    return false;
  int64_t limit = tensor_is_direct(values) ? CHEAP_BYTES : CHEAP_REMOTE_BYTES;
  return stats_cost(request, values) <= limit;
}

/* The one bad value is usually behind the `...`. */
static void add_figures(struct invocation *invocation, const struct tensor *tensor) {
  struct request *request = invocation->request;
  struct stats stats;
  struct attempt attempt = attempt_begin(request);
  stats_compute(request, tensor, command_means(invocation), &stats);
  if (attempt_end(attempt, ERRORS_OF_ANY_KIND))
    figures_describe(request, result_add_record(invocation->result, "figures"), tensor, &stats);
  else
    result_add_flag(invocation->result, "has_unreadable_values", true);
}

bool print_describe(struct invocation *invocation, struct item item, const char *name,
                    bool with_header) {
  struct request *request = invocation->request;
  struct result *result = invocation->result;
  struct print_options options = options_for_printing(&invocation->options);
  if (item.kind == ITEM_TENSOR) {
    bool needs_dense = options.style == STYLE_FLAT || options.style == STYLE_PADDLE;
    if (needs_dense && !item.tensor->reason && !tensor_require_dense(request, item.tensor))
      return false;
    if (with_header && hides_values_cheap_to_read(request, item.tensor, &options))
      add_figures(invocation, item.tensor);
  }
  result_add_item(result_details(result), "item", item);
  result_add_text(result, "name", command_has(invocation, OPTION(NO_NAME)) ? NULL : name);
  result_add_flag(result, "with_header", with_header);
  return request_ok(request);
}

static bool run(struct invocation *invocation) {
  struct item item;
  return command_item(invocation, invocation->arguments, &item) &&
         print_describe(invocation, item, invocation->arguments, false);
}

const struct command print_command = {
    .name = "print",
    .arguments = "EXPR",
    .summary = "Print a tensor's values",
    .details = "The style torch is PyTorch's repr, and plain its brackets alone, the default for "
               "raw pointers.\n"
               "flat is DeepSpeed's one-line form, and paddle the block that Paddle's print op "
               "writes; their\n"
               "own options select them too. If there are no values to show, prints the header and "
               "the reason.",
    .options = PRINT_OPTIONS | STYLE_OPTIONS | READING_OPTIONS,
    .run = run,
    .form = form_values,
};
