/* The elements that pass a test. */
#pragma once

#include "analysis/pieces.h"

struct test {
  enum test_kind {
    TEST_NAN,
    TEST_INF,
    TEST_NONFINITE,
    TEST_EQUAL,
    TEST_UNEQUAL,
    TEST_AT_MOST,
    TEST_AT_LEAST,
    TEST_BELOW,
    TEST_ABOVE
  } kind;
  long double bound;
};

struct match {
  struct location location;
  union number value;
};

struct findings {
  int64_t count;
  struct match *matches; /* the first ones, in index order */
  int64_t shown;
  enum number_kind kind;
};

/* A complex value is compared by its magnitude. */
bool find_run(struct target *target, const struct tensor *tensor, struct test test, int64_t limit,
              int threads, struct findings *findings);
