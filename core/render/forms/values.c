#include "render/forms/values.h"

#include "render/forms/calls.h"
#include "render/forms/fields.h"
#include "render/full.h"
#include "render/header.h"
#include "render/plot.h"
#include "render/repr.h"
#include "render/styles.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static tensor_renderer *renderer_for(const struct item *item, enum style style) {
  static tensor_renderer *const RENDERERS[] = {[STYLE_TORCH] = repr_render,
                                               [STYLE_PLAIN] = style_plain,
                                               [STYLE_FLAT] = style_flat,
                                               [STYLE_PADDLE] = style_paddle};
  if (style != STYLE_NATURAL)
    return RENDERERS[style];
  return item->kind == ITEM_TENSOR && item->tensor->family ? repr_render : style_plain;
}

static const char *header_tail(struct arena *arena, const struct result *result) {
  const struct result *figures = result_get(result, "figures");
  if (!figures)
    return result_flag(result, "has_unreadable_values") ? " (some values cannot be read)" : "";
  struct text tail = text_create(arena);
  const struct tensor *tensor = result_get(result, "item")->item->tensor;
  const char *prefix = tensor->dtype->kind == NUMBER_COMPLEX ? "abs_" : "";
  if (tensor->as_dense) /* the zeros that are shown around them do not count */
    prefix = arena_format(arena, "stored_%s", prefix);
  if (result_get(figures, "min"))
    text_format(&tail, " %smin=%s %smax=%s", prefix, fields_figure(arena, figures, "min"), prefix,
                fields_figure(arena, figures, "max"));
  if (result_integer(figures, "nan"))
    text_format(&tail, " nan=%" PRId64, result_integer(figures, "nan"));
  if (result_integer(figures, "inf"))
    text_format(&tail, " inf=%" PRId64, result_integer(figures, "inf"));
  return tail.data;
}

static void add_item(struct page *page, const struct result *result) {
  const struct item *item = result_get(result, "item")->item;
  struct print_options options = *page->options;
  options.paddle.name = result_text(result, "name");
  const char *tail = NULL;
  if (result_flag(result, "with_header"))
    tail = header_tail(page->request->arena, result);
  full_render(page->request, item, renderer_for(item, options.style), tail, &options, &page->body);
}

void form_values(struct page *page, const struct result *result) {
  const char *message = page->options->paddle.message;
  if (message && page->options->style != STYLE_PADDLE) /* Paddle's block has a line for it */
    text_format(&page->body, "%s\n", message);
  add_item(page, result);
}

static void add_figures(struct text *text, const struct result *figures) {
  text_format(text, " nan=%" PRId64 " inf=%" PRId64 " zeros=%" PRId64,
              result_integer(figures, "nan"), result_integer(figures, "inf"),
              result_integer(figures, "zeros"));
  for (const char *const *key = (const char *const[]){"min", "max", "mean", "std", NULL}; *key;
       key++)
    if (result_get(figures, *key))
      text_format(text, " %s=%s", *key, fields_figure(text->arena, figures, *key));
}

static void add_trace_label(struct page *page, const struct result *entry) {
  bool is_block = page->options->style == STYLE_PADDLE && !result_flag(entry, "wants_figures");
  const char *time = result_text(entry, "time");
  const char *message = page->options->paddle.message;
  if (time)
    text_format(&page->body, "[%s]%s", time, is_block ? "\n" : " ");
  if (is_block) /* Paddle's block has a label of its own */
    return;
  if (message)
    text_format(&page->body, "%s ", message);
  text_format(&page->body, "#%" PRId64 " ", result_integer(entry, "hit"));
  if (result_get(entry, "expression"))
    text_format(&page->body, "%s = ", result_text(entry, "expression"));
}

static void add_trouble(struct page *page, const char *trouble) {
  struct text *body = &page->body;
  bool would_be_cut = body->length + strlen(trouble) >= page->options->max_output;
  bool needs_space = body->length > 0 && !string_ends_with(body->data, " ");
  if (would_be_cut)
    text_add(&page->ending, trouble);
  else
    text_format(body, "%s%s", needs_space ? " " : "", trouble);
}

void form_trace_entry(struct page *page, const struct result *entry) {
  add_trace_label(page, entry);
  if (result_get(entry, "call")) {
    form_call(page, result_get(entry, "call"));
  } else if (result_get(entry, "item")) {
    add_item(page, entry);
  } else if (result_get(entry, "tensor")) {
    header_add_start(&page->body, result_tensor(entry, "tensor"), SIZE_MAX);
    if (result_get(entry, "figures"))
      add_figures(&page->body, result_get(entry, "figures"));
  }
  if (result_get(entry, "trouble"))
    add_trouble(page, result_text(entry, "trouble"));
  if (result_get(entry, "why_stop"))
    page_add_line(&page->ending, "%s", result_text(entry, "why_stop"));
}

void form_shape(struct page *page, const struct result *result) {
  header_add_sizes(&page->body, result_tensor(result, "tensor"), ",", SIZE_MAX);
}

void form_saved(struct page *page, const struct result *result) {
  const struct tensor *tensor = result_tensor(result, "tensor");
  text_add(&page->body, "saved ");
  header_add_start(&page->body, tensor, SIZE_MAX);
  text_format(&page->body, " to %s", result_text(result, "path"));
  if (tensor->quantization)
    text_add(&page->body, ", dequantized to float32");
}

static bool wants_color(enum switch_setting choice) {
  if (choice != SWITCH_AUTO)
    return choice == SWITCH_ON;
  const char *terminal = getenv("TERM");
  const char *refusal = getenv("NO_COLOR");
  if (refusal && *refusal)
    return false;
  return isatty(STDOUT_FILENO) && terminal && !string_equals(terminal, "dumb");
}

void form_plot(struct page *page, const struct result *result) {
  struct text *body = &page->body;
  const struct tensor *tensor = result_tensor(result, "tensor");
  const struct picture *picture = result_get(result, "picture")->picture;
  header_add_start(body, tensor, SIZE_MAX);
  if (picture->is_rgb)
    text_add(body, " as an image");
  else if (tensor->dtype->kind == NUMBER_COMPLEX)
    text_add(body, " as magnitudes");
  plot_describe_cells(picture, body);
  text_add(body, "\n");
  if (result_get(result, "path"))
    text_format(body, "saved to %s", result_text(result, "path"));
  else
    plot_in_terminal(picture, wants_color(page->options->color), body);
}
