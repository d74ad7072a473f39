#include "base/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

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

void text_add_json(struct text *text, json_object *value) {
  text_add(text, json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
}
