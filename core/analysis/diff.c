#include "analysis/diff.h"

#include "analysis/scan.h"

#include <math.h>

struct diff_pass {
  struct tolerance tolerance;
  struct difference total;
};

/* A NaN outranks every distance. Of equals, the first in index order wins. */
static bool outranks(double distance, int64_t position, const struct difference *best) {
  if (best->count == 0)
    return true;
  bool ties = distance == best->largest || (isnan(distance) && isnan(best->largest));
  if (ties)
    return position < best->largest_at;
  return isnan(distance) || distance > best->largest;
}

static void add_difference(struct difference *total, const struct difference *more) {
  if (outranks(more->largest, more->largest_at, total)) {
    total->largest = more->largest;
    total->largest_at = more->largest_at;
  }
  if (more->mismatched && (!total->mismatched || more->first_mismatch < total->first_mismatch))
    total->first_mismatch = more->first_mismatch;
  total->mismatched += more->mismatched;
  total->count += more->count;
}

struct exact_value {
  long double real;
  double imag;
};

static inline struct exact_value exact_value_at(const struct chunk *chunk, int input, size_t i) {
  enum number_kind kind = chunk->dtypes[input]->kind;
  union number number = chunk_element(chunk, input, i);
  if (kind == NUMBER_COMPLEX)
    return (struct exact_value){.real = number.real, .imag = number.imag};
  return (struct exact_value){.real = number_real(kind, number)};
}

/* For complex numbers, and integers too large for doubles to subtract. */
static double exact_distance(const struct chunk *chunk, size_t i) {
  struct exact_value left = exact_value_at(chunk, 0, i);
  struct exact_value right = exact_value_at(chunk, 1, i);
  /* Subtracting equal infinities would give a NaN. */
  double real_gap = left.real == right.real ? 0 : (double)(left.real - right.real);
  double imag_gap = left.imag == right.imag ? 0 : left.imag - right.imag;
  return hypot(real_gap, imag_gap);
}

static bool is_close(double distance, double right, struct tolerance tolerance) {
  if (distance == 0)
    return true;
  return isfinite(distance) && distance <= tolerance.absolute + tolerance.relative * fabs(right);
}

static void compare_chunk(void *context, const struct chunk *chunk, void *result) {
  const struct diff_pass *pass = context;
  struct difference *block_total = result;
  double left[CHUNK_LIMIT];
  double right[CHUNK_LIMIT];
  int64_t positions[CHUNK_LIMIT];
  dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], chunk->count, left);
  dtype_decode_reals(chunk->dtypes[1], chunk->bytes[1], chunk->count, right);
  walk_positions(chunk->walk, chunk->first, (int64_t)chunk->count, positions);
  bool is_complex =
      chunk->dtypes[0]->kind == NUMBER_COMPLEX || chunk->dtypes[1]->kind == NUMBER_COMPLEX;
  /* The loop works on copies, which can stay in registers. */
  struct tolerance tolerance = pass->tolerance;
  struct difference total = *block_total;
  for (size_t i = 0; i < chunk->count; i++) {
    double distance = left[i] == right[i] ? 0 : fabs(left[i] - right[i]);
    if (isnan(left[i]) || isnan(right[i]))
      distance = tolerance.equal_nan && isnan(left[i]) && isnan(right[i]) ? 0 : NAN;
    else if (is_complex || fabs(left[i]) >= EXACT_INTEGER_LIMIT)
      distance = exact_distance(chunk, i);
    struct difference pair = {
        .count = 1,
        .mismatched = is_close(distance, right[i], tolerance) ? 0 : 1,
        .first_mismatch = positions[i],
        .largest = distance,
        .largest_at = positions[i],
    };
    add_difference(&total, &pair);
  }
  *block_total = total;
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
