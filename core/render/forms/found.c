#include "render/forms/found.h"

#include "base/numbers.h"
#include "render/header.h"
#include "render/line.h"

#include <inttypes.h>
#include <string.h>

enum { ROOM_FOR_SIZES = 60, ROOM_FOR_FUNCTION = 96 };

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

void found_add_nonfinite(struct text *text, const struct result *row) {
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
  found_add_nonfinite(text, row);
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

/* Whether the parenthesis at `at` belongs to a name, and so does not start the parameters. */
static bool is_in_name(const char *function, size_t at) {
  const size_t word = strlen("operator");
  if (at == 0 || string_starts_with(function + at, "(anonymous"))
    return true;
  return at >= word && string_starts_with(function + at - word, "operator()");
}

void found_add_function(struct text *text, const char *function) {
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

/* An installed package's file is known by its path within the package. */
static const char *short_path(const char *file) {
  const char *packages = strstr(file, "-packages/");
  if (packages)
    return packages + strlen("-packages/");
  const char *slash = strrchr(file, '/');
  return slash ? slash + 1 : file;
}

void found_add_python_place(struct text *text, const struct result *frame) {
  text_format(text, "%s (%s", result_text(frame, "function"),
              short_path(result_text(frame, "file")));
  if (result_get(frame, "line"))
    text_format(text, ":%" PRId64, result_integer(frame, "line"));
  text_add(text, ")");
  if (result_get(frame, "module"))
    text_format(text, "  in %s", result_text(frame, "module"));
}

const char *found_size_text(struct arena *arena, uint64_t bytes) {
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

const char *found_exception_verb(const struct result *exception) {
  const char *state = result_text(exception, "state");
  if (string_equals(state, "uncaught"))
    return "Last uncaught:";
  return string_equals(state, "handled") ? "Handling" : "Raising";
}

void found_add_next(struct page *page, const struct result *result) {
  const struct result *first = result_first(result, "next");
  if (first)
    page_add_line(&page->ending, "Next");
  for (const struct result *command = first; command; command = command->next)
    page_add_line(&page->ending, "  %s", command->text);
}
