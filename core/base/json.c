#include "base/json.h"

json_object *json_string(const char *string) {
  return string ? json_object_new_string(string) : NULL;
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
