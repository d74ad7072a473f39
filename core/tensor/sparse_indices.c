#include "tensor/sparse_indices.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tensor/blocks.h"
#include "tensor/elements.h"
#include "tensor/shape.h"

#include <inttypes.h>

/* The second covers all that a repr shows by default. */
enum { CHECKED_WHOLE = 1 << 26, CHECKED_AT_EACH_END = 1024 };
enum { BLOCK_ELEMENTS = 1 << 15 };

struct check {
  struct request *request;
  const struct index_rules *rules;
  int64_t previous; /* the index before the next one to look at, or else 0 */
  struct error problem;
};

static bool report(struct check *check, int64_t position, int64_t value, int64_t limit) {
  const struct part *part = check->rules->part;
  int64_t index[RANK_LIMIT];
  elements_index_of(part->tensor, position, index);
  const char *where = shape_text(check->request->arena, part->tensor->rank, index);
  if (value < 0 || value >= limit)
    return error_set(&check->problem, ERROR_INVALID,
                     "its %s hold %" PRId64 ", at %s, which is out of range 0 to %" PRId64,
                     part->label, value, where, limit - 1);
  return error_set(&check->problem, ERROR_INVALID,
                   "its %s fall from %" PRId64 " to %" PRId64 ", at %s", part->label,
                   check->previous, value, where);
}

/* Looks at the indices from position `first` on. Returns false at the first bad one. */
static bool check_run(struct check *check, const int64_t *values, int64_t first, int64_t count) {
  const struct index_rules *rules = check->rules;
  int64_t row = first / rules->row_length;
  int64_t column = first % rules->row_length;
  for (int64_t i = 0; i < count; i++) {
    if (column == rules->row_length) {
      row++;
      column = 0;
    }
    int64_t limit = rules->limits[rules->has_one_limit ? 0 : row];
    int64_t least = rules->must_ascend && column > 0 ? check->previous : 0;
    if (values[i] < least || values[i] >= limit)
      return report(check, first + i, values[i], limit);
    check->previous = values[i];
    column++;
  }
  return true;
}

/* Returns the block's indices, which are `bytes` itself or else are put into `wide`. */
static const int64_t *widen(const struct dtype *dtype, const void *bytes, int64_t count,
                            int64_t *wide) {
  if (dtype->size == sizeof(int64_t))
    return bytes;
  for (int64_t i = 0; i < count; i++) {
    if (dtype->size == sizeof(int32_t))
      wide[i] = ((const int32_t *)bytes)[i];
    else
      wide[i] = dtype_decode(dtype, (const char *)bytes + i * dtype->size).integer;
  }
  return wide;
}

static void check_all(struct check *check) {
  struct request *request = check->request;
  const struct tensor *indices = check->rules->part->tensor;
  struct partition partition = partition_create(indices, BLOCK_ELEMENTS);
  void *bytes = blocks_buffer(request->arena, &partition, indices);
  int64_t *wide = ARENA_NEW(request->arena, int64_t, (size_t)partition.largest);
  for (int64_t number = 0; number < partition.count; number++) {
    struct block block;
    partition_block(&partition, number, &block);
    if (!blocks_read(request, indices, &block, bytes) ||
        !check_run(check, widen(indices->dtype, bytes, block.count, wide), block.first,
                   block.count))
      return;
  }
}

static bool check_stretch(struct check *check, int64_t first, int64_t count) {
  union number numbers[CHECKED_AT_EACH_END];
  int64_t values[CHECKED_AT_EACH_END];
  if (!elements_read_flat(check->request, check->rules->part->tensor, first, count, numbers))
    return false;
  for (int64_t i = 0; i < count; i++)
    values[i] = numbers[i].integer;
  check->previous = 0;
  return check_run(check, values, first, count);
}

static void check_ends(struct check *check, int64_t total) {
  int64_t length = check->rules->has_one_limit ? total : check->rules->row_length;
  int64_t count = MIN(length, CHECKED_AT_EACH_END);
  for (int64_t first = 0; total - first >= length; first += length)
    if (!check_stretch(check, first, count) || !check_stretch(check, first + length - count, count))
      return;
}

static struct error find_problem(struct request *request, const struct index_rules *rules) {
  WITH_SCRATCH(request);
  struct check check = {.request = request, .rules = rules};
  int64_t total = tensor_count(rules->part->tensor);
  struct attempt attempt = attempt_begin(request);
  if (total > 0 && total <= CHECKED_WHOLE && tensor_is_direct(rules->part->tensor))
    check_all(&check);
  else if (total > 0)
    check_ends(&check, total);
  attempt_end(attempt, ERRORS_OF_MEMORY);
  return check.problem;
}

void sparse_check_indices(struct request *request, struct tensor *tensor,
                          const struct index_rules *rules) {
  struct error problem = find_problem(request, rules);
  if (problem.kind != ERROR_NONE)
    tensor_set_invalid(request, tensor, problem.message);
}
