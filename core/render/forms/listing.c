#include "render/forms/listing.h"

#include "base/numbers.h"
#include "render/forms/found.h"

#include <inttypes.h>
#include <stdio.h>

struct listing {
  struct page *page;
  uint64_t last_storage; /* of the row before */
};

static bool add_listed(void *context, const struct result *row) {
  struct listing *listing = context;
  struct text *body = &listing->page->body;
  uint64_t bytes = (uint64_t)result_integer(row, "storage_bytes");
  bool is_shared = bytes > 0 && result_address(row, "storage") == listing->last_storage;
  listing->last_storage = result_address(row, "storage");
  page_add_line(body, "%10s  ", is_shared ? "(same)" : found_size_text(row->arena, bytes));
  found_add_row(body, row);
  return body->length <= listing->page->options->max_output;
}

static void add_hidden_damage(struct text *text, const struct result *result) {
  int64_t count = result_integer(result, "hidden_damaged_count");
  if (count == 0)
    return;
  page_add_line(text, "%" PRId64 " of those %s damaged:", count, count == 1 ? "is" : "are");
  for (const struct result *row = result_first(result, "hidden_damaged"); row; row = row->next) {
    text_add(text, "\n  ");
    found_add_row(text, row);
    count--;
  }
  if (count > 0)
    page_add_line(text, "  ... and %" PRId64 " more: see --damaged", count);
}

/* The rows come in groups that have one remedy. A few of each are named. */
struct unchecked_group {
  struct text *text;
  const char *remedy; /* null before the first row */
  int64_t count;
};

enum { NAMED_IN_A_GROUP = 3 };

static void end_group(const struct unchecked_group *group) {
  if (group->count > NAMED_IN_A_GROUP)
    page_add_line(group->text, "  ... and %" PRId64 " more like these: see --json",
                  group->count - NAMED_IN_A_GROUP);
  if (group->remedy)
    page_add_line(group->text, "  Remedy: %s.", group->remedy);
}

static bool add_unchecked_row(void *context, const struct result *row) {
  struct unchecked_group *group = context;
  if (!string_equals(group->remedy, result_text(row, "remedy"))) {
    end_group(group);
    *group = (struct unchecked_group){.text = group->text, .remedy = result_text(row, "remedy")};
  }
  group->count++;
  if (group->count > NAMED_IN_A_GROUP)
    return true;
  text_add(group->text, "\n  ");
  found_add_row(group->text, row);
  if (!result_get(row, "problem"))
    text_format(group->text, "  %s", result_text(row, "why"));
  return true;
}

static void add_unchecked(struct page *page, const struct result *result) {
  if (result_integer(result, "unchecked") == 0)
    return;
  page_add_line(&page->ending,
                "%" PRId64 " could not be checked:", result_integer(result, "unchecked"));
  struct unchecked_group group = {.text = &page->ending};
  result_visit(result_get(result, "unchecked_tensors"), add_unchecked_row, &group);
  end_group(&group);
}

static void add_groups(struct page *page, const struct result *result) {
  int width = 0;
  for (const struct result *row = result_first(result, "groups"); row; row = row->next)
    width = MAX(width, snprintf(NULL, 0, "%" PRId64, result_integer(row, "count")));
  for (const struct result *row = result_first(result, "groups"); row; row = row->next)
    page_add_line(&page->body, "%10s  %*" PRId64 "  %s",
                  found_size_text(row->arena, (uint64_t)result_integer(row, "bytes")), width,
                  result_integer(row, "count"), result_text(row, "name"));
}

void form_listing(struct page *page, const struct result *result) {
  struct text *ending = &page->ending;
  const struct result *groups = result_get(result, "groups");
  const struct result *rows = groups ? groups : result_get(result, "tensors");
  if (groups)
    add_groups(page, result);
  else
    result_visit(rows, add_listed, &(struct listing){.page = page});

  int64_t count = result_integer(result, "count");
  int64_t left_out =
      (groups ? result_integer(result, "group_count") : count) - (int64_t)result_count(rows);
  if (left_out > 0)
    page_add_line(ending, "... and %" PRId64 " more: raise --limit", left_out);
  add_hidden_damage(ending, result);
  for (const struct result *device = result_first(result, "devices"); device;
       device = device->next) {
    int64_t on_device = result_integer(device, "count");
    page_add_line(ending, "%s: %" PRId64 " tensor%s, %s", device->key, on_device,
                  found_plural(on_device),
                  found_size_text(ending->arena, (uint64_t)result_integer(device, "bytes")));
  }
  int64_t fakes = result_integer(result, "fakes");
  if (fakes > 0)
    page_add_line(ending, "and %" PRId64 " fake tensor%s from tracing, with no memory: see --json",
                  fakes, found_plural(fakes));
  if (result_integer(result, "live") == 0)
    page_add_line(ending, "no tensors");
  else if (count == 0)
    page_add_line(ending, "no tensors of the %" PRId64 " match", result_integer(result, "live"));
  add_unchecked(page, result);
  found_add_gaps(page, result);
}
