#include "analysis/diff.h"

#include "analysis/scan.h"

#include <math.h>

struct pass {
  struct tolerance tolerance;
  struct difference total;
};

/* A NaN outranks every distance. Of equals, the first in index order wins. */
static bool outranks(double distance, int64_t position, const struct difference *best) {
  bool ties = distance == best->largest || (isnan(distance) && isnan(best->largest));
  return best->count == 0 ||
         (ties ? position < best->largest_at : isnan(distance) || distance > best->largest);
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

/* For complex numbers, and integers too large for doubles to subtract. */
static double exact_distance(const struct chunk *chunk, size_t i) {
  long double real[INPUT_LIMIT];
  double imag[INPUT_LIMIT];
  for (int side = 0; side < INPUT_LIMIT; side++) {
    const struct dtype *dtype = chunk->dtypes[side];
    union number number =
        dtype_decode(dtype, (const char *)chunk->bytes[side] + i * (size_t)dtype->size);
    real[side] = dtype->kind == NUMBER_COMPLEX ? number.real : number_real(dtype->kind, number);
    imag[side] = dtype->kind == NUMBER_COMPLEX ? number.imag : 0;
  }
  return hypot(real[0] == real[1] ? 0 : (double)(real[0] - real[1]),
               imag[0] == imag[1] ? 0 : imag[0] - imag[1]);
}

static void visit(void *context, const struct chunk *chunk, void *result) {
  struct tolerance tolerance = ((const struct pass *)context)->tolerance;
  double left[CHUNK_LIMIT], right[CHUNK_LIMIT];
  int64_t positions[CHUNK_LIMIT];
  dtype_decode_reals(chunk->dtypes[0], chunk->bytes[0], chunk->count, left);
  dtype_decode_reals(chunk->dtypes[1], chunk->bytes[1], chunk->count, right);
  walk_positions(chunk->walk, chunk->first, (int64_t)chunk->count, positions);
  bool is_complex =
      chunk->dtypes[0]->kind == NUMBER_COMPLEX || chunk->dtypes[1]->kind == NUMBER_COMPLEX;
  struct difference total = *(struct difference *)result;
  for (size_t i = 0; i < chunk->count; i++) {
    double distance = left[i] == right[i] ? 0 : fabs(left[i] - right[i]);
    if (isnan(left[i]) || isnan(right[i]))
      distance = tolerance.equal_nan && isnan(left[i]) && isnan(right[i]) ? 0 : NAN;
    else if (is_complex || fabs(left[i]) >= 0x1p53)
      distance = exact_distance(chunk, i);
    bool close =
        distance == 0 || (isfinite(distance) &&
                          distance <= tolerance.absolute + tolerance.relative * fabs(right[i]));
    add_difference(&total, &(struct difference){1, !close, positions[i], distance, positions[i]});
  }
  *(struct difference *)result = total;
}

static void merge(void *context, const void *result) {
  add_difference(&((struct pass *)context)->total, result);
}

bool diff_run(struct target *target, const struct tensor *left, const struct tensor *right,
              struct tolerance tolerance, int threads, struct difference *difference) {
  const struct order *order = order_create(target, left, right, false);
  struct pass pass = {.tolerance = tolerance};
  scan_run(target, order,
           &(struct scanner){"comparing", threads, sizeof pass.total, visit, merge, &pass});
  *difference = pass.total;
  difference->count *= order->repeats;
  difference->mismatched *= order->repeats;
  return target_ok(target);
}
