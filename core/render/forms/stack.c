#include "render/forms/stack.h"

#include "render/forms/calls.h"
#include "render/forms/fields.h"
#include "render/forms/found.h"
#include "render/line.h"

#include <inttypes.h>
#include <string.h>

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
  found_add_label(body, row);
}

static void add_frame(struct page *page, const struct result *frame) {
  page_add_line(&page->body, "#%" PRId64 "%s ", result_integer(frame, "level"),
                result_flag(frame, "guessed") ? "?" : "");
  found_add_function(&page->body, result_text(frame, "function"));
  if (result_get(frame, "operator"))
    text_format(&page->body, "  [%s]", result_text(frame, "operator"));
  for (const struct result *row = result_first(frame, "tensors"); row; row = row->next)
    add_reference(page, row);
}

/* ---- Python's frames */

static bool is_same_call(const struct result *left, const struct result *right) {
  return right && string_equals(result_text(left, "file"), result_text(right, "file")) &&
         result_integer(left, "line") == result_integer(right, "line") &&
         string_equals(result_text(left, "function"), result_text(right, "function"));
}

static void add_python_frame(struct text *text, const struct result *frame, const char *margin) {
  page_add_line(text, "%s", margin);
  found_add_python_place(text, frame);
  for (const struct result *local = result_first(frame, "locals"); local; local = local->next)
    page_add_line(text, "%s  %s = %s", margin, local->key, local->text);
}

struct stack_page {
  struct page *page;
  const struct result *python; /* the next of Python's frames */
  int64_t folded;
  bool wants_all, shows_guesses, shows_references;
};

/* Adds those from `frame` on that run in native frames up to `level`, and returns the next. */
static const struct result *add_python_frames(struct stack_page *stack, const struct result *frame,
                                              int64_t level, const char *margin) {
  enum { REPEATS_SHOWN = 3 };
  struct text *body = &stack->page->body;
  for (int64_t repeats = 0; frame && result_integer(frame, "level") <= level; frame = frame->next) {
    if (result_flag(frame, "is_folded"))
      stack->folded++;
    else if (repeats < REPEATS_SHOWN || stack->wants_all)
      add_python_frame(body, frame, margin);
    repeats++;
    if (is_same_call(frame, frame->next) && result_integer(frame->next, "level") <= level)
      continue;
    if (repeats > REPEATS_SHOWN && !stack->wants_all && !result_flag(frame, "is_folded"))
      page_add_line(body, "%s... and %" PRId64 " more of the same call", margin,
                    repeats - REPEATS_SHOWN);
    repeats = 0;
  }
  return frame;
}

/* ---- The whole */

static void add_headlines(struct page *page, const struct result *result) {
  struct text *body = &page->body;
  const struct result *exception = result_get(result, "exception");
  if (exception) {
    const char *message = result_text(exception, "message");
    page_add_line(body, "%s %s%s%s", found_exception_verb(exception),
                  result_text(exception, "type"), *message ? ": " : "", message);
  }
  const struct result *innermost = result_first(result, "operators");
  if (innermost)
    page_add_line(body, "In %s", innermost->text);
  for (const struct result *name = innermost ? innermost->next : NULL; name; name = name->next)
    text_format(body, ", inside %s", name->text);
  const struct result *call = result_get(result, "call");
  if (call && innermost && !string_equals(innermost->text, result_text(call, "operator")))
    page_add_line(body, "%s was given", result_text(call, "operator"));
  if (call)
    calls_add_arguments(page, call, "  ", SIZE_MAX);
  if (result_get(result, "waiting_in")) {
    page_add_line(body, "Waiting in ");
    found_add_function(body, result_text(result, "waiting_in"));
  }
}

static void add_frames(struct stack_page *stack, const struct result *result) {
  for (const struct result *frame = result_first(result, "frames"); frame; frame = frame->next) {
    if (result_flag(frame, "is_folded")) {
      stack->folded++;
      continue;
    }
    int64_t level = result_integer(frame, "level");
    if (level > 0)
      stack->python = add_python_frames(stack, stack->python, level, "");
    add_frame(stack->page, frame);
    stack->shows_guesses |= result_flag(frame, "guessed");
    stack->shows_references |= result_first(frame, "tensors") != NULL;
  }
  add_python_frames(stack, stack->python, INT64_MAX, "");
}

static void add_remarks(const struct stack_page *stack, const struct result *result) {
  struct text *ending = &stack->page->ending;
  if (stack->shows_references)
    page_add_line(ending, "%s", result_text(result, "note"));
  else if (!result_first(result, "tensors") && !result_first(result, "python"))
    page_add_line(ending, "This thread refers to no tensors.");
  if (result_flag(result, "python_is_elsewhere"))
    page_add_line(ending, "It runs no Python, but the main thread does.");
  if (stack->folded > 0)
    page_add_line(ending, "%" PRId64 " frame%s of plumbing %s folded: see --all.", stack->folded,
                  found_plural(stack->folded), stack->folded == 1 ? "is" : "are");
  if (stack->shows_guesses)
    page_add_line(ending,
                  "Unwinding gave up, so the frames marked ? are guessed from return addresses.");
  if (result_flag(result, "may_have_more_frames"))
    page_add_line(ending, "Only the innermost %zu frames were read.",
                  result_count(result_get(result, "frames")));
  if (result_flag(result, "has_more_python"))
    page_add_line(ending, "Only the innermost %zu of Python's frames could be read.",
                  result_count(result_get(result, "python")));
}

void form_stack(struct page *page, const struct result *result) {
  struct stack_page stack = {.page = page,
                             .python = result_first(result, "python"),
                             .wants_all = result_flag(result, "wants_all")};
  add_headlines(page, result);
  add_frames(&stack, result);
  const struct result *exception = result_get(result, "exception");
  if (exception && result_first(exception, "traceback")) {
    page_add_line(&page->body, "The exception came from, innermost first:");
    add_python_frames(&stack, result_first(exception, "traceback"), INT64_MAX, "  ");
  }
  add_remarks(&stack, result);
  found_add_gaps(page, result);
}
