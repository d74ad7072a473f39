#include "render/forms/found.h"

#include "render/header.h"
#include "render/line.h"

#include <inttypes.h>

enum { ROOM_FOR_SIZES = 60 };

const char *found_plural(int64_t count) {
  return count == 1 ? "" : "s";
}

void found_add_roles(struct text *text, const struct result *row) {
  if (!string_equals(result_text(row, "library"), "PyTorch"))
    text_format(text, "  %s", result_text(row, "library"));
  if (result_flag(row, "parameter"))
    text_add(text, "  parameter");
  if (result_flag(row, "gradient") && !result_get(row, "name") && !result_get(row, "holder"))
    text_format(text, "  gradient of 0x%" PRIx64, result_address(row, "gradient_of"));
  if (result_flag(row, "view"))
    text_add(text, "  view");
}

void found_add_label(struct text *text, const struct result *row) {
  const char *name = result_text(row, "name");
  if (name || result_get(row, "holder"))
    text_format(text, "  %s", name ? name : result_text(row, "holder"));
}

static void add_nonfinite(struct text *text, const struct result *row) {
  int64_t negative = result_integer(row, "negative_inf");
  if (result_integer(row, "nan"))
    text_format(text, "  nan=%" PRId64, result_integer(row, "nan"));
  if (result_integer(row, "inf") > negative)
    text_format(text, "  inf=%" PRId64, result_integer(row, "inf") - negative);
  if (negative)
    text_format(text, "  -inf=%" PRId64, negative);
  if (result_get(row, "nan") && result_get(row, "notes"))
    text_add(text, DOUBT_MARK);
}

void found_add_row(struct text *text, const struct result *row) {
  text_format(text, "0x%" PRIx64 "  ", result_address(row, "address"));
  header_add_start(text, result_tensor(row, "tensor"), ROOM_FOR_SIZES);
  found_add_roles(text, row);
  add_nonfinite(text, row);
  found_add_label(text, row);
  if (result_get(row, "problem"))
    text_format(text, "  problem: %s", result_text(row, "problem"));
}

void found_add_gaps(struct page *page, const struct result *result) {
  if (!result_flag(result, "complete"))
    page_add_line(&page->ending, "This may be incomplete: %s.",
                  result_text(result, "why_incomplete"));
  if (result_get(result, "why_unnamed"))
    page_add_line(&page->ending, "%s.", result_text(result, "why_unnamed"));
}
