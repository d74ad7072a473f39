#include "analysis/find.h"
#include "analysis/stats.h"
#include "base/numbers.h"
#include "fake.h"
#include "tensor/encode.h"

#include <math.h>

static const char *const DTYPES[] = {"float32", "float64", "float16",       "bfloat16",
                                     "int8",    "uint8",   "int16",         "int32",
                                     "int64",   "bool",    "float8_e4m3fn", "complex64"};

/* In this process's own memory, which is read as a local process's is, on several threads. */
static struct tensor *random_tensor(const char *name, int64_t count, bool spoiled) {
  const struct dtype *dtype = dtype_named(name);
  char *bytes = arena_alloc(request->arena, (size_t)count, (size_t)dtype->size);
  for (int64_t i = 0; i < count; i++) {
    double value = (double)(random_below(25400) - 12700) / 100;
    if (spoiled && !number_is_integer(dtype->kind) && random_below(20000) == 0)
      value = i % 2 ? NAN : -INFINITY;
    dtype_encode(dtype, (struct typed_number){NUMBER_REAL, {.real = value}},
                 bytes + i * dtype->size);
  }
  return tensor_over(request, dtype, own_memory(), (uintptr_t)bytes, 1, &count);
}

static struct scan_means on_threads(int threads) {
  return (struct scan_means){.threads = threads};
}

static void assert_same(const struct stats *left, const struct stats *right) {
  const struct moments *a = &left->moments, *b = &right->moments;
  ck_assert_int_eq(a->finite, b->finite);
  ck_assert_int_eq(a->nan, b->nan);
  ck_assert_int_eq(a->inf, b->inf);
  ck_assert_int_eq(a->zeros, b->zeros);
  ck_assert_ldouble_eq(a->min, b->min);
  ck_assert_ldouble_eq(a->max, b->max);
  ck_assert_ldouble_eq(a->origin, b->origin);
  ck_assert_ldouble_eq(a->mean_offset, b->mean_offset);
  ck_assert_ldouble_eq(a->squared_deviations, b->squared_deviations);
  ck_assert_int_eq(left->first_nan.position, right->first_nan.position);
}

START_TEST(every_kernel_gives_the_portable_ones_bits) {
  const struct kernels *kernels[KERNEL_LIMIT];
  int count = kernels_available(kernels);
  for (int spoiled = 0; spoiled < 2; spoiled++) {
    const struct tensor *tensor = random_tensor(DTYPES[_i], 70007, spoiled);
    struct stats portable, other;
    ck_assert(stats_compute(request, tensor, (struct scan_means){.kernels = &kernels_portable},
                            &portable));
    ck_assert_int_eq(portable.moments.finite + portable.moments.nan + portable.moments.inf, 70007);
    for (int k = 0; k < count; k++) {
      ck_assert(stats_compute(request, tensor, (struct scan_means){.kernels = kernels[k]}, &other));
      assert_same(&portable, &other);
    }
  }
}
END_TEST

START_TEST(the_number_of_threads_changes_nothing) {
  const struct tensor *tensor = random_tensor("float32", 3000001, true);
  struct stats one, several;
  struct findings alone, together;
  ck_assert(stats_compute(request, tensor, on_threads(1), &one));
  ck_assert(find_run(request, tensor, (struct element_test){.kind = TEST_NAN}, 50, on_threads(1),
                     &alone));
  ck_assert_int_eq(alone.matches->location.position, one.first_nan.position);
  for (int threads = 2; threads <= 11; threads += 3) {
    ck_assert(stats_compute(request, tensor, on_threads(threads), &several));
    assert_same(&one, &several);
    ck_assert(find_run(request, tensor, (struct element_test){.kind = TEST_NAN}, 50,
                       on_threads(threads), &together));
    ck_assert_int_eq(together.count, one.moments.nan);
    ck_assert_int_eq(together.matches[49].location.position, alone.matches[49].location.position);
  }
}
END_TEST

START_TEST(a_hole_that_another_thread_meets_is_reported) {
  struct tensor *tensor = random_tensor("float32", 1, false);
  tensor->data = 4096;
  tensor->sizes[0] = 1 << 24;
  struct stats stats;
  ck_assert(!stats_compute(request, tensor, on_threads(8), &stats));
  ck_assert_int_eq(request->error.kind, ERROR_UNMAPPED);
}
END_TEST

START_TEST(every_narrow_value_survives_encoding) {
  static const char *const NARROW[] = {"float16",        "bfloat16",        "float8_e5m2",
                                       "float8_e4m3fn",  "float8_e5m2fnuz", "float8_e4m3fnuz",
                                       "float8_e8m0fnu", "float8_e5m3fnu"};
  for (size_t i = 0; i < COUNT_OF(NARROW); i++) {
    const struct dtype *dtype = dtype_named(NARROW[i]);
    for (uint32_t bits = 0, again = 0; bits < 1U << 8 * dtype->size; bits++) {
      union number number = dtype_decode(dtype, &bits);
      dtype_encode(dtype, (struct typed_number){NUMBER_REAL, number}, &again);
      if (isnan(number.real) && !isnan(dtype_decode(dtype, &again).real))
        ck_abort_msg("%s turns the NaN %#x into the number %#x", dtype->name, bits, again);
      if (!isnan(number.real) && again != bits)
        ck_abort_msg("%s turns %#x into %#x", dtype->name, bits, again);
    }
  }
}
END_TEST

void add_analysis_tests(TCase *tests) {
  tcase_add_loop_test(tests, every_kernel_gives_the_portable_ones_bits, 0, COUNT_OF(DTYPES));
  tcase_add_test(tests, the_number_of_threads_changes_nothing);
  tcase_add_test(tests, a_hole_that_another_thread_meets_is_reported);
  tcase_add_test(tests, every_narrow_value_survives_encoding);
}
