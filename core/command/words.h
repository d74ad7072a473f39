/* Cutting a command line into words, without looking inside its brackets and quotes. Expressions
 * are left whole, for expr/ to parse. Every string that is returned is in the given arena, or is a
 * part of the text. */
#pragma once

#include "base/arena.h"

/* Returns the place after the character at `at`; or if that opens a bracket or a quote, after the
 * one that closes it. One that nothing closes counts as any other character. */
const char *words_skip(const char *at);

/* Returns the first of `characters` outside brackets and quotes, or null. */
const char *words_find(const char *text, const char *characters);

/* Each returns one word without its quotes. `rest` receives what remains, trimmed. */
const char *words_take_first(struct arena *arena, const char *text, const char **rest);
const char *words_take_last(struct arena *arena, const char *text, const char **rest);

/* Returns what is between the quotes if all of `text` is one quotation, and otherwise `text`. */
const char *words_unquote(struct arena *arena, const char *text);

/* Returns a file's name without quotes, and with `~/` expanded. */
const char *words_path(struct arena *arena, const char *text);
