/* json-c, with what makes its output strict JSON. */
#pragma once

#include "base/text.h"

#include <json-c/json.h>

static inline void json_release(json_object **object) {
  json_object_put(*object);
}

#define AUTO_JSON __attribute__((cleanup(json_release)))

/* A string, or null for null. */
json_object *json_string(const char *string);
/* `"0x…"`. */
json_object *json_address(uint64_t address);
/* A number, or `"nan"`, `"inf"` or `"-inf"`. */
json_object *json_real(struct arena *arena, double value);
json_object *json_integers(const int64_t *values, int count);
void text_add_json(struct text *text, json_object *value);
