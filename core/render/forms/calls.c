#include "render/forms/calls.h"

#include "base/numbers.h"
#include "render/forms/fields.h"
#include "render/forms/found.h"
#include "render/line.h"

#include <inttypes.h>
#include <string.h>

enum { ROOM_FOR_TENSOR = 72, ROOM_FOR_LIST = 240 };

static const char *value_text(struct page *page, const struct result *argument) {
  const struct item *item = result_get(argument, "item")->item;
  size_t room =
      item->kind == ITEM_TENSOR && !item->tensor->reason ? ROOM_FOR_TENSOR : ROOM_FOR_LIST;
  return line_render(page->request, item, page->options, room);
}

void form_call(struct page *page, const struct result *call) {
  struct text *body = &page->body;
  text_format(body, "%s(", result_text(call, "operator"));
  for (const struct result *each = result_first(call, "arguments"); each; each = each->next) {
    if (result_get(each, "name"))
      text_format(body, "%s=", result_text(each, "name"));
    text_format(body, "%s%s", value_text(page, each), each->next ? ", " : "");
  }
  text_add(body, ")");
  if (result_get(call, "result"))
    text_format(body, " = %s", value_text(page, result_get(call, "result")));
}

static const char *name_of(const struct result *argument) {
  return result_get(argument, "name") ? result_text(argument, "name") : "?";
}

static bool has_tensors(const struct result *argument) {
  const struct result *value = result_get(argument, "value");
  if (value && value->kind == RESULT_LIST)
    for (const struct result *item = value->first; item; item = item->next)
      if (item->kind == RESULT_RECORD)
        return true;
  return value && value->kind == RESULT_RECORD;
}

static void add_names_in_list(struct text *text, const struct result *list) {
  enum { NAME_LIMIT = 4 };
  struct text names = text_create(text->arena);
  bool has_any = false;
  size_t count = 0;
  for (const struct result *item = list->first; item && count < NAME_LIMIT; item = item->next) {
    const char *name = item->kind == RESULT_RECORD ? result_text(item, "name") : NULL;
    text_format(&names, "%s%s", count++ > 0 ? ", " : "", name ? name : "?");
    has_any |= name != NULL;
  }
  if (has_any)
    text_format(text, "  [%s%s]", names.data, result_count(list) > count ? ", ..." : "");
}

static void add_tensor_line(struct page *page, const struct result *argument, const char *label,
                            const char *margin, int width) {
  const struct result *value = result_get(argument, "value");
  page_add_line(&page->body, "%s%-*s  %s", margin, width, label, value_text(page, argument));
  if (value && value->kind == RESULT_RECORD)
    found_add_label(&page->body, value);
  else if (value && value->kind == RESULT_LIST)
    add_names_in_list(&page->body, value);
}

/* Each tensor has a line. The other arguments share the last. */
void calls_add_arguments(struct page *page, const struct result *call, const char *margin,
                         size_t limit) {
  const struct result *first = result_first(call, "arguments");
  const struct result *result = result_get(call, "result");
  bool has_returned = string_equals(result_text(call, "stage"), "returned");
  int width = result ? (int)strlen("result") : 0;
  for (const struct result *each = first; each; each = each->next)
    width = MAX(width, has_tensors(each) ? (int)strlen(name_of(each)) : 0);
  struct text others = text_create(page->body.arena);
  size_t shown = 0;
  for (const struct result *each = first; each; each = each->next) {
    if (!has_tensors(each)) {
      text_format(&others, "%s%s=%s", others.length ? ", " : "", name_of(each),
                  value_text(page, each));
    } else if (shown++ < limit) {
      add_tensor_line(page, each, name_of(each), margin, width);
      text_add(&page->body, has_returned && result_flag(each, "written") ? "  (as written)" : "");
    }
  }
  if (shown > limit)
    text_format(&others, "%sand %zu more tensor%s", others.length ? ", " : "", shown - limit,
                found_plural((int64_t)(shown - limit)));
  if (others.length)
    page_add_line(&page->body, "%s%s", margin, others.data);
  if (result)
    add_tensor_line(page, result, "result", margin, width);
}

void calls_add_whereabouts(struct text *text, const struct result *record, const char *margin) {
  const struct result *node = result_get(record, "node");
  const struct result *python = result_get(record, "python");
  if (node)
    page_add_line(text, "%sIn the backward pass of %s", margin, result_text(node, "name"));
  if (node && result_get(node, "place"))
    text_format(text, ", %s", result_text(node, "place"));
  if (!python)
    return;
  page_add_line(text, "%s%s ", margin,
                result_flag(python, "on_main_thread_instead") ? "The main thread is at" : "At");
  found_add_python_place(text, python);
}

static void add_made(struct page *page, const struct result *made) {
  struct text *body = &page->body;
  page_add_line(body, "%s has %s", result_text(made, "output"), result_text(made, "words"));
  if (result_first(made, "first")) {
    text_format(body, "; the first %s is at ",
                string_equals(result_text(made, "sort"), "nan") ? "NaN" : "infinity");
    fields_add_value(body, result_get(made, "first"));
  }
  const struct result *first = result_first(made, "inputs_there");
  for (const struct result *each = first; each; each = each->next) {
    text_format(body, "%s%s is ", each == first ? ", where " : " and ",
                result_text(each, "argument"));
    fields_add_value(body, result_get(each, "value"));
  }
  if (result_flag(made, "inputs_had_inf"))
    page_add_line(&page->ending,
                  "An input had an infinity: \"tensor catch inf\" stops where one is made.");
}

void form_caught(struct page *page, const struct result *result) {
  struct text *body = &page->body;
  const struct result *made = result_get(result, "made");
  text_format(body, "Breakpoint %" PRId64 ": %s", result_integer(result, "breakpoint"),
              result_text(result, "operator"));
  if (made)
    text_format(body, " made %s%s",
                string_equals(result_text(made, "sort"), "nan") ? "a NaN" : "an infinity",
                result_flag(made, "inputs_checked") ? " from inputs that had none"
                                                    : ", or passed one on from an input that "
                                                      "cannot be read");
  calls_add_arguments(page, result, "  ", SIZE_MAX);
  if (made)
    add_made(page, made);
  calls_add_whereabouts(body, result, "");
}
