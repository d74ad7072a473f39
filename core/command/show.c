#include "command/show.h"

#include "analysis/stats.h"
#include "render/brackets.h"
#include "render/repr.h"
#include "render/styles.h"

#include <inttypes.h>

/* What may be read for a header without being asked: from a remote target, a second's worth at
 * worst. */
enum { CHEAP_BYTES = 16 << 20, CHEAP_REMOTE_BYTES = 64 << 10 };

enum style show_style(const struct request *request) {
  if (request_has(request, OPTION(STYLE)))
    return (enum style)request->options.numbers[OPTION_STYLE];
  return request_has(request, PADDLE_OPTIONS)                       ? STYLE_PADDLE
         : request_has(request, OPTION(MAX_ELEM) | OPTION(MAX_LEN)) ? STYLE_FLAT
                                                                    : STYLE_NATURAL;
}

const char *show_figure(struct arena *arena, enum number_kind kind, union number number) {
  return kind == NUMBER_REAL ? arena_format(arena, "%g", number.real)
                             : number_text(arena, kind, number);
}

static bool hides_values_cheap_to_read(struct target *target, const struct tensor *tensor,
                                       const struct print_options *options) {
  tensor = tensor_unwrap(tensor);
  if (tensor->reason || tensor->shape_only || tensor->form == FORM_RAGGED || tensor->dtype->is_raw)
    return false;
  const struct tensor *values = pieces_get(target, tensor, 0);
  return brackets_leave_out(values, options) &&
         stats_cost(target, values) <= (target_can_fork(target) ? CHEAP_BYTES : CHEAP_REMOTE_BYTES);
}

/* The one bad value is usually behind the `...`. */
static const char *header_tail(struct request *request, const struct tensor *tensor,
                               const struct print_options *options) {
  struct target *target = request->target;
  struct text tail = text_create(&target->arena);
  struct stats stats;
  if (!hides_values_cheap_to_read(target, tensor, options))
    return "";
  if (!stats_compute(target, tensor, request_threads(request), NULL, &stats))
    return error_clear(&target->error) ? " (some values cannot be read)" : "";
  const struct moments *moments = &stats.moments;
  const char *of = tensor->dtype->kind == NUMBER_COMPLEX ? "abs_" : "";
  if (moments->finite)
    text_format(&tail, " %smin=%s %smax=%s", of,
                show_figure(tail.arena, stats.kind, stats_extreme(&stats, moments->min)), of,
                show_figure(tail.arena, stats.kind, stats_extreme(&stats, moments->max)));
  if (moments->nan)
    text_format(&tail, " nan=%" PRId64, moments->nan);
  if (moments->inf)
    text_format(&tail, " inf=%" PRId64, moments->inf);
  return tail.data;
}

void show_item(struct request *request, const struct item *item, const char *name,
               bool with_header) {
  static tensor_renderer *const RENDERERS[] = {[STYLE_TORCH] = repr_render,
                                               [STYLE_PLAIN] = style_plain,
                                               [STYLE_FLAT] = style_flat,
                                               [STYLE_PADDLE] = style_paddle};
  struct print_options options = options_for_printing(&request->options);
  const struct tensor *tensor = item->kind == ITEM_TENSOR ? item->tensor : NULL;
  enum style style = show_style(request);
  if (style == STYLE_NATURAL)
    style = tensor && tensor->framework ? STYLE_TORCH : STYLE_PLAIN;
  options.paddle.name = request_has(request, OPTION(NO_NAME)) ? NULL : name;
  if (tensor && style >= STYLE_FLAT && !tensor->reason &&
      !pieces_require_dense(request->target, tensor))
    return;
  const char *tail = !with_header ? NULL : tensor ? header_tail(request, tensor, &options) : "";
  full_render(request->target, item, RENDERERS[style], tail, &options, &request->output);
}
