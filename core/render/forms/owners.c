#include "render/forms/owners.h"

#include "render/forms/fields.h"
#include "render/forms/found.h"

#include <inttypes.h>

static void add_relation(struct text *text, const struct result *row) {
  const char *relation = result_text(row, "relation");
  if (string_equals(relation, "element")) {
    text_add(text, "at ");
    fields_add_value(text, result_get(row, "index"));
    text_add(text, result_flag(row, "beyond_storage") ? ", beyond the storage, of" : " of");
  } else if (string_equals(relation, "storage")) {
    text_add(text, result_flag(row, "is_between_elements")
                       ? "in the storage, but not the elements, of"
                       : "in the storage of");
  } else if (string_equals(relation, "object")) {
    text_add(text, "the TensorImpl");
  } else {
    int64_t distance = result_integer(row, "distance");
    text_format(text, "%" PRId64 " byte%s %s of", distance, found_plural(distance),
                string_equals(relation, "past_end") ? "past the end" : "before the start");
    if (!result_flag(row, "fills_storage"))
      text_add(text, " the storage of");
  }
}

void owners_add_row(struct text *text, const struct result *row) {
  add_relation(text, row);
  text_add(text, " ");
  found_add_row(text, row);
}

static void add_owners(struct text *text, const struct result *first) {
  for (const struct result *row = first; row; row = row->next) {
    text_add(text, "\n  ");
    owners_add_row(text, row);
  }
}

void form_owners(struct page *page, const struct result *result) {
  struct text *body = &page->body;
  text_format(body, "0x%" PRIx64 " is", result_address(result, "pointer"));
  if (result_integer(result, "count") == 0)
    text_add(body, " in no tensor");
  add_owners(body, result_first(result, "tensors"));
  add_owners(body, result_first(result, "nearest"));
  if (result_integer(result, "left_out"))
    text_format(body, "\n  ... and %" PRId64 " more: raise --limit",
                result_integer(result, "left_out"));
  if (result_get(result, "far"))
    page_add_line(body, "%s", result_text(result_get(result, "far"), "text"));
  if (result_get(result, "if_contiguous"))
    page_add_line(body, "%s", result_text(result_get(result, "if_contiguous"), "text"));
  found_add_gaps(page, result);
}
