#include "command/test.h"

#include "base/numbers.h"
#include "base/text.h"
#include "command/expression.h"
#include "command/literal.h"
#include "command/syntax.h"

#include <math.h>
#include <string.h>

/* In the order of enum test_kind, which puts `<=` before `<`. */
static const char *const SPELLINGS[] = {
    "nan", "inf", "nonfinite", "==", "!=", "<=", ">=", "<", ">"};

static int comparison_at(const char *text) {
  for (int kind = TEST_EQUAL; kind < (int)COUNT_OF(SPELLINGS); kind++)
    if (string_starts_with(text, SPELLINGS[kind]))
      return kind;
  return -1;
}

static int word_at(const char *text) {
  for (int kind = TEST_NAN; kind < TEST_EQUAL; kind++)
    if (strcasecmp(text, SPELLINGS[kind]) == 0)
      return kind;
  return -1;
}

const char *test_locate(const char *text) {
  const char *found = NULL;
  for (const char *at = text; *at; at = syntax_skip(at)) {
    bool starts_word = at == text || syntax_is_space(at[-1]);
    if (comparison_at(at) >= 0 ? at == text || at[-1] != '-'
                               : !found && starts_word && word_at(at) >= 0)
      found = at;
  }
  return found;
}

bool test_parse(struct target *target, const char *text, struct test *test) {
  int word = word_at(text), comparison = comparison_at(text);
  *test = (struct test){.kind = (enum test_kind)MAX(word, comparison)};
  if (word >= 0 || comparison < 0)
    return word >= 0 ||
           target_refuse(
               target,
               "\"%s\" is not a test: use nan, inf, nonfinite, or a comparison such as >= 1000",
               text);
  const char *bound = text + strlen(SPELLINGS[comparison]);
  struct typed_number number;
  struct operand operand = {0};
  if (!literal_parse(bound, &number) && !(expression_resolve(target, bound, &operand) &&
                                          operand_as_number(target, &operand, &number)))
    return target_refuse(target, "%s is not a number", operand.text);
  if (number.kind == NUMBER_COMPLEX)
    return target_refuse(target, "a bound must be real: complex values are compared by magnitude");
  test->bound = number_real(number.kind, number.number);
  return !isnan(test->bound) ||
         target_refuse(target, "nothing compares with a NaN: the test is plain \"nan\"");
}
