#include "render/forms/explanation.h"

#include "render/forms/fields.h"
#include "render/forms/found.h"
#include "render/header.h"

#include <inttypes.h>

static void add_row(struct text *text, const char *margin, const char *label,
                    const struct result *row) {
  const struct tensor *tensor = result_tensor(row, "tensor");
  page_add_line(text, "%s%-11s  0x%" PRIx64 "  ", margin, label, result_address(row, "address"));
  if (tensor->dtype)
    header_add_start(text, tensor, SIZE_MAX);
  found_add_nonfinite(text, row);
  if (result_get(row, "min"))
    text_format(text, "  min=%s max=%s", fields_figure(text->arena, row, "min"),
                fields_figure(text->arena, row, "max"));
  if (result_get(row, "view_of"))
    text_format(text, "  a view of %s", result_text(row, "view_of"));
  else
    found_add_label(text, row);
}

void explanation_add_last_finite(struct text *text, const struct result *result, const char *margin,
                                 size_t limit) {
  size_t shown = 0;
  for (const struct result *row = result_first(result, "last_finite"); row && shown < limit;
       row = row->next)
    add_row(text, margin, shown++ == 0 ? "last finite" : "", row);
}

void form_explanation(struct page *page, const struct result *result) {
  enum { ROW_LIMIT = 4 };
  struct text *body = &page->body;
  const char *verdict = result_text(result, "verdict");
  if (string_equals(verdict, "finite")) {
    text_format(body, "%s has no NaN or infinity.", result_text(result, "expression"));
    return;
  }
  text_format(body, "%s has %s.\n%s.", result_text(result, "expression"),
              result_text(result, "words"), result_text(result, "summary"));
  explanation_add_last_finite(body, result, "  ", ROW_LIMIT);
  size_t finite_count = result_count(result_get(result, "last_finite"));
  if (finite_count > ROW_LIMIT)
    page_add_line(body, "               ... and %zu more: see --json", finite_count - ROW_LIMIT);
  if (result_get(result, "first_bad"))
    add_row(body, "  ", "first bad", result_get(result, "first_bad"));
  if (result_get(result, "culprit"))
    add_row(body, "  ", "culprit", result_get(result, "culprit"));
  for (const struct result *remark = result_first(result, "remarks"); remark; remark = remark->next)
    page_add_line(&page->ending, "%s.", remark->text);
  if (result_flag(result, "is_of_other_library")) /* which has no operators to catch */
    return;
  if (string_equals(verdict, "span") || string_equals(verdict, "backward") ||
      string_equals(verdict, "no_graph"))
    page_add_line(&page->ending,
                  "\"tensor catch nonfinite\" stops at the very operator, when it next happens.");
}
