#include "render/forms/states.h"

#include "render/forms/fields.h"
#include "render/forms/found.h"

#include <inttypes.h>
#include <math.h>

static void add_left_out(struct text *text, const struct result *row, const char *verb) {
  for (; row; row = row->next) {
    const char *name = result_text(row, "name");
    page_add_line(text, "%s: %s%s%s", verb, name, *name ? ": " : "", result_text(row, "why"));
  }
}

void form_state_saved(struct page *page, const struct result *result) {
  struct text *body = &page->body;
  int64_t count = result_integer(result, "count");
  int64_t shards = result_integer(result, "shards");
  int64_t tied = result_integer(result, "tied");
  text_format(body, "saved %" PRId64 " tensor%s, %s, to %s", count, found_plural(count),
              found_size_text(body->arena, (uint64_t)result_integer(result, "bytes")),
              result_text(result, "path"));
  if (tied > 0)
    page_add_line(body, "%" PRId64 " of them %s tied to another, and written under each key", tied,
                  tied == 1 ? "is" : "are");
  if (shards > 0)
    page_add_line(body, "%" PRId64 " of them %s only this rank's shard%s: save the other ranks too",
                  shards, shards == 1 ? "is" : "are", found_plural(shards));
  add_left_out(body, result_first(result, "left_out"), "left out");
}

void states_add_distance(struct text *text, const struct result *row) {
  struct typed_number largest = result_get(row, "max_abs")->number;
  if (largest.kind != NUMBER_REAL)
    text_format(text, "by up to %s", number_text(text->arena, largest.kind, largest.number));
  else if (isnan(largest.number.real))
    text_add(text, "a NaN against a number");
  else if (largest.number.real == 0)
    text_add(text, "equal values with other bits");
  else
    text_format(text, "by up to %.6g", largest.number.real);
  if (!result_first(row, "max_abs_index"))
    return;
  text_add(text, " at ");
  fields_add_value(text, result_get(row, "max_abs_index"));
}

static void add_only(struct text *text, const struct result *result, const char *key,
                     const char *side) {
  enum { NAMES_SHOWN = 3 };
  const struct result *name = result_first(result, key);
  if (!name)
    return;
  page_add_line(text, "Only in %s: ", result_text(result, side));
  for (int shown = 0; name && shown < NAMES_SHOWN; name = name->next, shown++)
    text_format(text, "%s%s", shown ? ", " : "", name->text);
  if (name)
    text_format(text, " and %zu more", result_count(result_get(result, key)) - NAMES_SHOWN);
}

static void add_change(struct text *text, const struct result *row) {
  page_add_line(text, "  %s  ", result_text(row, "name"));
  if (result_get(row, "why")) {
    text_add(text, result_text(row, "why"));
    return;
  }
  text_format(text, "%" PRId64 " of %" PRId64 ", ", result_integer(row, "mismatched"),
              result_integer(row, "count"));
  states_add_distance(text, row);
}

void form_state_difference(struct page *page, const struct result *result) {
  struct text *body = &page->body;
  int64_t compared = result_integer(result, "compared");
  int64_t count = (int64_t)result_count(result_get(result, "differing"));
  int64_t limit = result_integer(result, "limit");
  if (count > 0)
    text_format(body, "%" PRId64 " of %" PRId64 " tensor%s differ%s", count, compared,
                found_plural(compared), count == 1 ? "s" : "");
  else if (compared > 0)
    text_format(body, "%" PRId64 " tensor%s %s", compared, compared == 1 ? " is" : "s are",
                result_flag(result, "has_tolerance") ? "close" : "equal");
  else
    text_add(body, "No tensor could be compared");
  const struct result *row = result_first(result, "differing");
  for (int64_t shown = 0; row && shown < limit; row = row->next, shown++)
    add_change(body, row);
  if (row)
    page_add_line(&page->ending, "  ... and %" PRId64 " more: raise --limit", count - limit);
  add_only(&page->ending, result, "only_left", "left");
  add_only(&page->ending, result, "only_right", "right");
  add_left_out(body, result_first(result, "unread"), "Not compared");
}
