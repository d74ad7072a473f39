/* A test that each element of a tensor passes or fails, as `tensor find` takes it. */
#pragma once

enum test_kind {
  TEST_NAN,
  TEST_INF,
  TEST_NONFINITE,
  TEST_EQUAL,
  TEST_UNEQUAL,
  TEST_AT_MOST,
  TEST_AT_LEAST,
  TEST_BELOW,
  TEST_ABOVE,
};

struct element_test {
  enum test_kind kind;
  long double bound; /* of a comparison; never a NaN */
};
