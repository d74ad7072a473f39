/* A string that grows in an arena, and small helpers for strings. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct text {
  struct arena *arena;
  char *data; /* always terminated */
  size_t length, capacity;
};

struct text text_create(struct arena *arena);
void text_add(struct text *text, const char *string);
void text_add_span(struct text *text, const char *start, size_t length);
void text_format(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* What can be read from a descriptor, to its end. */
void text_add_file(struct text *text, int file);
void text_repeat(struct text *text, char character, size_t count);
void text_cut(struct text *text, size_t length);

/* Adds `string` with `indent` spaces before each line; before empty lines only if asked. */
void text_add_indented(struct text *text, const char *string, size_t indent, bool empty_lines_too);

/* Adds bytes that came from outside, with all but printable characters spelled as `\xNN`. */
void text_add_printable(struct text *text, const char *start, size_t length);
char *string_printable(struct arena *arena, const char *string);

/* As Python writes a tuple of integers: `()`, `(3,)`, `(3, 1)`. */
void text_add_tuple(struct text *text, const int64_t *values, int count);

/* The shortest digits that read back as `value`, laid out as Python's `repr` does. */
void text_add_double(struct text *text, double value);

bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix); /* in either case */
bool string_equals(const char *left, const char *right);
char *string_lower(struct arena *arena, const char *string);
char *string_trim(struct arena *arena, const char *start, size_t length);

/* FNV-1a. Start from STRING_HASH_SEED. */
uint64_t string_hash(uint64_t hash, const void *bytes, size_t length);
#define STRING_HASH_SEED UINT64_C(0xcbf29ce484222325)
