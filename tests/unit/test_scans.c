/* Every scan, with every version of the kernels, against a plain loop over the elements. */
#include "analysis/diff.h"
#include "analysis/downsample.h"
#include "analysis/find.h"
#include "analysis/histogram.h"
#include "analysis/keys.h"
#include "analysis/order.h"
#include "analysis/spread.h"
#include "base/numbers.h"
#include "fake.h"
#include "tensor/blocks.h"
#include "tensor/elements.h"
#include "tensor/encode.h"
#include "tensor/shape.h"

#include <math.h>
#include <string.h>

static const char *const DTYPES[] = {
    "float32",         "float64",         "float16",        "bfloat16",       "int8",
    "uint8",           "int16",           "uint16",         "int32",          "uint32",
    "int64",           "uint64",          "bool",           "float8_e4m3fn",  "float8_e5m2",
    "float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e8m0fnu", "float8_e5m3fnu", "float4_e2m1fn_x2",
    "bits16"};

enum { ROUNDS = 12, MOST_RANK = 4 };

enum filling { ANY_BITS, FEW_VALUES, NEGATIVE_VALUES, MOSTLY_FINITE, FILLING_COUNT };

static void fill(const struct dtype *dtype, unsigned char *bytes, int64_t count) {
  enum filling filling = (enum filling)random_below(FILLING_COUNT);
  for (int64_t i = 0; i < count; i++, bytes += dtype->size) {
    for (int byte = 0; byte < dtype->size; byte++)
      bytes[byte] = (unsigned char)random_below(256);
    if (filling == ANY_BITS || dtype->is_raw)
      continue;
    double value = (double)(random_below(20001) - 10000) / 100;
    if (filling == FEW_VALUES)
      value = (double)(random_below(5) - 2) * (i % 2 ? 1 : -1);
    else if (filling == NEGATIVE_VALUES)
      value = -1 - fabs(value);
    else if (dtype->kind == NUMBER_REAL && random_below(count) < 3)
      value = (double[]){NAN, INFINITY, -INFINITY}[random_below(3)];
    dtype_encode(dtype, (struct typed_number){NUMBER_REAL, {.real = value}}, bytes);
  }
}

struct shape {
  int rank;
  int64_t sizes[MOST_RANK];
};

/* One round in four is large enough for several blocks and threads. */
static struct shape random_shape(int round) {
  struct shape shape = {.rank = 1 + (int)random_below(MOST_RANK)};
  int64_t room = round % 4 == 0 ? 150000 : 5000;
  for (int d = 0; d < shape.rank; d++) {
    shape.sizes[d] = d == shape.rank - 1 ? room : 1 + random_below(MIN(room, d % 2 ? 4 : 70));
    room /= shape.sizes[d];
  }
  int swapped = (int)random_below(shape.rank);
  int64_t last = shape.sizes[shape.rank - 1];
  shape.sizes[shape.rank - 1] = shape.sizes[swapped];
  shape.sizes[swapped] = last;
  return shape;
}

/* Its dimensions are stored in any order, and some are broadcast. */
static struct tensor *random_tensor(const char *name, const struct shape *shape) {
  const struct dtype *dtype = dtype_named(name);
  struct tensor *tensor = tensor_over(request, dtype, own_memory(), 0, shape->rank, shape->sizes);
  int start = random_below(2) ? shape->rank - 1 : (int)random_below(shape->rank);
  int64_t count = 1;
  for (int i = 0; i < shape->rank; i++) {
    int d = (start - i + shape->rank) % shape->rank;
    bool repeats = random_below(5) == 0;
    tensor->place.direct.strides[d] = repeats ? 0 : count * dtype->size;
    count *= repeats ? 1 : shape->sizes[d];
  }
  unsigned char *bytes = arena_alloc(request->arena, (size_t)count, (size_t)dtype->size);
  fill(dtype, bytes, count);
  tensor->data = (uintptr_t)bytes;
  return tensor;
}

static long double *values_of(const struct tensor *tensor) {
  int64_t count = tensor_count(tensor);
  union number *numbers = ARENA_NEW(request->arena, union number, (size_t)count);
  long double *values = ARENA_NEW(request->arena, long double, (size_t)count);
  ck_assert(elements_read_flat(request, tensor, 0, count, numbers));
  for (int64_t i = 0; i < count; i++)
    values[i] = number_real(tensor_number_kind(tensor), numbers[i]);
  return values;
}

