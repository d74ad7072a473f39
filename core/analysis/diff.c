#include "analysis/diff.h"

#include "analysis/scan.h"
#include "base/numbers.h"
#include "result/describe.h"

#include <math.h>

struct diff_pass {
  struct tolerance tolerance;
  struct difference total;
};

bool diff_outranks(long double distance, int64_t position, long double best, int64_t best_at) {
  bool ties = distance == best || (isnan(distance) && isnan(best));
  if (ties)
    return position < best_at;
  return isnan(distance) || distance > best;
}

struct typed_number diff_distance_as_number(long double distance, bool are_integers) {
  if (are_integers && distance > EXACT_INTEGER_LIMIT && distance <= UINT64_MAX)
    return (struct typed_number){.kind = NUMBER_UNSIGNED,
                                 .number.integer = (int64_t)(uint64_t)distance};
  return (struct typed_number){.kind = NUMBER_REAL, .number.real = (double)distance};
}

static void add_difference(struct difference *total, const struct difference *more) {
  if (total->count == 0 ||
      diff_outranks(more->largest, more->largest_at, total->largest, total->largest_at)) {
    total->largest = more->largest;
    total->largest_at = more->largest_at;
  }
  if (more->mismatched && (!total->mismatched || more->first_mismatch < total->first_mismatch))
    total->first_mismatch = more->first_mismatch;
  total->mismatched += more->mismatched;
  total->count += more->count;
}

/* A chunk's elements as doubles. A complex one is its magnitude. */
struct decoded {
  double left[CHUNK_LIMIT], right[CHUNK_LIMIT];
  int64_t positions[CHUNK_LIMIT];
};

/* For two values of which at least one is a NaN. */
static double distance_of_nans(double left, double right, struct tolerance tolerance) {
  return tolerance.equal_nan && isnan(left) && isnan(right) ? 0 : NAN;
}

/* This is the loop that nearly every comparison runs, so it keeps to doubles. */
static struct difference compare_reals(const struct decoded *decoded, size_t count,
                                       struct tolerance tolerance) {
  struct difference total = {.count = (int64_t)count, .first_mismatch = INT64_MAX};
  double largest = -1;
  for (size_t i = 0; i < count; i++) {
    double left = decoded->left[i];
    double right = decoded->right[i];
    int64_t position = decoded->positions[i];
    double distance = left == right ? 0 : fabs(left - right);
    if (isnan(distance))
      distance = distance_of_nans(left, right, tolerance);
    bool is_close =
        distance == 0 ||
        (isfinite(distance) && distance <= tolerance.absolute + tolerance.relative * fabs(right));
    if (!is_close) {
      total.mismatched++;
      total.first_mismatch = MIN(total.first_mismatch, position);
    }
    bool ties = distance == largest || (isnan(distance) && isnan(largest));
    if (ties ? position < total.largest_at : isnan(distance) || distance > largest) {
      largest = distance;
      total.largest_at = position;
    }
  }
  total.largest = largest;
  return total;
}

struct exact_value {
  long double real;
  double imag;
};

static struct exact_value exact_value_at(const struct chunk *chunk, int input, size_t i) {
  enum number_kind kind = chunk->dtypes[input]->kind;
  union number number = chunk_element(chunk, input, i);
  if (kind == NUMBER_COMPLEX)
    return (struct exact_value){.real = number.real, .imag = number.imag};
  return (struct exact_value){.real = number_real(kind, number)};
}

static long double length_of(long double real, long double imag) {
  return sqrtl(real * real + imag * imag); /* a long double has room for any double's square */
}

