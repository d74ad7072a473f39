#include "analysis/diff.h"

#include "analysis/decoder.h"
#include "analysis/keys.h"
#include "analysis/scan.h"
#include "base/numbers.h"
#include "result/describe.h"
#include "tensor/blocks.h"

#include <math.h>
#include <string.h>

/* Both sides' doubles stay in the processor's nearest cache. */
enum { DECODED_AT_ONCE = 1024 };

struct diff_pass {
  struct tolerance tolerance;
  const struct kernels *kernels;
  struct decoder decoders[INPUT_LIMIT];
  /* For inputs of one dtype that is not complex. */
  bool can_compare_bytes;
  struct key_space keys;
  struct key_set nans;
  int64_t repeats;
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
  if (more->count == 0)
    return;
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

/* At most DECODED_AT_ONCE elements, also as doubles. A complex one is its magnitude. */
struct decoded {
  struct chunk chunk;
  double left[DECODED_AT_ONCE], right[DECODED_AT_ONCE];
};

/* ---- Comparing doubles. The kernel counts, and a place is looked for only if it could matter. */

static struct distances compare_part(const struct diff_pass *pass, const struct decoded *decoded,
                                     int64_t first, int64_t count) {
  return pass->kernels->reals->compare(decoded->left + first, decoded->right + first, (size_t)count,
                                       pass->tolerance);
}

/* `largest` is null to ask for a mismatch, and otherwise the distance that is asked for. */
static bool has_wanted(struct distances distances, const double *largest) {
  if (!largest)
    return distances.mismatched > 0;
  return isnan(*largest) ? isnan(distances.largest) : distances.largest == *largest;
}

/* Returns the least position of such a pair, or `limit` if none is below that. */
static int64_t locate(const struct diff_pass *pass, const struct decoded *decoded,
                      const double *largest, int64_t limit) {
  struct lines lines;
  struct line line;
  chunk_lines(&decoded->chunk, &lines);
  while (lines_next(&lines, &line)) {
    int64_t first = 0;
    int64_t count = line_count_before(&line, limit);
    if (count == 0 || !has_wanted(compare_part(pass, decoded, line.offset, count), largest))
      continue;
    while (count > 1) {
      int64_t half = count / 2;
      bool is_in_first =
          has_wanted(compare_part(pass, decoded, line.offset + first, half), largest);
      first += is_in_first ? 0 : half;
      count = is_in_first ? half : count - half;
    }
    limit = line.position + first * line.step;
  }
  return limit;
}

static void compare_reals(const struct diff_pass *pass, const struct decoded *decoded,
                          struct difference *total) {
  struct distances distances = compare_part(pass, decoded, 0, (int64_t)decoded->chunk.count);
  if (distances.mismatched > 0)
    total->first_mismatch =
        locate(pass, decoded, NULL, total->mismatched ? total->first_mismatch : INT64_MAX);
  bool is_larger = total->count == 0 || diff_outranks(distances.largest, 0, total->largest, 0);
  if (is_larger || diff_outranks(distances.largest, 0, total->largest, total->largest_at)) {
    total->largest_at =
        locate(pass, decoded, &distances.largest, is_larger ? INT64_MAX : total->largest_at);
    total->largest = distances.largest;
  }
  total->mismatched += distances.mismatched;
  total->count += (int64_t)decoded->chunk.count;
}

/* ---- Comparing what doubles do not hold */

/* For two values of which at least one is a NaN. */
static double distance_of_nans(double left, double right, struct tolerance tolerance) {
  return tolerance.equal_nan && isnan(left) && isnan(right) ? 0 : NAN;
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
static struct difference compare_exactly(const struct decoded *decoded, size_t i, int64_t position,
                                         struct tolerance tolerance) {
  struct exact_value left = exact_value_at(&decoded->chunk, 0, i);
  struct exact_value right = exact_value_at(&decoded->chunk, 1, i);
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
                             .first_mismatch = position,
                             .largest = distance,
                             .largest_at = position};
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

/* ---- Chunks */

static void compare_decoded(const struct diff_pass *pass, const struct decoded *decoded,
                            struct difference *total) {
  const struct chunk *chunk = &decoded->chunk;
  if (!needs_exact(chunk->dtypes[0], decoded->left, chunk->count) &&
      !needs_exact(chunk->dtypes[1], decoded->right, chunk->count)) {
    compare_reals(pass, decoded, total);
    return;
  }
  int64_t positions[DECODED_AT_ONCE];
  walk_positions(chunk->walk, chunk->first, (int64_t)chunk->count, positions);
  for (size_t i = 0; i < chunk->count; i++) {
    struct difference pair = compare_exactly(decoded, i, positions[i], pass->tolerance);
    add_difference(total, &pair);
  }
}

static bool are_all_equal(const struct diff_pass *pass, const struct chunk *chunk) {
  if (!pass->can_compare_bytes ||
      memcmp(chunk->bytes[0], chunk->bytes[1], chunk->count * (size_t)chunk->dtypes[0]->size) != 0)
    return false;
  return pass->tolerance.equal_nan ||
         keys_count(&pass->keys, &pass->nans, chunk->bytes[0], chunk->count) == 0;
}

static void compare_chunk(void *context, const struct chunk *chunk, void *result) {
  const struct diff_pass *pass = context;
  if (are_all_equal(pass, chunk)) {
    /* A largest distance of 0 is that of every pair, so the first of all has it. */
    add_difference(result, &(struct difference){.count = (int64_t)chunk->count});
    return;
  }
  struct decoded decoded;
  for (size_t done = 0; done < chunk->count; done += DECODED_AT_ONCE) {
    decoded.chunk = chunk_part(chunk, done, MIN(chunk->count - done, DECODED_AT_ONCE));
    decoder_run(&pass->decoders[0], decoded.chunk.bytes[0], decoded.chunk.count, decoded.left);
    decoder_run(&pass->decoders[1], decoded.chunk.bytes[1], decoded.chunk.count, decoded.right);
    compare_decoded(pass, &decoded, result);
  }
}

static void merge_difference(void *context, void *result) {
  struct diff_pass *pass = context;
  struct difference *more = result;
  more->count *= pass->repeats;
  more->mismatched *= pass->repeats;
  add_difference(&pass->total, more);
}

bool diff_run(struct request *request, const struct tensor *left, const struct tensor *right,
              struct tolerance tolerance, struct scan_means means, struct difference *difference) {
  const struct dtype *dtype = blocks_dtype(left);
  struct diff_pass pass = {
      .tolerance = tolerance,
      .kernels = kernels_chosen(means),
      .can_compare_bytes = dtype == blocks_dtype(right) && dtype->kind != NUMBER_COMPLEX,
  };
  decoder_init(&pass.decoders[0], dtype, pass.kernels);
  decoder_init(&pass.decoders[1], blocks_dtype(right), pass.kernels);
  pass.keys = keys_of(dtype, pass.kernels);
  pass.nans = keys_passing(&pass.keys, (struct element_test){.kind = TEST_NAN});
  struct scanner scanner = {
      .work = "comparing",
      .threads = means.threads,
      .result_size = sizeof(struct difference),
      .visit = compare_chunk,
      .merge = merge_difference,
      .context = &pass,
  };
  struct progress_part outer_part = request->part;
  struct strips strips = order_plan_strips(left, right);
  for (int64_t strip = 0; strip < strips.count && request_ok(request); strip++) {
    WITH_SCRATCH(request);
    const struct order *order = order_create_strip(request, left, right, strips, strip);
    request_set_inner_part(request, outer_part, (size_t)strip, (size_t)strips.count);
    pass.repeats = order->repeats;
    scan_run(request, order, &scanner);
  }
  request->part = outer_part;
  *difference = pass.total;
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
