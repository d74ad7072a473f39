/* Finding things in a command line without looking inside its brackets and quotes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Past the character at `at`; or if that opens a bracket or a quote, past the one that closes it.
 * The end of the string if none does. */
const char *syntax_skip(const char *at);

/* The first of `characters` outside brackets and quotes, or null. */
const char *syntax_find(const char *text, const char *characters);

/* The start of the last thing that syntax_skip would step over; `text` if it is empty. */
const char *syntax_last_piece(const char *text);

/* Whether every bracket and quote is closed by its own kind. */
bool syntax_is_balanced(const char *text);

bool syntax_is_space(char character);
bool syntax_is_digit(char character);

/* The length of the name at `text`, such as `x`, `$1` or `ns::x`. */
size_t syntax_name_length(const char *text);
