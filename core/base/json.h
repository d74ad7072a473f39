/* Reading and editing stored JSON documents, which json-c does. Answers are not built this way:
 * they go through base/json_writer.h. */
#pragma once

#include "base/text.h"

#include <json-c/json.h>

static inline void json_release(json_object **object) {
  json_object_put(*object);
}

/* Marks a json_object pointer that is released when it goes out of scope. */
#define AUTO_JSON __attribute__((cleanup(json_release)))

/* Each returns a new object for the caller to release. A null string gives JSON's null. */
json_object *json_string(const char *string);
json_object *json_integers(const int64_t *values, int count);

/* Adds `value` on one line. */
void text_add_json(struct text *text, json_object *value);
