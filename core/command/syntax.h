/* Finding things in a command line without looking inside its brackets and quotes. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* Past the character at `at`; or if that opens a bracket or a quote, past the one that closes it.
 * One that nothing closes counts as any other character. */
const char *syntax_skip(const char *at);

/* The first of `characters` outside brackets and quotes, or null. */
const char *syntax_find(const char *text, const char *characters);

/* Whether every bracket and quote is closed by its own kind. */
bool syntax_is_balanced(const char *text);

bool syntax_is_space(char character);
bool syntax_is_digit(char character);

/* The length of the name at `text`, such as `x`, `$1` or `ns::x`. */
size_t syntax_name_length(const char *text);

/* Trimmed pieces of a line. */
struct words {
  const char **items;
  int count;
};

struct words syntax_split(struct arena *arena, const char *text, char separator);

/* At commas, as Python does: nothing gives no words, and a comma may follow the last. */
struct words syntax_split_list(struct arena *arena, const char *text);

/* These return one word without its quotes, and give what remains, trimmed. */
const char *syntax_take_first_word(struct arena *arena, const char *text, const char **rest);
const char *syntax_take_last_word(struct arena *arena, const char *text, const char **rest);

const char *syntax_unquote(struct arena *arena, const char *text);

/* A file's name, without quotes and with `~/` expanded. */
const char *syntax_path(struct arena *arena, const char *text);
