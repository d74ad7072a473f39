#include "tensor/compressed.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tensor/doubts.h"
#include "tensor/elements.h"

#include <inttypes.h>
#include <string.h>

enum { STARTS, INDICES, VALUES };
enum { AT_ONCE = 256 };

static const char WHY_READ_ONLY[] =
    "a sparse matrix has no place for most elements: set its .values";

/* The dimension that counts the lines. */
static int outer_dimension(const struct tensor *matrix) {
  return string_equals(matrix->kind, "sparse_csr") ? 0 : 1;
}

static int64_t integer_at(struct request *request, const struct tensor *matrix, int part,
                          int64_t position) {
  return elements_read_integer(request, matrix->parts[part].tensor, position);
}

void compressed_index_of(struct request *request, const struct tensor *matrix, int64_t position,
                         int64_t *index) {
  int outer = outer_dimension(matrix);
  int64_t low = 0; /* the last line that is known to start at or before it */
  int64_t high = matrix->sizes[outer];
  while (high - low > 1) {
    int64_t middle = low + (high - low) / 2;
    if (integer_at(request, matrix, STARTS, middle) <= position)
      low = middle;
    else
      high = middle;
  }
  index[outer] = low;
  index[1 - outer] = integer_at(request, matrix, INDICES, position);
}

/* It has each line in full, one after another. */
struct dense_space {
  struct space space;
  const struct tensor *matrix;
  uint64_t line_bytes, size;
};

/* The part of the space that is being read. */
struct window {
  uint64_t start, end;
  char *bytes;
};

static void copy_value(struct request *request, const struct tensor *values, int64_t position,
                       uint64_t address, struct window window) {
  uint64_t size = (uint64_t)values->dtype->size;
  uint64_t start = MAX(address, window.start);
  uint64_t end = MIN(address + size, window.end);
  if (start >= end)
    return;
  uint64_t stored = tensor_address_of(values, mapping_at(&values->place, &position, 1));
  space_read(values->space, request, READ_DATA, stored + (start - address),
             window.bytes + (start - window.start), end - start);
}

static void copy_line(struct request *request, const struct dense_space *self, int64_t line,
                      struct window window) {
  const struct tensor *matrix = self->matrix;
  const struct tensor *values = matrix->parts[VALUES].tensor;
  int64_t first = integer_at(request, matrix, STARTS, line);
  int64_t end = integer_at(request, matrix, STARTS, line + 1);
  if (first < 0 || end < first || end > matrix->stored_count)
    error_set(&request->error, ERROR_INVALID, "line %" PRId64 " lies outside the values", line);
  for (; first < end && request_ok(request); first += AT_ONCE) {
    union number places[AT_ONCE];
    int64_t count = MIN(end - first, AT_ONCE);
    elements_read_flat(request, matrix->parts[INDICES].tensor, first, count, places);
    for (int64_t i = 0; i < count && request_ok(request); i++) {
      uint64_t place = (uint64_t)places[i].integer;
      if (place >= self->line_bytes / (uint64_t)values->dtype->size)
        error_set(&request->error, ERROR_INVALID, "line %" PRId64 " has the index %" PRId64, line,
                  places[i].integer);
      else
        copy_value(request, values, first + i,
                   (uint64_t)line * self->line_bytes + place * (uint64_t)values->dtype->size,
                   window);
    }
  }
}

static bool make_up(struct space *space, struct request *request, enum read_purpose purpose,
                    uint64_t address, void *buffer, size_t size) {
  (void)purpose;
  const struct dense_space *self = (const struct dense_space *)space;
  if (address >= self->size || size > self->size - address)
    return false;
  struct window window = {.start = address, .end = address + size, .bytes = buffer};
  memset(buffer, 0, size);
  for (uint64_t line = address / self->line_bytes;
       line * self->line_bytes < window.end && request_ok(request); line++) {
    WITH_SCRATCH(request);
    copy_line(request, self, (int64_t)line, window);
  }
  return request_ok(request);
}

/* A failure is found again by `recover`, which may say why. */
static size_t read_dense(struct space *space, struct request *request, uint64_t address,
                         void *buffer, size_t size) {
  struct attempt attempt = attempt_begin(request);
  bool is_read = make_up(space, request, READ_DATA, address, buffer, size);
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
  return is_read ? size : 0;
}

const struct tensor *compressed_as_dense(struct request *request, const struct tensor *matrix) {
  static const struct space_operations OPERATIONS = {.read = read_dense, .recover = make_up};
  static const int64_t SIZE_LIMIT = INT64_C(1) << 57;
  int outer = outer_dimension(matrix);
  int64_t line_bytes = saturating_product(matrix->sizes[1 - outer], matrix->dtype->size);
  int64_t size = saturating_product(line_bytes, matrix->sizes[outer]);
  if (size > SIZE_LIMIT || line_bytes > SIZE_LIMIT)
    return NULL;
  struct dense_space *self = ARENA_NEW(request->arena, struct dense_space, 1);
  *self =
      (struct dense_space){.space = {.operations = &OPERATIONS,
                                     .name = "a sparse matrix",
                                     .is_direct = tensor_is_direct(matrix->parts[VALUES].tensor),
                                     .why_read_only = WHY_READ_ONLY,
                                     .doubts = tensor_find_doubts(request, matrix)},
                           .matrix = matrix,
                           .line_bytes = (uint64_t)line_bytes,
                           .size = (uint64_t)size};
  struct tensor *dense = tensor_over(request, matrix->dtype, &self->space, 0, 2, matrix->sizes);
  dense->why_read_only = WHY_READ_ONLY;
  dense->place.direct.strides[outer] = line_bytes;
  dense->place.direct.strides[1 - outer] = matrix->dtype->size;
  return dense;
}
