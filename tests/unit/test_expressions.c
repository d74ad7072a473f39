/* What needs no debugger. Variables and their types are in tests/debugger/test_expressions.py. */
#include "base/numbers.h"
#include "fake.h"

#include <string.h>

static const char *calculate(const char *text) {
  struct operand result;
  fake.tensor = RAMP(2, 3);
  ck_assert_msg(fake_evaluate(text, &result), "%s: %s", text, request->error.message);
  ck_assert_msg(result.kind == OPERAND_NUMBER, "%s is no number", text);
  struct typed_number typed = scalar_to_typed(result.number);
  return number_text(request->arena, typed.kind, typed.number);
}

static const char *const RESULTS[][2] = {
    {"- (4)", "-4"},
    {"2 * -3", "-6"},
    {"-7 / 2", "-3"},
    {"-7 // 2", "-4"},
    {"-7 % 4", "-3"},
    {"0x10 + 010", "24"},
    {"'a' + 1", "98"},
    {"3u - -1", "4"},
    {"0u - 1", "4294967295"},
    {"0ul - 1", "18446744073709551615"},
    {"-1 < 1u", "0"},
    {"-1l < 1u", "1"},
    {"-8 >> 1", "-4"},
    {"65536 * 65536", "4294967296"},
    {"7 / 2.0", "3.5"},
    {"0.1f + 0.0", "0.10000000149011612"},
    {"1 / -0.0", "-inf"},
    {"nan == nan", "0"},
    {"(1+2j) * 2j", "(-4+2j)"},
    {"(unsigned char)300 + 0", "44"},
    {"(int)-2.9 + 0", "-2"},
    {"sizeof(short) * 3", "6"},
    {"0 && 1 / 0", "0"},
    {"1 || 1 / 0", "1"},
    {"1 ? 2 : 1 / 0", "2"},
    {"t.size(-1) * t.dim()", "6"},
    {"t[1, 2] + t[0][1]", "6.0"},
    {"t[t[0, 1].item() > 0, -1] * 2", "10.0"},
    {"1.e1 + 1.f + 0x1.ap1 + 2.", "16.25"},
};

START_TEST(arithmetic_is_that_of_c) {
  ck_assert_str_eq(calculate(RESULTS[_i][0]), RESULTS[_i][1]);
}
END_TEST

/* The compiler is the reference. In each, any other grouping gives another result. */
#pragma GCC diagnostic ignored "-Wparentheses"
#define AS_COMPILED(expression)                                                                    \
  { #expression, expression }
static const struct {
  const char *text;
  int value;
} GROUPED[] = {
    AS_COMPILED(1 + 2 * 3),
    AS_COMPILED((1 + 2) * 3),
    AS_COMPILED(8 - 2 - 1),
    AS_COMPILED(64 / 4 / 2),
    AS_COMPILED(7 * 5 % 4),
    AS_COMPILED(~1 * 3),
    AS_COMPILED(!0 + 1),
    AS_COMPILED(1 << 2 + 1),
    AS_COMPILED(64 >> 2 >> 1),
    AS_COMPILED(3 < 1 << 2),
    AS_COMPILED(0 == 2 > 3),
    AS_COMPILED(1 & 2 == 2),
    AS_COMPILED(6 ^ 3 & 1),
    AS_COMPILED(1 | 3 ^ 1),
    AS_COMPILED(0 && 0 | 1),
    AS_COMPILED(1 || 1 && 0),
    AS_COMPILED(1 || 0 ? 5 : 6),
    AS_COMPILED(1   ? 2
                : 0 ? 3
                    : 4),
    AS_COMPILED((unsigned char)255 + 1),
    AS_COMPILED((long)-1 * 2),
};

START_TEST(operators_bind_as_the_compiler_has_them) {
  const char *expected = arena_format(request->arena, "%d", GROUPED[_i].value);
  const char *result = calculate(GROUPED[_i].text);
  ck_assert_msg(strcmp(result, expected) == 0, "%s gives %s", GROUPED[_i].text, result);
}
END_TEST

static const char *const REFUSED[][2] = {
    {"08", "a leading 0 means octal"},
    {"12abc", "is not a number"},
    {"99999999999999999999 & 1", "needs integers"},
    {"9223372036854775807 + 1", "overflows"},
    {"(-9223372036854775807 - 1) / -1", "overflows"},
    {"3l << 62", "overflows"},
    {"1 << 64", "shifts by a count"},
    {"1 >> -1", "shifts by a count"},
    {"2 + 1 % 0", "1 % 0 divides by zero"},
    {"1.5 & 1", "needs integers"},
    {"~1.5", "needs an integer"},
    {"", "missing"},
    {"1 +", "missing"},
    {"1 2", "cannot understand \"2\""},
    {"(1]", "do not match"},
    {"1 ? 2", "has no :"},
    {"t[]", "no index"},
    {"t[2]", "out of bounds"},
    {"t[t[0, 1] > 0]", "would be a mask"},
    {"t[0, 0, 0]", "too many indices"},
    {"t = 1", "would change the program"},
    {"t++", "would change the program"},
    {"--t", "would change the program"},
    {"t[t <<= 1]", "would change the program"},
    {"f(1)", "would run code"},
    {"dynamic_cast<int *>(0)", "would run code"},
    {"nobody + 1", "nothing here is called nobody"},
};

START_TEST(a_refusal_names_its_cause) {
  struct operand result;
  fake.tensor = RAMP(2, 3);
  ck_assert_msg(!fake_evaluate(REFUSED[_i][0], &result), "%s is accepted", REFUSED[_i][0]);
  ck_assert_int_eq(request->error.kind, ERROR_REFUSED);
  assert_contains(request->error.message, REFUSED[_i][1]);
}
END_TEST

void add_expression_tests(TCase *tests) {
  tcase_add_loop_test(tests, arithmetic_is_that_of_c, 0, COUNT_OF(RESULTS));
  tcase_add_loop_test(tests, operators_bind_as_the_compiler_has_them, 0, COUNT_OF(GROUPED));
  tcase_add_loop_test(tests, a_refusal_names_its_cause, 0, COUNT_OF(REFUSED));
}
