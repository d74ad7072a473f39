#include "render/forms/stack.h"

#include "render/forms/fields.h"
#include "render/forms/found.h"
#include "render/line.h"

#include <inttypes.h>
#include <string.h>

enum { ROOM_FOR_FUNCTION = 96 };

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
  struct text relation = text_create(row->arena);
  if (result_get(row, "index"))
    fields_add_value(&relation, result_get(row, "index"));
  if (string_equals(result_text(row, "points_to"), "data"))
    text_add(&relation, relation.length ? " of" : "data of");
  page_add_line(body, "  %-9s %-7s ", result_text(row, "place"), relation.data);
  const struct result *item = result_get(row, "first_mention");
  if (!item) {
    found_add_row(body, row);
    return;
  }
  text_format(body, "0x%" PRIx64 "  %s", result_address(row, "address"),
              line_render(page->request, item->item, page->options, ONE_LINE_WIDTH));
  found_add_roles(body, row);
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
  found_add_gaps(page, result);
}
