#include "base/json_writer.h"
#include "base/numbers.h"
#include "fake.h"

START_TEST(commas_come_between_values_at_every_depth) {
  struct text text = text_create(request->arena);
  struct json_writer writer = {.text = &text};
  json_open_object(&writer);
  json_write_key(&writer, "rows");
  json_open_array(&writer);
  json_open_array(&writer);
  json_close_array(&writer);
  json_open_object(&writer);
  json_close_object(&writer);
  json_write_integer(&writer, INT64_MIN);
  json_write_string(&writer, NULL);
  json_close_array(&writer);
  json_write_key(&writer, "a\"b");
  json_write_verbatim(&writer, "true");
  json_close_object(&writer);
  ck_assert_str_eq(text.data, "{\"rows\":[[],{},-9223372036854775808,null],\"a\\\"b\":true}");
}
END_TEST

static const char *const ESCAPED[][2] = {
    {"", ""},
    {"a/b \"c\" \\", "a/b \\\"c\\\" \\\\"},
    {"\n\t\033\x7f", "\\n\\u0009\\u001b\\u007f"},
    {"\xc3\xa9\xe2\x82\xac", "\\u00e9\\u20ac"},
    {"\xf0\x9f\x98\x80", "\\ud83d\\ude00"},
    {"\xffx", "\\ufffdx"},
    {"\xe2\x82", "\\ufffd\\ufffd"},                       /* cut short */
    {"\xed\xa0\x80", "\\ufffd\\ufffd\\ufffd"},            /* half of a surrogate pair */
    {"\xf4\x90\x80\x80", "\\ufffd\\ufffd\\ufffd\\ufffd"}, /* beyond Unicode */
};

START_TEST(any_bytes_become_an_ascii_string) {
  struct text text = text_create(request->arena);
  json_write_string(&(struct json_writer){.text = &text}, ESCAPED[_i][0]);
  ck_assert_str_eq(text.data, arena_format(request->arena, "\"%s\"", ESCAPED[_i][1]));
}
END_TEST

void add_json_tests(TCase *tests) {
  tcase_add_test(tests, commas_come_between_values_at_every_depth);
  tcase_add_loop_test(tests, any_bytes_become_an_ascii_string, 0, COUNT_OF(ESCAPED));
}
