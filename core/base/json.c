#include "base/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <uchar.h>

json_object *json_string(const char *string) {
  return string ? json_object_new_string(string) : NULL;
}

json_object *json_address(uint64_t address) {
  char digits[24];
  snprintf(digits, sizeof digits, "0x%" PRIx64, address);
  return json_object_new_string(digits);
}

json_object *json_real(struct arena *arena, double value) {
  struct text digits = text_create(arena);
  text_add_double(&digits, value);
  return isfinite(value) ? json_object_new_double_s(value, digits.data) : json_string(digits.data);
}

json_object *json_integers(const int64_t *values, int count) {
  json_object *array = json_object_new_array();
  for (int i = 0; i < count; i++)
    json_object_array_add(array, json_object_new_int64(values[i]));
  return array;
}

/* In ASCII, which no terminal's character set can damage. */
void text_add_json(struct text *text, json_object *value) {
  const char *at = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE),
             *end = at + strlen(at);
  mbstate_t state = {0};
  while (at < end) {
    char16_t unit;
    size_t size = mbrtoc16(&unit, at, (size_t)(end - at), &state);
    bool is_invalid = size == (size_t)-1 || size == (size_t)-2, is_second_half = size == (size_t)-3;
    if (is_invalid || unit > '~')
      text_format(text, "\\u%04x", is_invalid ? 0xfffd : unit);
    else
      text_add_span(text, at, 1);
    state = is_invalid ? (mbstate_t){0} : state;
    at += is_invalid ? 1 : is_second_half ? 0 : size;
  }
}
