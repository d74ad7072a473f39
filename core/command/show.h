/* Printing an item as the options say: for `tensor print`, traces and the debugger's own print. */
#pragma once

#include "command/command.h"

#define STYLE_OPTIONS                                                                              \
  (OPTION(STYLE) | OPTION(MAX_ELEM) | OPTION(MAX_LEN) | OPTION(MESSAGE) | PADDLE_OPTIONS)
#define PADDLE_OPTIONS                                                                             \
  (OPTION(SUMMARIZE) | OPTION(NO_NAME) | OPTION(NO_DTYPE) | OPTION(NO_SHAPE) | OPTION(NO_LOD) |    \
   OPTION(NO_LAYOUT))

/* The one that was named, or else the one whose own options were given. */
enum style show_style(const struct request *request);

/* `name` is the expression, for styles that print it. */
void show_item(struct request *request, const struct item *item, const char *name,
               bool with_header);

/* An extreme or a mean, to six digits; integers in full. */
const char *show_figure(struct arena *arena, enum number_kind kind, union number number);
