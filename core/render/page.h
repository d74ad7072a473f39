/* A result as text. Each kind of result has a form in render/forms/, which lays it out on a page.
 */
#pragma once

#include "base/text.h"
#include "render/options.h"
#include "result/result.h"

struct page {
  struct request *request;
  const struct print_options *options;
  struct text body;   /* is cut at `max_output` */
  struct text ending; /* what must be seen even so, such as totals and warnings */
  int notes_added;    /* of the request's */
  bool must_be_whole; /* the body is for a program to read, so it is neither cut nor annotated */
};

/* Writes a result on the page, with no final newline. One that shows a tensor's values reads them
 * now, and may leave an error as the request's. */
typedef void text_form(struct page *page, const struct result *result);

/* Returns the text: the body, cut to its limit; the ending; and a line for each of the request's
 * notes. It lasts as long as the request's arena. */
const char *page_render(struct request *request, text_form *form, const struct result *result,
                        const struct print_options *options);

/* Adds the request's notes to the ending now, for a form that must end with something else. */
void page_add_notes(struct page *page);

/* Adds what printf would write, on a new line unless `text` is empty. */
#define page_add_line(text, ...)                                                                   \
  (text_add(text, (text)->length ? "\n" : ""), text_format(text, __VA_ARGS__))
