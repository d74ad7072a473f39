#include "render/forms/types.h"

#include <inttypes.h>

void form_types(struct page *page, const struct result *result) {
  struct text *body = &page->body;
  for (const struct result *type = result_first(result, "types"); type; type = type->next) {
    const char *library = result_text(type, "library");
    page_add_line(body, "%-7s  %s", library ? library : result_text(type, "source"),
                  result_text(type, "match"));
    if (!result_flag(type, "enabled"))
      text_add(body, "  (disabled)");
    else if (string_equals(result_text(type, "scope"), "commands"))
      text_add(body, "  (commands only)");
  }
  for (const struct result *problem = result_first(result, "problems"); problem;
       problem = problem->next)
    page_add_line(body, "problem: %s", problem->text);
}

void form_types_loaded(struct page *page, const struct result *result) {
  int64_t added = result_integer(result, "added");
  text_format(&page->body, "added %" PRId64 " type%s from %s", added, added == 1 ? "" : "s",
              result_text(result, "file"));
}
