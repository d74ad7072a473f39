/* Defines REAL_KERNELS, the initialiser of a struct real_kernels. The including file defines TARGET
 * (an attribute, or nothing) and VECTOR_BYTES. The compiler chooses the instructions. */
#include <math.h>
#include <string.h>

typedef double real_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t real_mask __attribute__((vector_size(VECTOR_BYTES))); /* -1 for true */

enum { REAL_LANES = VECTOR_BYTES / sizeof(double) };

#define REAL_INLINE TARGET __attribute__((always_inline)) static inline

/* Lanes past `count` are 0. */
REAL_INLINE real_vector load_reals(const double *values, size_t count) {
  real_vector vector = {0};
  memcpy(&vector, values, count * sizeof *values);
  return vector;
}

REAL_INLINE real_vector choose_reals(real_mask mask, real_vector chosen, real_vector otherwise) {
  return (real_vector)((mask & (real_mask)chosen) | (~mask & (real_mask)otherwise));
}

REAL_INLINE real_vector magnitudes_of(real_vector values) {
  return (real_vector)((real_mask)values & INT64_MAX);
}

REAL_INLINE real_mask nans_among(real_vector values) {
  return ~(values <= INFINITY);
}

REAL_INLINE int64_t total_of(real_mask counts) {
  int64_t total = 0;
  for (int lane = 0; lane < REAL_LANES; lane++)
    total += counts[lane];
  return total;
}

struct fill_counts {
  real_mask nonfinite, inf, negative_inf;
};

REAL_INLINE void fill_vector(struct fill_counts *counts, double *values, size_t count,
                             real_vector fillers) {
  real_vector vector = load_reals(values, count);
  real_mask is_nonfinite = ~(magnitudes_of(vector) < INFINITY);
  counts->nonfinite -= is_nonfinite;
  counts->inf -= magnitudes_of(vector) == INFINITY;
  counts->negative_inf -= vector == -INFINITY;
  vector = choose_reals(is_nonfinite, fillers, vector);
  memcpy(values, &vector, count * sizeof *values);
}

TARGET static struct nonfinite_tally fill_reals(double *values, size_t count, double filler) {
  struct fill_counts counts = {0};
  real_vector fillers = filler - (real_vector){0};
  size_t done = 0;
  for (; done + REAL_LANES <= count; done += REAL_LANES)
    fill_vector(&counts, values + done, REAL_LANES, fillers);
  if (done < count)
    fill_vector(&counts, values + done, count - done, fillers);
  return (struct nonfinite_tally){.nan = total_of(counts.nonfinite - counts.inf),
                                  .inf = total_of(counts.inf),
                                  .negative_inf = total_of(counts.negative_inf)};
}

struct comparison {
  real_mask mismatched, has_nan;
  real_vector largest;
};

REAL_INLINE void compare_vectors(struct comparison *so_far, real_vector left, real_vector right,
                                 struct tolerance tolerance) {
  real_mask are_same = left == right;
  if (tolerance.equal_nan)
    are_same |= nans_among(left) & nans_among(right);
  real_vector distance = (real_vector)((real_mask)magnitudes_of(left - right) & ~are_same);
  real_vector allowed = tolerance.absolute + tolerance.relative * magnitudes_of(right);
  so_far->mismatched -= ~(are_same | ((distance < INFINITY) & (distance <= allowed)));
  so_far->has_nan |= nans_among(distance);
  so_far->largest = choose_reals(distance > so_far->largest, distance, so_far->largest);
}

TARGET static struct distances compare_reals(const double *left, const double *right, size_t count,
                                             struct tolerance tolerance) {
  struct comparison so_far = {0};
  size_t done = 0;
  for (; done + REAL_LANES <= count; done += REAL_LANES)
    compare_vectors(&so_far, load_reals(left + done, REAL_LANES),
                    load_reals(right + done, REAL_LANES), tolerance);
  if (done < count)
    compare_vectors(&so_far, load_reals(left + done, count - done),
                    load_reals(right + done, count - done), tolerance);
  struct distances distances = {.mismatched = total_of(so_far.mismatched)};
  for (int lane = 0; lane < REAL_LANES; lane++)
    distances.largest = fmax(distances.largest, so_far.largest[lane]);
  if (total_of(so_far.has_nan) != 0)
    distances.largest = NAN;
  return distances;
}

#define REAL_KERNELS                                                                               \
  { .fill = fill_reals, .compare = compare_reals }
