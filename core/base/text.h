/* A string that grows in an arena, and small helpers for strings. Nothing here fails, except by
 * running out of memory as an arena does. Every string that is returned is in the given arena. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct text {
  struct arena *arena;
  char *data;    /* always terminated; it may move when the text grows */
  size_t length; /* without the terminator */
  size_t capacity;
};

/* Returns an empty text that grows in `arena`. */
struct text text_create(struct arena *arena);

/* Adds a terminated string. */
void text_add(struct text *text, const char *string);

/* Adds the `length` bytes at `start`, which may include zeros. */
void text_add_span(struct text *text, const char *start, size_t length);

/* Adds what printf would write. No argument may point into the text itself. */
void text_format(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds what can be read from a descriptor, until its end or an error. It is left open. */
void text_add_file(struct text *text, int file);

/* Adds `count` copies of a character. */
void text_repeat(struct text *text, char character, size_t count);

/* Shortens the text to `length` bytes, or to fewer if that would split a UTF-8 character. A text
 * that is no longer than that is left alone. */
void text_cut(struct text *text, size_t length);

/* Adds `string` with `indent` spaces before each line; before empty lines only if asked. */
void text_add_indented(struct text *text, const char *string, size_t indent, bool empty_lines_too);

/* Adds bytes that came from outside, and so could control a terminal. Each one that is not part of
 * a printable character is spelled as `\xNN`. */
void text_add_printable(struct text *text, const char *start, size_t length);

/* Returns a copy of `string`, escaped as text_add_printable does. */
char *string_printable(struct arena *arena, const char *string);

/* Adds `word` so that a POSIX shell reads it back as one word, with quotes only if it needs them.
 */
void text_add_for_shell(struct text *text, const char *word);

/* Adds integers as Python writes a tuple of them: `()`, `(3,)`, `(3, 1)`. */
void text_add_tuple(struct text *text, const int64_t *values, int count);

/* Adds the shortest digits that read back as `value`, laid out as Python's `repr` does. */
void text_add_double(struct text *text, double value);

/* Returns how many digits `%.*Lg` needs to tell `value` from what is `gap` away from it. That is
 * never fewer than the 6 of `%g`. */
int digits_to_resolve(long double value, long double gap);

/* Returns whether `string` starts with exactly `prefix`. */
bool string_starts_with(const char *string, const char *prefix);

/* The same for any of a list that ends with null, and may itself be null. */
bool string_starts_with_any(const char *string, const char *const *prefixes);

/* Returns whether the `length` bytes at `word` are one of `words`, which have a space between them.
 */
bool string_has_word(const char *words, const char *word, size_t length);

/* Returns whether `string` ends with exactly `suffix`. */
bool string_ends_with(const char *string, const char *suffix);

/* The same, ignoring case, as suits a file's ending such as `.npy`. */
bool string_has_ending(const char *string, const char *ending);

/* Returns whether two strings are the same. Null equals nothing, not even null. */
bool string_equals(const char *left, const char *right);

/* Returns a copy in which the no-break spaces of web pages and word processors are plain ones, and
 * zero-width spaces are gone. */
char *string_with_plain_spaces(struct arena *arena, const char *string);

/* Returns a copy with `new` in place of each `old`, which must not be empty. */
char *string_replace_all(struct arena *arena, const char *string, const char *old, const char *new);

/* Returns a copy in lower case. */
char *string_lower(struct arena *arena, const char *string);

/* Returns a copy of the `length` bytes at `start`, without white space at either end. */
char *string_trim(struct arena *arena, const char *start, size_t length);

/* Returns `hash` with `length` more bytes mixed in, by FNV-1a. Start from STRING_HASH_SEED. */
uint64_t string_hash(uint64_t hash, const void *bytes, size_t length);
#define STRING_HASH_SEED UINT64_C(0xcbf29ce484222325)
