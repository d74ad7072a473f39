#include "base/numbers.h"
#include "base/text.h"
#include "fake.h"
#include "tensor/item.h"

#include <math.h>
#include <string.h>

static const struct {
  const char *dtype;
  uint64_t bits;
  const char *text;
} DECODED[] = {
    {"float16", 0x3e00, "1.5"},
    {"float16", 0x0001, "5.960464477539063e-08"},
    {"float16", 0xfc00, "-inf"},
    {"float16", 0x8000, "-0.0"},
    {"bfloat16", 0x7f7f, "3.3895313892515355e+38"},
    {"bfloat16", 0xffc1, "nan"},
    {"float8_e4m3fn", 0x7e, "448.0"},
    {"float8_e4m3fn", 0xff, "nan"},
    {"float8_e5m2", 0x7c, "inf"},
    {"float8_e4m3fnuz", 0x80, "nan"},
    {"float8_e4m3fnuz", 0x7f, "240.0"},
    {"float8_e5m2fnuz", 0x7f, "57344.0"},
    {"float8_e8m0fnu", 0, "5.877471754111438e-39"},
    {"float8_e5m3fnu", 0xfe, "114688.0"},
    {"int8", 0x80, "-128"},
    {"uint64", UINT64_MAX, "18446744073709551615"},
    {"bool", 2, "True"},
    {"complex32", 0xc0003c00, "(1-2j)"},
    {"complex32", 0x3c000000, "1j"},
    {"bits8", 7, "0x07"},
};

START_TEST(bytes_decode_to_their_value) {
  const struct dtype *dtype = dtype_named(DECODED[_i].dtype);
  union number number = dtype_decode(dtype, &DECODED[_i].bits);
  ck_assert_str_eq(number_text(request->arena, dtype->kind, number), DECODED[_i].text);
}
END_TEST

static const struct {
  double value;
  const char *text;
} DOUBLES[] = {
    {0.1, "0.1"},     {100, "100.0"},      {1e15, "1000000000000000.0"},       {1e16, "1e+16"},
    {1e-4, "0.0001"}, {1.5e-5, "1.5e-05"}, {0.1 + 0.2, "0.30000000000000004"}, {5e-324, "5e-324"}};

START_TEST(doubles_are_written_as_python_does) {
  struct text text = text_create(request->arena);
  text_add_double(&text, DOUBLES[_i].value);
  ck_assert_str_eq(text.data, DOUBLES[_i].text);
}
END_TEST

START_TEST(negating_the_least_integer_wraps) {
  ck_assert_int_eq(dtype_negate(dtype_named("int8"), (union number){.integer = -128}).integer,
                   -128);
  ck_assert_int_eq(dtype_negate(dtype_named("uint8"), (union number){.integer = 1}).integer, 255);
}
END_TEST

START_TEST(control_characters_stay_text) {
  ck_assert_str_eq(string_printable(request->arena, "a\033[2J\n\xc2\x9b\xc3\xa9"),
                   "a\\x1b[2J\\x0a\\xc2\\x9b\xc3\xa9");
}
END_TEST

void add_number_tests(TCase *tests) {
  tcase_add_loop_test(tests, bytes_decode_to_their_value, 0, COUNT_OF(DECODED));
  tcase_add_loop_test(tests, doubles_are_written_as_python_does, 0, COUNT_OF(DOUBLES));
  tcase_add_test(tests, negating_the_least_integer_wraps);
  tcase_add_test(tests, control_characters_stay_text);
}
