#include "render/forms/job.h"

#include "render/forms/fields.h"
#include "render/forms/found.h"
#include "render/forms/states.h"

#include <inttypes.h>
#include <math.h>

static void add_rest(struct text *text, const char *margin, const struct result *first_left) {
  size_t count = 0;
  for (; first_left; first_left = first_left->next)
    count++;
  if (count > 0)
    page_add_line(text, "%s... and %zu more: raise --limit", margin, count);
}

static void add_remarks(struct text *text, const struct result *result) {
  int64_t limit = result_integer(result, "limit");
  const struct result *remark = result_first(result, "remarks");
  for (int64_t shown = 0; remark && shown < limit; remark = remark->next, shown++)
    page_add_line(text, "%s.", remark->text);
  add_rest(text, "", remark);
}

static void add_steps(struct text *text, const char *margin, const struct result *result) {
  for (const struct result *step = result_first(result, "steps"); step; step = step->next)
    if (result_get(step, "text"))
      page_add_line(text, "%sThey are at different steps: %s.", margin, result_text(step, "text"));
}

/* ---- Tensors */

static void add_amount(struct text *text, const struct result *row) {
  const struct result *type = result_first(row, "types");
  const struct result *least = result_get(row, "max_abs_at_least");
  if (type) {
    const char *usual = type->text;
    text_add(text, ": ");
    for (type = type->next; string_equals(type->text, usual); type = type->next)
      continue;
    text_format(text, "%s against %s", type->text, usual);
  } else if (least && isnan(least->number.number.real)) {
    text_add(text, ": a NaN against a number");
  } else if (least && least->number.number.real > 0) {
    text_format(text, ": by about %.3g or more", least->number.number.real);
  } else if (!least) {
    text_add(text, ": ");
    states_add_distance(text, row);
  }
}

/* Rows in a row that say the same of the same ranks are folded into one line. */
static void add_folded(struct text *text, const struct result *row, const char *verb,
                       int64_t limit) {
  for (int64_t shown = 0; row && shown < limit; shown++) {
    const struct result *first = row;
    const char *why = result_text(first, "why");
    size_t more = 0;
    for (row = row->next;
         row && string_equals(result_text(row, "who"), result_text(first, "who")) &&
         (!why || string_equals(result_text(row, "why"), why));
         row = row->next)
      more++;
    page_add_line(text, "%s %s: %s", verb, result_text(first, "who"), result_text(first, "name"));
    if (more > 0)
      text_format(text, " and %zu more", more);
    if (why)
      text_format(text, ": %s", why);
  }
  add_rest(text, "", row);
}

static void add_totals(struct text *text, const struct result *result) {
  int64_t compared = result_integer(result, "compared");
  int64_t sharded = result_integer(result, "sharded");
  size_t differing = 0;
  const char *last_name = NULL; /* a name has a row for each of its shards that differs */
  for (const struct result *row = result_first(result, "differing"); row; row = row->next) {
    differing += !string_equals(result_text(row, "name"), last_name);
    last_name = result_text(row, "name");
  }
  const char *takers = result_text(result, "takers");
  if (differing > 0)
    page_add_line(text, "%zu of %" PRId64 " tensor%s differ%s between %s", differing, compared,
                  found_plural(compared), differing == 1 ? "s" : "", takers);
  else if (compared > 0)
    page_add_line(text, "%" PRId64 " tensor%s the same, bit for bit, on %s", compared,
                  compared == 1 ? " is" : "s are", takers);
  else
    page_add_line(text, "No tensor could be compared between %s", takers);
  if (sharded > 0)
    text_format(text, "; %" PRId64 " %s sharded, and meant to differ", sharded,
                sharded == 1 ? "is" : "are");
}

static void add_agreement(struct text *text, const struct result *result) {
  int64_t limit = result_integer(result, "limit");
  add_totals(text, result);
  const struct result *row = result_first(result, "differing");
  /* Parameters come first. */
  bool begins_with_buffer = row && string_equals(result_text(row, "kind"), "buffer");
  for (int64_t shown = 0; row && shown < limit; row = row->next, shown++) {
    page_add_line(text, "  %s", result_text(row, "name"));
    if (result_get(row, "shard"))
      text_format(text, ", shard %s", result_text(row, "shard"));
    text_format(text, "  %s", result_text(row, "split"));
    add_amount(text, row);
  }
  add_rest(text, "  ", row);
  if (begins_with_buffer)
    page_add_line(text,
                  "No parameter was seen to differ. A buffer may rightly differ, as batch norm's "
                  "statistics do between forward passes.");
  add_folded(text, result_first(result, "missing_from"), "Missing from", limit);
  add_folded(text, result_first(result, "only_on"), "Only on", limit);
  add_folded(text, result_first(result, "unread"), "Not read on", limit);
}

void form_comparison(struct page *page, const struct result *result) {
  add_agreement(&page->body, result);
  add_steps(&page->ending, "", result);
  if (result_first(result, "differing") && !result_get(result, "same_step"))
    page_add_line(&page->ending, "No counter tells whether they are at the same step.");
  add_remarks(&page->ending, result);
}

/* ---- Places */

static void add_places(struct text *text, const struct result *result) {
  int64_t limit = result_integer(result, "limit");
  const struct result *place = result_first(result, "places");
  for (int64_t shown = 0; place && shown < limit; place = place->next, shown++)
    page_add_line(text, "%s", result_text(place, "text"));
  add_rest(text, "", place);
}

static void add_inferred(struct text *text, const struct result *result) {
  int64_t limit = result_integer(result, "limit");
  struct text lines = text_create(text->arena);
  for (const struct result *each = result_first(result, "inferred"); each; each = each->next)
    page_add_line(&lines, "  %s.", result_text(each, "text"));
  add_steps(&lines, "  ", result);
  const struct result *finding = result_first(result, "findings");
  for (int64_t shown = 0; finding && shown < limit; finding = finding->next, shown++)
    page_add_line(&lines, "  On %s: %s", result_text(finding, "who"), result_text(finding, "text"));
  add_rest(&lines, "  ", finding);
  if (lines.length > 0)
    page_add_line(text, "Found\n%s", lines.data);
}

void form_job(struct page *page, const struct result *result) {
  add_places(&page->body, result);
  add_inferred(&page->body, result);
  if (result_get(result, "compared"))
    add_agreement(&page->body, result);
  add_remarks(&page->ending, result);
  page_add_notes(page);
  found_add_next(page, result);
}
