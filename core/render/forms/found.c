#include "render/forms/found.h"

#include "render/forms/fields.h"
#include "render/header.h"
#include "render/line.h"

#include <inttypes.h>
#include <string.h>

enum { ROOM_FOR_SIZES = 60, ROOM_FOR_FUNCTION = 96 };

static const char *plural(int64_t count) {
  return count == 1 ? "" : "s";
}

static void add_roles(struct text *text, const struct result *row) {
  if (result_flag(row, "parameter"))
    text_add(text, "  parameter");
  if (result_flag(row, "gradient"))
    text_format(text, "  gradient of 0x%" PRIx64, result_address(row, "gradient_of"));
  if (result_flag(row, "view"))
    text_add(text, "  view");
}

/* `0x5581d0  float32[2, 3] cpu  parameter` */
static void add_row(struct text *text, const struct result *row) {
  text_format(text, "0x%" PRIx64 "  ", result_address(row, "address"));
  header_add_start(text, result_tensor(row, "tensor"), ROOM_FOR_SIZES);
  add_roles(text, row);
}

static void add_gaps(struct page *page, const struct result *result) {
  if (!result_flag(result, "complete"))
    page_add_line(&page->ending, "This may be incomplete: %s.",
                  result_text(result, "why_incomplete"));
}

/* ---- tensor list */

static const char *size_text(struct arena *arena, uint64_t bytes) {
  static const char *const UNITS[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const uint64_t step = 1024;
  if (bytes < step)
    return arena_format(arena, "%" PRIu64 " B", bytes);
  size_t unit = 0;
  uint64_t unit_bytes = step;
  for (; bytes / unit_bytes >= step; unit++)
    unit_bytes *= step;
  return arena_format(arena, "%.1f %s", (double)bytes / (double)unit_bytes, UNITS[unit]);
}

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
  page_add_line(body, "%10s  ", is_shared ? "(same)" : size_text(row->arena, bytes));
  add_row(body, row);
  if (result_integer(row, "nan"))
    text_format(body, "  nan=%" PRId64, result_integer(row, "nan"));
  if (result_integer(row, "inf"))
    text_format(body, "  inf=%" PRId64, result_integer(row, "inf"));
  return body->length <= listing->page->options->max_output;
}

void form_listing(struct page *page, const struct result *result) {
  struct text *ending = &page->ending;
  const struct result *rows = result_get(result, "tensors");
  result_visit(rows, add_listed, &(struct listing){.page = page});

  int64_t count = result_integer(result, "count");
  int64_t left_out = count - (int64_t)result_count(rows);
  if (left_out > 0)
    page_add_line(ending, "... and %" PRId64 " more: raise --limit", left_out);
  for (const struct result *device = result_first(result, "devices"); device;
       device = device->next) {
    int64_t on_device = result_integer(device, "count");
    page_add_line(ending, "%s: %" PRId64 " tensor%s, %s", device->key, on_device, plural(on_device),
                  size_text(ending->arena, (uint64_t)result_integer(device, "bytes")));
  }
  if (result_integer(result, "live") == 0)
    page_add_line(ending, "no tensors");
  else if (count == 0)
    page_add_line(ending, "no tensors of the %" PRId64 " match", result_integer(result, "live"));
  if (result_integer(result, "unchecked"))
    page_add_line(ending,
                  "%" PRId64
                  " could not be checked: their values are on a device, or cannot be read.",
                  result_integer(result, "unchecked"));
  add_gaps(page, result);
}

/* ---- tensor stack */

/* Whether the parenthesis at `at` belongs to a name, and so does not start the parameters. */
static bool is_in_name(const char *function, size_t at) {
  const size_t word = strlen("operator");
  if (at == 0 || string_starts_with(function + at, "(anonymous"))
    return true;
  return at >= word && string_starts_with(function + at - word, "operator()");
}