/* The rounds take the versions in turn. */
static struct scan_means means_of(int round) {
  const struct kernels *kernels[KERNEL_LIMIT];
  int count = kernels_available(kernels);
  return (struct scan_means){.threads = 3, .kernels = kernels[round / 4 % count]};
}

static bool passes(struct element_test test, long double value) {
  switch (test.kind) {
  case TEST_NAN:
    return isnan(value);
  case TEST_INF:
    return isinf(value);
  case TEST_NONFINITE:
    return !isfinite(value);
  case TEST_EQUAL:
    return value == test.bound;
  case TEST_UNEQUAL:
    return value != test.bound;
  case TEST_AT_MOST:
    return value <= test.bound;
  case TEST_AT_LEAST:
    return value >= test.bound;
  case TEST_BELOW:
    return value < test.bound;
  default:
    return value > test.bound;
  }
}

START_TEST(keys_pass_the_tests_that_their_values_pass) {
  static const long double BOUNDS[] = {0,   -0.0L,  1,     -1,       0.3L,
                                       255, -1e30L, 1e30L, INFINITY, -INFINITY};
  const struct dtype *dtype = dtype_named(DTYPES[_i]);
  struct key_space keys = keys_of(dtype, &kernels_portable);
  for (size_t i = 0; i < COUNT_OF(BOUNDS) * (TEST_ABOVE + 1); i++) {
    struct element_test test = {.kind = (enum test_kind)(i / COUNT_OF(BOUNDS)),
                                .bound = BOUNDS[i % COUNT_OF(BOUNDS)]};
    struct key_set set = keys_passing(&keys, test);
    /* The top bits go through all that they can be, above low bits that are all clear or all set.
     */
    int top_bits = dtype->size == 1 ? 8 : 12;
    unsigned shift = (unsigned)(8 * dtype->size - top_bits);
    for (uint64_t n = 0; n < UINT64_C(2) << top_bits; n++) {
      uint64_t bits = n / 2 << shift | (n % 2 ? low_bits(UINT64_MAX, shift) : 0);
      long double value = number_real(dtype->kind, dtype_decode(dtype, &bits));
      if (keys_contain(&keys, &set, keys_encode(&keys, &bits)) != passes(test, value))
        ck_abort_msg("%s: test %d with %Lg is wrong for %Lg", dtype->name, test.kind, test.bound,
                     value);
    }
  }
}
END_TEST

START_TEST(find_agrees_with_a_plain_loop) {
  for (int round = 0; round < ROUNDS; round++) {
    WITH_SCRATCH(request);
    struct shape shape = random_shape(round);
    const struct tensor *tensor = random_tensor(DTYPES[_i], &shape);
    const long double *values = values_of(tensor);
    for (enum test_kind kind = TEST_NAN; kind <= TEST_ABOVE; kind++) {
      long double bound = values[random_below(tensor_count(tensor))];
      struct element_test test = {.kind = kind, .bound = isfinite(bound) ? bound : 1};
      int64_t limit = (int64_t[]){0, 1, 20, 700}[random_below(4)];
      struct findings found;
      ck_assert(find_run(request, tensor, test, limit, means_of(round), &found));
      int64_t count = 0, misplaced = 0;
      for (int64_t i = 0; i < tensor_count(tensor); i++) {
        if (!passes(test, values[i]))
          continue;
        misplaced += count < found.shown && found.matches[count].location.position != i;
        count++;
      }
      ck_assert_int_eq(found.count, count);
      ck_assert_int_eq(found.shown, MIN(count, limit));
      ck_assert_int_eq(misplaced, 0);
    }
  }
}
END_TEST