/* As in PyTorch, an infinity is close only to what equals it in both parts. */
static struct difference compare_exactly(const struct chunk *chunk, const struct decoded *decoded,
                                         size_t i, struct tolerance tolerance) {
  struct exact_value left = exact_value_at(chunk, 0, i);
  struct exact_value right = exact_value_at(chunk, 1, i);
  long double distance;
  if (isnan(decoded->left[i]) || isnan(decoded->right[i]))
    distance = distance_of_nans(decoded->left[i], decoded->right[i], tolerance);
  else if (left.real == right.real && left.imag == right.imag)
    distance = 0;
  else if (isinf(decoded->left[i]) || isinf(decoded->right[i]))
    distance = INFINITY;
  else if (left.imag == right.imag)
    distance = fabsl(left.real - right.real);
  else
    distance = length_of(left.real - right.real, (long double)left.imag - right.imag);
  bool is_close =
      distance == 0 ||
      (isfinite(distance) &&
       distance <= tolerance.absolute + tolerance.relative * length_of(right.real, right.imag));
  return (struct difference){.count = 1,
                             .mismatched = is_close ? 0 : 1,
                             .first_mismatch = decoded->positions[i],
                             .largest = distance,
                             .largest_at = decoded->positions[i]};
}

/* Whether doubles would lose a part of the values, or round the difference of two integers. */
static bool needs_exact(const struct dtype *dtype, const double *values, size_t count) {
  if (!number_is_integer(dtype->kind) || dtype->size < (int)sizeof(int64_t))
    return dtype->kind == NUMBER_COMPLEX;
  size_t large = 0;
  for (size_t i = 0; i < count; i++)
    large += fabs(values[i]) >= EXACT_INTEGER_LIMIT / 2;
  return large > 0;
}

static void compare_chunk(void *context, const struct chunk *chunk, void *result) {
  const struct diff_pass *pass = context;
  struct decoded decoded;
  dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], chunk->count, decoded.left);
  dtype_decode_reals(chunk->dtypes[1], chunk->bytes[1], chunk->count, decoded.right);
  walk_positions(chunk->walk, chunk->first, (int64_t)chunk->count, decoded.positions);
  if (!needs_exact(chunk->dtypes[0], decoded.left, chunk->count) &&
      !needs_exact(chunk->dtypes[1], decoded.right, chunk->count)) {
    struct difference total = compare_reals(&decoded, chunk->count, pass->tolerance);
    add_difference(result, &total);
    return;
  }
  for (size_t i = 0; i < chunk->count; i++) {
    struct difference pair = compare_exactly(chunk, &decoded, i, pass->tolerance);
    add_difference(result, &pair);
  }
}

static void merge_block(void *context, const void *result) {
  struct diff_pass *pass = context;
  add_difference(&pass->total, result);
}

bool diff_run(struct request *request, const struct tensor *left, const struct tensor *right,
              struct tolerance tolerance, int threads, struct difference *difference) {
  const struct order *order = order_create(request, left, right, false);
  struct diff_pass pass = {.tolerance = tolerance};
  struct scanner scanner = {
      .work = "comparing",
      .threads = threads,
      .result_size = sizeof(struct difference),
      .visit = compare_chunk,
      .merge = merge_block,
      .context = &pass,
  };
  scan_run(request, order, &scanner);
  *difference = pass.total;
  difference->count *= order->repeats;
  difference->mismatched *= order->repeats;
  return request_ok(request);
}

void diff_describe(struct request *request, struct result *record, const struct tensor *left,
                   const struct tensor *right, const struct difference *difference) {
  struct location first = {.position = difference->first_mismatch};
  struct location largest = {.position = difference->largest_at};
  result_add_integer(record, "count", difference->count);
  result_add_integer(record, "mismatched", difference->mismatched);
  describe_index(request, record, "first_mismatch", left, difference->mismatched ? &first : NULL);
  bool are_integers =
      number_is_integer(tensor_number_kind(left)) && number_is_integer(tensor_number_kind(right));
  struct typed_number largest_distance = diff_distance_as_number(difference->largest, are_integers);
  if (difference->count == 0)
    result_add_null(record, "max_abs");
  else
    result_add_number(record, "max_abs", largest_distance.kind, largest_distance.number);
  describe_index(request, record, "max_abs_index", left, difference->count ? &largest : NULL);
}
