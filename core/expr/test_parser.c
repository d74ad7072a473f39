#include "expr/test_parser.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

static const char *const SPELLINGS[] = {
    [TEST_NAN] = "nan",     [TEST_INF] = "inf",    [TEST_NONFINITE] = "nonfinite",
    [TEST_EQUAL] = "==",    [TEST_UNEQUAL] = "!=", [TEST_AT_MOST] = "<=",
    [TEST_AT_LEAST] = ">=", [TEST_BELOW] = "<",    [TEST_ABOVE] = ">",
};

static bool has_bound(enum test_kind kind) {
  return kind >= TEST_EQUAL;
}

/* `rest` receives what follows the test's word or sign. */
static bool read_kind(struct request *request, const char *text, enum test_kind *kind,
                      const char **rest) {
  struct token first = token_at(text, text);
  bool is_alone = token_at(text, first.end).kind == TOKEN_END;
  for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
    *kind = (enum test_kind)i;
    *rest = first.end;
    if (strlen(SPELLINGS[i]) == token_length(first) &&
        strncasecmp(SPELLINGS[i], first.start, token_length(first)) == 0 &&
        (has_bound(*kind) || is_alone))
      return true;
  }
  return request_refuse(
      request, "\"%s\" is not a test: use nan, inf, nonfinite, or a comparison such as >= 1000",
      text);
}

bool test_check_start(struct request *request, const char *text) {
  enum test_kind kind;
  const char *rest;
  return read_kind(request, text, &kind, &rest);
}

static bool read_bound(const struct scope *scope, const char *text, long double *bound) {
  struct request *request = scope_request(scope);
  struct grammar grammar = evaluate_grammar(scope);
  struct token rest;
  const struct node *node = parse_comparand(&grammar, text, &rest);
  if (!node)
    return false;
  /* In C, `> a & b` would compare first, which is seldom what is meant. */
  if (rest.kind != TOKEN_END)
    return request_refuse(request,
                          "a test is one comparison, and \"%s\" follows its bound: if that is a "
                          "part of the bound, put the whole in parentheses",
                          rest.start);
  struct operand operand;
  struct scalar number;
  if (!evaluate(scope, node, &operand) || !operand_to_number(scope, &operand, &number))
    return false;
  if (number.type == SCALAR_COMPLEX)
    return request_refuse(request,
                          "a bound must be real: complex values are compared by magnitude");
  *bound = number_real(scalar_to_typed(number).kind, number.value);
  if (isnan(*bound))
    return request_refuse(request, "nothing compares with a NaN: the test is plain \"nan\"");
  return true;
}

bool test_parse(const struct scope *scope, const char *text, struct element_test *test) {
  const char *bound;
  *test = (struct element_test){0};
  if (!read_kind(scope_request(scope), text, &test->kind, &bound))
    return false;
  return !has_bound(test->kind) || read_bound(scope, bound, &test->bound);
}
