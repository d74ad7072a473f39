/* Python's strings and bytes. */
#pragma once

#include "base/text.h"
#include "python/python.h"

enum { PYTHON_TEXT_LIMIT = 4096 };

/* Returns a string in UTF-8, for comparing. It lasts for the request, and is not yet printable.
 * Null for another kind of object, and for a string that has more than PYTHON_TEXT_LIMIT
 * characters, a null character or half of a surrogate pair. */
const char *python_text(struct python *python, uint64_t object);

/* Whether the object is a string equal to `text`. Most that are not are told so unread. */
bool python_text_equals(struct python *python, uint64_t object, const char *text);

/* Adds a string or bytes between quotes, as repr() does. After `limit` characters it ends with
 * `...` in place of the closing quote. Returns false for another kind of object. */
bool python_add_quoted(struct python *python, uint64_t object, size_t limit, struct text *text);

/* Returns a string or bytes with no quotes, in which only what is not printable is escaped. It is
 * in the request's arena. For another kind of object it is `?`. */
const char *python_printable(struct python *python, uint64_t object);

/* Returns a copy of a bytes object in the request's arena, and stores its size. Null for another
 * kind of object, or if it has more than `limit` bytes. */
const unsigned char *python_bytes(struct python *python, uint64_t object, size_t limit,
                                  size_t *size);

/* Whether `text` could follow a dot in an expression: it has only printable letters, digits and
 * underscores. It may be null. */
bool python_is_word(const char *text);