static struct moments moments_of(const long double *values, int64_t count, int64_t *first_nan) {
  struct moments moments = {.min = INFINITY, .max = -INFINITY};
  for (int64_t i = count - 1; i >= 0; i--) {
    *first_nan = isnan(values[i]) ? i : *first_nan;
    moments.nan += isnan(values[i]) != 0;
    moments.inf += isinf(values[i]) != 0;
    moments.negative_inf += values[i] == -INFINITY;
    moments.zeros += values[i] == 0;
    if (!isfinite(values[i]))
      continue;
    moments.finite++;
    moments.min = MIN(moments.min, values[i]);
    moments.max = MAX(moments.max, values[i]);
  }
  for (int64_t i = 0; i < count; i++)
    moments.mean_offset += isfinite(values[i]) ? (values[i] - moments.min) / moments.finite : 0;
  for (int64_t i = 0; i < count; i++) {
    long double deviation = values[i] - moments.min - moments.mean_offset;
    moments.squared_deviations += isfinite(values[i]) ? deviation * deviation : 0;
  }
  return moments;
}

static void check_histogram(const struct tensor *tensor, const long double *values,
                            const struct stats *stats, struct scan_means means) {
  struct histogram histogram;
  int64_t counts[BIN_LIMIT] = {0};
  ck_assert(histogram_compute(request, tensor, means, stats, &histogram));
  for (int64_t i = 0; i < tensor_count(tensor); i++) {
    int bin = histogram.bins - 1;
    while (bin > 0 && values[i] < histogram.starts[bin])
      bin--;
    counts[bin] += isfinite(values[i]) != 0;
  }
  ck_assert_mem_eq(histogram.counts, counts, sizeof counts);
}

START_TEST(stats_agree_with_a_plain_loop) {
  for (int round = 0; round < ROUNDS; round++) {
    WITH_SCRATCH(request);
    struct shape shape = random_shape(round);
    const struct tensor *tensor = random_tensor(DTYPES[_i], &shape);
    const long double *values = values_of(tensor);
    int64_t first_nan = 0;
    struct moments plain = moments_of(values, tensor_count(tensor), &first_nan);
    struct stats stats;
    ck_assert(stats_compute(request, tensor, means_of(round), &stats));
    const struct moments *found = &stats.moments;
    ck_assert_int_eq(found->finite, plain.finite);
    ck_assert_int_eq(found->nan, plain.nan);
    ck_assert_int_eq(found->inf, plain.inf);
    ck_assert_int_eq(found->negative_inf, plain.negative_inf);
    ck_assert_int_eq(found->zeros, plain.zeros);
    ck_assert_int_eq(stats.first_nan.position, first_nan);
    if (plain.finite == 0)
      continue;
    ck_assert_ldouble_eq(found->min, plain.min);
    ck_assert_ldouble_eq(found->max, plain.max);
    ck_assert_ldouble_le(fabsl(found->origin - plain.min + found->mean_offset - plain.mean_offset),
                         (plain.max - plain.min) * 1e-13L);
    ck_assert_ldouble_le(fabsl(found->squared_deviations - plain.squared_deviations),
                         plain.squared_deviations * 1e-10L);
    check_histogram(tensor, values, &stats, means_of(round));
  }
}
END_TEST

/* The same values in row-major order, but for a few. */
static struct tensor *near_copy(const struct tensor *tensor) {
  int64_t count = tensor_count(tensor);
  struct box box = {0};
  memcpy(box.sizes, tensor->sizes, sizeof box.sizes);
  unsigned char *bytes = arena_alloc(request->arena, (size_t)count, (size_t)tensor->dtype->size);
  ck_assert(box_read(request, tensor, &box, bytes));
  for (int64_t changes = random_below(4); changes > 0; changes--)
    fill(tensor->dtype, bytes + random_below(count) * tensor->dtype->size, 1);
  return tensor_over(request, tensor->dtype, own_memory(), (uintptr_t)bytes, tensor->rank,
                     tensor->sizes);
}

static long double distance_between(long double left, long double right, bool is_exact) {
  if (left == right)
    return 0;
  return is_exact ? fabsl(left - right) : fabs((double)left - (double)right);
}

static void assert_same_distance(long double found, long double plain) {
  ck_assert_int_eq(isnan(found) != 0, isnan(plain) != 0);
  if (!isnan(plain))
    ck_assert_ldouble_eq(found, plain);
}

