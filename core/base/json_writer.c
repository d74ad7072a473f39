#include "base/json_writer.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
  REPLACEMENT_CHARACTER = 0xfffd,
  FIRST_SUPPLEMENTARY = 0x10000,
  HIGH_SURROGATE = 0xd800,
  LOW_SURROGATE = 0xdc00,
  SURROGATE_BITS = 10,
};

static void begin_value(struct json_writer *writer) {
  if (writer->follows_value)
    text_add(writer->text, ",");
  writer->follows_value = true;
}

static void open_bracket(struct json_writer *writer, const char *bracket) {
  begin_value(writer);
  text_add(writer->text, bracket);
  writer->follows_value = false;
}

static void close_bracket(struct json_writer *writer, const char *bracket) {
  text_add(writer->text, bracket);
  writer->follows_value = true;
}

void json_open_object(struct json_writer *writer) {
  open_bracket(writer, "{");
}

void json_close_object(struct json_writer *writer) {
  close_bracket(writer, "}");
}

void json_open_array(struct json_writer *writer) {
  open_bracket(writer, "[");
}

void json_close_array(struct json_writer *writer) {
  close_bracket(writer, "]");
}

void json_write_key(struct json_writer *writer, const char *key) {
  json_write_string(writer, key);
  text_add(writer->text, ":");
  writer->follows_value = false;
}

static bool needs_no_escape(char byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

static void add_escaped(struct text *text, unsigned character) {
  if (character == '"' || character == '\\') {
    text_format(text, "\\%c", character);
  } else if (character == '\n') {
    text_add(text, "\\n");
  } else if (character < FIRST_SUPPLEMENTARY) {
    text_format(text, "\\u%04x", character);
  } else {
    unsigned beyond = character - FIRST_SUPPLEMENTARY;
    text_format(text, "\\u%04x\\u%04x", HIGH_SURROGATE + (beyond >> SURROGATE_BITS),
                LOW_SURROGATE + beyond % (1U << SURROGATE_BITS));
  }
}

void json_write_string(struct json_writer *writer, const char *string) {
  if (!string) {
    json_write_verbatim(writer, "null");
    return;
  }
  begin_value(writer);
  text_add(writer->text, "\"");
  const char *end = string + strlen(string);
  while (string < end) {
    size_t length = 0;
    while (needs_no_escape(string[length]))
      length++;
    if (length > 0) {
      text_add_span(writer->text, string, length);
    } else {
      uint32_t character;
      length = utf8_decode(string, (size_t)(end - string), &character);
      if (length == 0) {
        character = REPLACEMENT_CHARACTER;
        length = 1;
      }
      add_escaped(writer->text, character);
    }
    string += length;
  }
  text_add(writer->text, "\"");
}

void json_write_integer(struct json_writer *writer, int64_t integer) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRId64, integer);
  json_write_verbatim(writer, digits);
}

void json_write_verbatim(struct json_writer *writer, const char *value) {
  begin_value(writer);
  text_add(writer->text, value);
}
