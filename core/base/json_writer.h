/* Writes strict JSON as it goes, so that a list of a million rows needs no tree of them. The output
 * is ASCII, which no terminal's character set can damage.
 *
 * The writer supplies the commas. The caller must close what it opens, and give a key before each
 * value in an object. */
#pragma once

#include "base/text.h"

struct json_writer {
  struct text *text;  /* what is written is added to this */
  bool follows_value; /* the next key or item needs a comma; start with false */
};

void json_open_object(struct json_writer *writer);
void json_close_object(struct json_writer *writer);
void json_open_array(struct json_writer *writer);
void json_close_array(struct json_writer *writer);
void json_write_key(struct json_writer *writer, const char *key);

/* `string` is UTF-8, in which a stray byte becomes U+FFFD. A null one is written as null. */
void json_write_string(struct json_writer *writer, const char *string);
void json_write_integer(struct json_writer *writer, int64_t integer);

/* Writes text that is a JSON value already, such as `true`, a number or a whole document. */
void json_write_verbatim(struct json_writer *writer, const char *value);