START_TEST(diff_agrees_with_a_plain_loop) {
  for (int round = 0; round < ROUNDS; round++) {
    WITH_SCRATCH(request);
    struct shape shape = random_shape(round);
    const struct tensor *left = random_tensor(DTYPES[_i], &shape);
    bool is_exact = number_is_integer(left->dtype->kind);
    const char *other = is_exact || random_below(2) ? DTYPES[_i] : "bfloat16";
    const struct tensor *right = random_below(2) ? near_copy(left) : random_tensor(other, &shape);
    struct tolerance tolerance = {.relative = 0.25, .absolute = 1, .equal_nan = random_below(2)};
    const long double *lefts = values_of(left), *rights = values_of(right);
    struct difference plain = {.largest = -1}, found;
    for (int64_t i = tensor_count(left) - 1; i >= 0; i--) {
      long double distance = distance_between(lefts[i], rights[i], is_exact);
      if (tolerance.equal_nan && isnan(lefts[i]) && isnan(rights[i]))
        distance = 0;
      long double allowed = 1 + fabsl(rights[i]) / 4;
      if (distance != 0 &&
          !(isfinite(distance) && distance <= (is_exact ? allowed : (double)allowed))) {
        plain.mismatched++;
        plain.first_mismatch = i;
      }
      if (isnan(distance) || distance >= plain.largest) {
        plain.largest = distance;
        plain.largest_at = i;
      }
    }
    ck_assert(diff_run(request, left, right, tolerance, means_of(round), &found));
    ck_assert_int_eq(found.count, tensor_count(left));
    ck_assert_int_eq(found.mismatched, plain.mismatched);
    ck_assert_int_eq(found.mismatched ? found.first_mismatch : 0, plain.first_mismatch);
    assert_same_distance(found.largest, plain.largest);
    ck_assert_int_eq(found.largest_at, plain.largest_at);
  }
}
END_TEST

START_TEST(crossed_tensors_are_compared_in_strips) {
  enum { ROWS = 2900, COLUMNS = 3001 };
  const struct dtype *dtype = dtype_named("uint8");
  uint8_t(*left)[COLUMNS] = arena_alloc(request->arena, ROWS, COLUMNS);
  uint8_t(*right)[ROWS] = arena_alloc(request->arena, COLUMNS, ROWS);
  left[7][COLUMNS - 1] = 9;
  right[5][8] = 9;
  right[2950][6] = 2;
  struct tensor *lefts =
      tensor_over(request, dtype, own_memory(), (uintptr_t)left, 2, (int64_t[]){ROWS, COLUMNS});
  struct tensor *rights =
      tensor_over(request, dtype, own_memory(), (uintptr_t)right, 2, (int64_t[]){COLUMNS, ROWS});
  tensor_arrange(rights, 2, (const int[]){1, 0});
  ck_assert_int_gt(order_plan_strips(lefts, rights).count, 1);
  struct difference found;
  ck_assert(diff_run(request, lefts, rights, (struct tolerance){0}, means_of(0), &found));
  ck_assert_int_eq(found.count, (int64_t)ROWS * COLUMNS);
  ck_assert_int_eq(found.mismatched, 3);
  ck_assert_int_eq(found.first_mismatch, 6 * COLUMNS + 2950);
  ck_assert_int_eq(found.largest_at, 8 * COLUMNS - 1);
}
END_TEST

static long double width_among(const long double *const *values, int count, int64_t at,
                               bool is_exact) {
  long double low = INFINITY, high = -INFINITY;
  int nans = 0;
  for (int i = 0; i < count; i++) {
    nans += isnan(values[i][at]) != 0;
    low = fminl(low, values[i][at]);
    high = fmaxl(high, values[i][at]);
  }
  if (nans > 0)
    return nans == count ? 0 : NAN;
  return distance_between(high, low, is_exact);
}

