#include "render/forms/analyses.h"

#include "base/numbers.h"
#include "render/forms/fields.h"
#include "render/header.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { BAR_WIDTH = 40, LEAST_LABEL_WIDTH = 14 };

static void add_histogram(struct text *text, const struct result *first_bin) {
  int64_t most = 1;
  int width = LEAST_LABEL_WIDTH;
  for (const struct result *bin = first_bin; bin; bin = bin->next) {
    most = MAX(most, result_integer(bin, "count"));
    width = MAX(width, (int)strlen(result_text(bin, "from")));
  }
  int digits = snprintf(NULL, 0, "%" PRId64, most);
  text_format(text, "\n\n%*s  %*s", width, "from", digits, "n");
  for (const struct result *bin = first_bin; bin; bin = bin->next) {
    int64_t count = result_integer(bin, "count");
    text_format(text, "\n%*s  %*" PRId64, width, result_text(bin, "from"), digits, count);
    if (count == 0)
      continue;
    text_add(text, " #"); /* even one value gets a mark */
    text_repeat(text, '#', (size_t)((double)count / (double)most * (BAR_WIDTH - 1)));
  }
}

void form_stats(struct page *page, const struct result *result) {
  header_add_start(&page->body, result_tensor(result, "tensor"), SIZE_MAX);
  form_fields(page, result);
  if (result_get(result, "bins"))
    add_histogram(&page->body, result_first(result, "bins"));
}

void form_matches(struct page *page, const struct result *result) {
  struct text *body = &page->body;
  int64_t count = result_integer(result, "count");
  text_format(body, "%" PRId64 " match%s", count, count == 1 ? "" : "es");
  if (result_get(result, "covers"))
    text_format(body, " among %s", result_text(result, "covers"));
  int64_t shown = 0;
  for (const struct result *match = result_first(result, "matches"); match; match = match->next) {
    struct typed_number value = result_get(match, "value")->number;
    text_add(body, "\n");
    fields_add_value(body, result_get(match, "index"));
    text_format(body, "  %s", number_text(body->arena, value.kind, value.number));
    shown++;
  }
  if (shown < count)
    text_format(body, "\n... and %" PRId64 " more: raise --limit", count - shown);
}
