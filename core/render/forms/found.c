#include "render/forms/found.h"

#include "render/header.h"

#include <inttypes.h>

enum { ROOM_FOR_SIZES = 60 };

const char *found_plural(int64_t count) {
  return count == 1 ? "" : "s";
}

void found_add_roles(struct text *text, const struct result *row) {
  if (result_flag(row, "parameter"))
    text_add(text, "  parameter");
  if (result_flag(row, "gradient"))
    text_format(text, "  gradient of 0x%" PRIx64, result_address(row, "gradient_of"));
  if (result_flag(row, "view"))
    text_add(text, "  view");
}

void found_add_row(struct text *text, const struct result *row) {
  text_format(text, "0x%" PRIx64 "  ", result_address(row, "address"));
  header_add_start(text, result_tensor(row, "tensor"), ROOM_FOR_SIZES);
  found_add_roles(text, row);
  if (result_get(row, "problem"))
    text_format(text, "  problem: %s", result_text(row, "problem"));
}

void found_add_gaps(struct page *page, const struct result *result) {
  if (!result_flag(result, "complete"))
    page_add_line(&page->ending, "This may be incomplete: %s.",
                  result_text(result, "why_incomplete"));
}