START_TEST(compare_agrees_with_a_plain_loop) {
  for (int round = 0; round < ROUNDS; round++) {
    WITH_SCRATCH(request);
    struct shape shape = random_shape(round);
    const struct tensor *tensors[3] = {random_tensor(DTYPES[_i], &shape)};
    tensors[1] = near_copy(tensors[0]);
    tensors[2] = random_below(2) ? near_copy(tensors[0]) : random_tensor(DTYPES[_i], &shape);
    const long double *values[3] = {values_of(tensors[0]), values_of(tensors[1]),
                                    values_of(tensors[2])};
    long double widest = 0;
    int64_t widest_at = 0;
    for (int64_t i = tensor_count(tensors[0]) - 1; i >= 0; i--) {
      long double width = width_among(values, 3, i, number_is_integer(tensors[0]->dtype->kind));
      if (isnan(width) || width >= widest) {
        widest = width;
        widest_at = i;
      }
    }
    struct spread spread;
    ck_assert(spread_measure(request, tensors, 3, means_of(round), &spread));
    assert_same_distance(spread.largest, widest);
    if (widest != 0)
      ck_assert_int_eq(spread.largest_at, widest_at);
  }
}
END_TEST

struct plain_cell {
  struct cell cell;
  long double sums[CHANNEL_COUNT];
  int64_t counts[CHANNEL_COUNT];
};

static void add_to_cell(struct plain_cell *plain, int64_t channel, double value, bool prefers_low) {
  plain->cell.has_nan |= isnan(value) != 0;
  plain->cell.has_inf |= isinf(value) != 0;
  if (!isfinite(value) || channel >= CHANNEL_COUNT)
    return;
  double *kept = &plain->cell.values[channel];
  if (fabs(value) > fabs(*kept) || (value == -*kept && (value < 0) == prefers_low))
    *kept = value;
  plain->sums[channel] += value;
  plain->counts[channel]++;
}

static int64_t count_wrong_cells(const struct picture *picture, const long double *values,
                                 int64_t count, int64_t columns, int64_t channels) {
  size_t cell_count = (size_t)picture->width * (size_t)picture->height;
  struct plain_cell *plain = ARENA_NEW(request->arena, struct plain_cell, cell_count);
  double min = INFINITY, max = -INFINITY;
  for (int64_t i = 0; i < count; i++) {
    int64_t x = i / channels % columns / picture->columns_per_cell;
    int64_t y = i / channels / columns / picture->rows_per_cell;
    add_to_cell(&plain[y * picture->width + x], i % channels, (double)values[i], (x + y) % 2);
    if (isfinite(values[i]) && i % channels < CHANNEL_COUNT) {
      min = MIN(min, (double)values[i]);
      max = MAX(max, (double)values[i]);
    }
  }
  ck_assert_double_eq(picture->min, min);
  ck_assert_double_eq(picture->max, max);
  int64_t wrong = 0;
  for (size_t i = 0; i < cell_count; i++) {
    const struct cell *cell = &picture->cells[i];
    wrong += cell->has_nan != plain[i].cell.has_nan || cell->has_inf != plain[i].cell.has_inf;
    wrong += !picture->is_rgb && cell->values[0] != plain[i].cell.values[0];
    for (int c = 0; c < CHANNEL_COUNT && picture->is_rgb; c++)
      wrong += fabsl(cell->values[c] - plain[i].sums[c] / MAX(plain[i].counts[c], 1)) >
               1e-12 * MAX(fabs(min), fabs(max));
  }
  return wrong;
}

START_TEST(a_heat_map_agrees_with_a_plain_loop) {
  for (int round = 0; round < 2 * ROUNDS; round++) {
    WITH_SCRATCH(request);
    struct shape shape = random_shape(round);
    const struct tensor *tensor = random_tensor(DTYPES[_i], &shape);
    int across = shape.rank - 1;
    while (across > 0 && shape.sizes[across] == 1)
      across--;
    struct picture picture;
    ck_assert(downsample(request, tensor, PICTURE_HEAT, 1 + (int)random_below(60),
                         1 + (int)random_below(60), means_of(round), &picture));
    ck_assert_int_eq(count_wrong_cells(&picture, values_of(tensor), tensor_count(tensor),
                                       shape.sizes[across], 1),
                     0);
  }
}
END_TEST

START_TEST(an_image_agrees_with_a_plain_loop) {
  for (int round = 0; round < ROUNDS; round++) {
    WITH_SCRATCH(request);
    int64_t side = round == 0 ? 450 : 5;
    struct shape shape = {3, {side + random_below(50), side + random_below(50), 3 + round % 2}};
    const struct tensor *tensor = random_tensor(DTYPES[_i], &shape);
    struct picture picture;
    ck_assert(downsample(request, tensor, PICTURE_RGB, 1 + (int)random_below(40),
                         1 + (int)random_below(40), means_of(round), &picture));
    ck_assert_int_eq(count_wrong_cells(&picture, values_of(tensor), tensor_count(tensor),
                                       shape.sizes[1], shape.sizes[2]),
                     0);
  }
}
END_TEST