/* Leaves out the parameters, which run to hundreds of characters. */
static void add_function(struct text *text, const char *function) {
  size_t length = 0;
  for (int open_templates = 0; function[length]; length++) {
    if (function[length] == '<')
      open_templates++;
    else if (function[length] == '>')
      open_templates--;
    else if (function[length] == '(' && open_templates == 0 && !is_in_name(function, length))
      break;
  }
  size_t start = text->length;
  text_add_span(text, function, length);
  if (length > ROOM_FOR_FUNCTION) {
    text_cut(text, start + ROOM_FOR_FUNCTION);
    text_add(text, "...");
  }
}

/* A tensor's values are shown only where it is first mentioned. */
static void add_reference(struct page *page, const struct result *row) {
  struct text *body = &page->body;
  bool is_to_data = string_equals(result_text(row, "points_to"), "data");
  page_add_line(body, "  %-9s %-7s ", result_text(row, "place"), is_to_data ? "data of" : "");
  const struct result *item = result_get(row, "first_mention");
  if (!item) {
    add_row(body, row);
    return;
  }
  text_format(body, "0x%" PRIx64 "  %s", result_address(row, "address"),
              line_render(page->request, item->item, page->options, ONE_LINE_WIDTH));
  add_roles(body, row);
}

static void add_frame(struct page *page, const struct result *frame) {
  page_add_line(&page->body, "#%" PRId64 "%s ", result_integer(frame, "level"),
                result_flag(frame, "guessed") ? "?" : "");
  add_function(&page->body, result_text(frame, "function"));
  if (result_get(frame, "operator"))
    text_format(&page->body, "  [%s]", result_text(frame, "operator"));
  for (const struct result *row = result_first(frame, "tensors"); row; row = row->next)
    add_reference(page, row);
}

void form_stack(struct page *page, const struct result *result) {
  struct text *ending = &page->ending;
  const struct result *innermost = result_first(result, "operators");
  for (const struct result *name = innermost; name; name = name->next)
    text_format(&page->body, "%s%s", name == innermost ? "In " : ", inside ", name->text);

  bool shows_guesses = false;
  for (const struct result *frame = result_first(result, "frames"); frame; frame = frame->next) {
    bool is_worth_showing = result_integer(frame, "level") == 0 || result_first(frame, "tensors") ||
                            result_get(frame, "operator");
    if (!is_worth_showing)
      continue;
    add_frame(page, frame);
    if (result_flag(frame, "guessed"))
      shows_guesses = true;
  }
  if (result_first(result, "tensors"))
    text_add(ending, result_text(result, "note"));
  else
    text_add(ending, "This thread refers to no tensors.");
  if (shows_guesses)
    page_add_line(ending,
                  "Unwinding gave up, so the frames marked ? are guessed from return addresses.");
  if (result_flag(result, "may_have_more_frames"))
    page_add_line(ending, "Only the innermost %zu frames were read.",
                  result_count(result_get(result, "frames")));
  add_gaps(page, result);
}

/* ---- tensor whose */

static void add_relation(struct text *text, const struct result *row) {
  const char *relation = result_text(row, "relation");
  if (string_equals(relation, "element")) {
    text_add(text, "at ");
    fields_add_value(text, result_get(row, "index"));
    text_add(text, " of");
  } else if (string_equals(relation, "storage")) {
    text_add(text, result_flag(row, "is_between_elements")
                       ? "in the storage, but not the elements, of"
                       : "in the storage of");
  } else if (string_equals(relation, "object")) {
    text_add(text, "the TensorImpl");
  } else {
    int64_t distance = result_integer(row, "distance");
    text_format(text, "%" PRId64 " byte%s %s of", distance, plural(distance),
                string_equals(relation, "past_end") ? "past the end" : "before the start");
    if (!result_flag(row, "fills_storage"))
      text_add(text, " the storage of");
  }
}

static void add_owners(struct text *text, const struct result *first) {
  for (const struct result *row = first; row; row = row->next) {
    text_add(text, "\n  ");
    add_relation(text, row);
    text_add(text, " ");
    add_row(text, row);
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
  add_gaps(page, result);
}
