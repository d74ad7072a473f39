#include "adapters/arrays.h"

#include "adapters/raw.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "memory/buffer_space.h"

#include <inttypes.h>

/* Each vector inside another is read by itself. */
enum { INNER_VECTOR_LIMIT = 1 << 20 };

/* One level of a container type. */
struct level {
  struct type *type, *element;
  bool is_inside; /* the elements lie in the object itself */
};

struct nesting {
  struct level levels[RANK_LIMIT];
  int count;
  const struct dtype *dtype; /* of the innermost elements */
};

/* A container whose bytes are all zeros is a sound, empty one. Looking into that tells the element
 * type, even of a container that has no element to look at. */
static bool find_level(struct program *program, struct type *type, struct level *level) {
  static const char ZEROS[64];
  struct value blank = {.type = type,
                        .space = buffer_space_create(program->request->arena, ZEROS, sizeof ZEROS)};
  struct span span;
  struct attempt attempt = attempt_begin(program->request);
  bool is_span = value_span(program, blank, &span);
  if (!attempt_end(attempt, ERRORS_OF_MEMORY) || !is_span || !span.is_bounded)
    return false;
  *level = (struct level){.type = type, .element = span.first.type, .is_inside = span.is_inside};
  return true;
}

static bool find_nesting(struct program *program, struct type *type, struct nesting *nesting) {
  nesting->count = 0;
  nesting->dtype = raw_dtype_of_type(program, type);
  while (!nesting->dtype) {
    struct level *level = &nesting->levels[nesting->count];
    if (nesting->count == RANK_LIMIT || !find_level(program, type, level))
      return false;
    nesting->count++;
    type = level->element;
    nesting->dtype = raw_dtype_of_type(program, type);
    if (!nesting->dtype && type->size == 0)
      return false;
  }
  return true;
}

bool array_holds_numbers(struct program *program, struct value value) {
  struct nesting nesting;
  return find_nesting(program, value.type, &nesting);
}

/* A view on its way down through the levels. Its outer `tabled` dimensions are resolved: `starts`
 * has an address for each index into them. The dimensions after those go by strides from there. */
struct descent {
  struct program *program;
  const char *name;
  struct space *space;
  struct raw_shape shape;
  int tabled;
  uint64_t *starts;
  int64_t start_count;
};

static int64_t count_indices(const struct raw_shape *shape) {
  int64_t count = 1;
  for (int d = 0; d < shape->rank; d++) {
    if (shape->sizes[d] == 0)
      return 0;
    count = saturating_product(count, shape->sizes[d]);
  }
  return count;
}

/* The address of the object at `position` in row-major order. */
static uint64_t address_at(const struct descent *descent, int64_t position) {
  uint64_t offset = 0;
  for (int d = descent->shape.rank - 1; d >= descent->tabled; d--) {
    offset += (uint64_t)(position % descent->shape.sizes[d]) * (uint64_t)descent->shape.strides[d];
    position /= descent->shape.sizes[d];
  }
  return descent->starts[position] + offset;
}

/* Returns the length of the container at `position`. `start` receives its first element's address.
 */
static int64_t read_container(const struct descent *descent, const struct level *level,
                              uint64_t step, int64_t position, uint64_t *start) {
  struct program *program = descent->program;
  struct request *request = program->request;
  WITH_SCRATCH(request);
  struct value container = {
      .type = level->type, .space = descent->space, .address = address_at(descent, position)};
  struct span span = {0};
  value_span(program, container, &span);
  if (span.bytes > INT64_MAX || span.bytes % step != 0)
    error_set(&request->error, ERROR_INVALID, "a vector in %s is damaged", descent->name);
  *start = span.first.address;
  return (int64_t)(span.bytes / step);
}

/* Goes through the pointer of every container at this level. Returns their common length. */
static int64_t follow_containers(struct descent *descent, const struct level *level,
                                 uint64_t step) {
  struct request *request = descent->program->request;
  int64_t count = count_indices(&descent->shape);
  if (count > INNER_VECTOR_LIMIT) {
    error_set(&request->error, ERROR_REFUSED, "%s holds over %d vectors: index it to get fewer",
              descent->name, INNER_VECTOR_LIMIT);
    return 0;
  }
  uint64_t *starts = ARENA_NEW(request->arena, uint64_t, (size_t)MAX(count, 1));
  int64_t common = 0;
  for (int64_t i = 0; i < count; i++) {
    if (!request_keep_going(request, "reading vectors", (double)i / (double)count))
      break;
    int64_t length = read_container(descent, level, step, i, &starts[i]);
    if (i == 0)
      common = length;
    if (length != common)
      error_set(&request->error, ERROR_REFUSED,
                "the vectors in %s differ in length (%" PRId64 " and %" PRId64
                "), so it is no tensor: index it to get one of them",
                descent->name, common, length);
  }
  descent->space = descent->program->memory;
  descent->starts = starts;
  descent->start_count = count;
  descent->tabled = descent->shape.rank;
  return common;
}

/* The rows lie anywhere, so the outer dimensions pick their places from a table. */
static void attach_table(const struct descent *descent, struct tensor *tensor) {
  struct program *program = descent->program;
  int64_t *table = ARENA_NEW(program->request->arena, int64_t, (size_t)descent->start_count);
  for (int64_t i = 0; i < descent->start_count; i++) {
    if (descent->starts[i] >> program->architecture->address_bits != 0)
      error_set(&program->request->error, ERROR_INVALID, "a vector in %s is damaged",
                descent->name);
    table[i] = (int64_t)(descent->starts[i] - tensor->data);
  }
  int64_t step = 1;
  for (int d = descent->tabled - 1; d >= 0; d--) {
    tensor->place.pick.strides[d] = step;
    step *= tensor->sizes[d];
  }
  tensor->place.table = table;
}

struct tensor *array_read(struct program *program, struct value value, const char *name) {
  struct request *request = program->request;
  struct nesting nesting;
  if (!find_nesting(program, value.type, &nesting)) {
    error_set(&request->error, ERROR_REFUSED, "%s does not hold numbers", name);
    return tensor_create(request);
  }
  struct descent descent = {.program = program,
                            .name = name,
                            .space = value.space,
                            .shape.order = STRIDES_IN_BYTES,
                            .starts = &value.address,
                            .start_count = 1};
  for (int d = 0; d < nesting.count && request_ok(request); d++) {
    const struct level *level = &nesting.levels[d];
    uint64_t step = d + 1 < nesting.count ? level->element->size : (uint64_t)nesting.dtype->size;
    int64_t size = level->is_inside ? (int64_t)(level->type->size / step)
                                    : follow_containers(&descent, level, step);
    descent.shape.sizes[d] = size;
    descent.shape.strides[d] = (int64_t)step;
    descent.shape.rank++;
  }
  bool needs_table = descent.start_count > 1;
  for (int d = 0; needs_table && d < descent.tabled; d++)
    descent.shape.strides[d] = 0;
  struct tensor *tensor =
      raw_view(request, nesting.dtype, descent.space, descent.starts[0], &descent.shape);
  raw_anywhere(program, tensor);
  if (needs_table && request_ok(request) && tensor_count(tensor) > 0)
    attach_table(&descent, tensor);
  return tensor;
}