START_TEST(a_broadcast_is_read_once_for_a_plot) {
  struct tensor *tensor = RAMP(100, 100);
  ck_assert(tensor_broadcast(tensor, 4, (int64_t[]){7, 3000, 100, 100}));
  struct picture picture;
  fake.bytes_read = 0;
  ck_assert(downsample(request, tensor, PICTURE_HEAT, 40, 32, (struct scan_means){0}, &picture));
  ck_assert_uint_eq(fake.bytes_read, sizeof(float[100][100]));
  ck_assert_double_eq(picture.cells[picture.width * picture.height - 1].values[0], 9999);
}
END_TEST

START_TEST(quantized_blocks_have_the_values_of_single_elements) {
  static const char *const QUANTIZED[] = {"qint8", "quint8", "qint32", "quint4x2", "q8_0", "q4_0"};
  enum { ROWS = 5, COLUMNS = 96, COUNT = ROWS * COLUMNS };
  double scales[ROWS] = {0.1, 2, 0.003, 1, 7.5};
  int64_t zero_points[ROWS] = {0, 3, -2, 0, 100};
  unsigned char bytes[4 * COUNT];
  for (size_t i = 0; i < sizeof bytes; i++)
    bytes[i] = (unsigned char)random_below(i % 2 ? 100 : 256); /* which leaves no scale a NaN */
  for (size_t round = 0; round < 4 * COUNT_OF(QUANTIZED); round++) {
    const struct dtype *dtype = dtype_named(QUANTIZED[round / 4]);
    struct tensor *tensor =
        tensor_over(request, dtype, own_memory(), (uintptr_t)bytes, 2, (int64_t[]){ROWS, COLUMNS});
    struct quantization quantization = {.scale = 0.3, .zero_point = 5};
    if (round % 2) {
      quantization.scales = tensor_over(request, dtype_named("float64"), own_memory(),
                                        (uintptr_t)scales, 1, (int64_t[]){ROWS});
      quantization.zero_points = tensor_over(request, dtype_named("int64"), own_memory(),
                                             (uintptr_t)zero_points, 1, (int64_t[]){ROWS});
      quantization.channel.direct.strides[0] = 1;
    }
    tensor->quantization = &quantization;
    if (round % 4 >= 2)
      tensor_arrange(tensor, 2, (const int[]){1, 0});
    struct partition partition = partition_create(tensor, COUNT);
    struct block block;
    float found[COUNT];
    partition_block(&partition, 0, &block);
    ck_assert(blocks_read(request, tensor, &block, found));
    const long double *values = values_of(tensor);
    for (int i = 0; i < COUNT; i++)
      ck_assert_ldouble_eq(found[i], values[i]);
  }
}
END_TEST

void add_scan_tests(TCase *tests) {
  tcase_add_loop_test(tests, keys_pass_the_tests_that_their_values_pass, 0, COUNT_OF(DTYPES));
  tcase_add_loop_test(tests, find_agrees_with_a_plain_loop, 0, COUNT_OF(DTYPES));
  tcase_add_loop_test(tests, stats_agree_with_a_plain_loop, 0, COUNT_OF(DTYPES));
  tcase_add_loop_test(tests, diff_agrees_with_a_plain_loop, 0, COUNT_OF(DTYPES));
  tcase_add_loop_test(tests, compare_agrees_with_a_plain_loop, 0, COUNT_OF(DTYPES));
  tcase_add_loop_test(tests, a_heat_map_agrees_with_a_plain_loop, 0, COUNT_OF(DTYPES));
  tcase_add_loop_test(tests, an_image_agrees_with_a_plain_loop, 0, COUNT_OF(DTYPES));
  tcase_add_test(tests, crossed_tensors_are_compared_in_strips);
  tcase_add_test(tests, a_broadcast_is_read_once_for_a_plot);
  tcase_add_test(tests, quantized_blocks_have_the_values_of_single_elements);
}
