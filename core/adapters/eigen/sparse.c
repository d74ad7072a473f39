#include "adapters/eigen/sparse.h"

#include "adapters/raw.h"
#include "base/numbers.h"
#include "base/text.h"
#include "memory/buffer_space.h"
#include "tensor/compressed.h"
#include "tensor/elements.h"
#include "tensor/gather.h"
#include "tensor/sparse_indices.h"

#include <inttypes.h>

enum { STARTS, INDICES, VALUES };

/* Eigen keeps a line of elements together: a column, or in a row-major matrix a row. */
struct sparse {
  struct program *program;
  struct value value;
  int64_t line_count, line_length;
  struct tensor *parts[PART_LIMIT];
};

/* Returns null, with an error, if there is no such pointer to numbers or they are not in memory. */
static struct tensor *read_array(const struct sparse *sparse, const char *path, int64_t count) {
  struct program *program = sparse->program;
  struct value first;
  const struct dtype *dtype = NULL;
  if (value_member(program, sparse->value, path, &first) && value_follow(program, &first))
    dtype = raw_dtype_of_type(program, first.type);
  if (!dtype) {
    raw_fail_for_members(program, sparse->value.type);
    return NULL;
  }
  struct raw_shape shape = {.rank = 1, .sizes = {count}};
  struct tensor *array = raw_view(program->request, dtype, first.space, first.address, &shape);
  raw_on_host(program->request, array);
  return request_ok(program->request) ? array : NULL;
}

/* A Map or a Ref has no capacity, and its arrays end where its last line does. */
static void read_stored(struct sparse *sparse) {
  struct program *program = sparse->program;
  int64_t end = elements_read_integer(program->request, sparse->parts[STARTS], sparse->line_count);
  struct value capacity;
  if (value_member(program, sparse->value, "m_data.m_allocatedSize", &capacity) &&
      end > value_integer(program, capacity))
    error_set(&program->request->error, ERROR_INVALID,
              "its lines end at %" PRId64 ", beyond its storage", end);
  sparse->parts[INDICES] = read_array(sparse, "m_data.m_indices|m_innerIndices", end);
  sparse->parts[VALUES] = read_array(sparse, "m_data.m_values|m_values", end);
}

static struct tensor *integers_of(struct request *request, const int64_t *numbers, int64_t count) {
  struct space *space =
      buffer_space_create(request->arena, numbers, (size_t)count * sizeof *numbers);
  return tensor_over(request, dtype_named("int64"), space, 0, 1, &count);
}

/* Until makeCompressed(), each line has room after it, which holds nothing. */
static void leave_out_room(struct sparse *sparse, const struct tensor *line_sizes) {
  struct request *request = sparse->program->request;
  int64_t room = sparse->parts[VALUES]->sizes[0];
  if (room > GATHER_LIMIT || sparse->line_count >= GATHER_LIMIT) {
    error_set(&request->error, ERROR_UNKNOWN_LAYOUT,
              "it is not compressed, and has over %d lines or places for elements", GATHER_LIMIT);
    return;
  }
  struct picker starts, sizes;
  if (!gather_read_integers(request, sparse->parts[STARTS], &starts) ||
      !gather_read_integers(request, line_sizes, &sizes))
    return;
  struct picker used = {.rank = 1, .positions = ARENA_NEW(request->arena, int64_t, (size_t)room)};
  for (int64_t line = 0; line < sparse->line_count; line++) {
    int64_t start = starts.positions[line];
    int64_t end = starts.positions[line + 1];
    int64_t size = sizes.positions[line];
    if (start < used.sizes[0] || end < start || end > room || size < 0 || size > end - start) {
      error_set(&request->error, ERROR_INVALID, "line %" PRId64 " does not fit in its room", line);
      return;
    }
    starts.positions[line] = used.sizes[0];
    for (int64_t i = 0; i < size; i++)
      used.positions[used.sizes[0]++] = start + i;
  }
  starts.positions[sparse->line_count] = used.sizes[0];
  sparse->parts[STARTS] = integers_of(request, starts.positions, sparse->line_count + 1);
  for (int part = INDICES; part <= VALUES; part++) {
    struct picker picker = used;
    gather_apply(request, sparse->parts[part], &picker, 1);
  }
}

static void read_parts(struct sparse *sparse) {
  struct program *program = sparse->program;
  struct request *request = program->request;
  bool has_starts = raw_member(program, sparse->value, "m_outerIndex") != 0;
  if (sparse->line_count == 0 && !has_starts) /* as after a move */
    sparse->parts[STARTS] = integers_of(request, ARENA_NEW(request->arena, int64_t, 1), 1);
  else
    sparse->parts[STARTS] = read_array(sparse, "m_outerIndex", sparse->line_count + 1);
  if (request_ok(request))
    read_stored(sparse);
  if (!request_ok(request) || !raw_member(program, sparse->value, "m_innerNonZeros"))
    return;
  const struct tensor *line_sizes = read_array(sparse, "m_innerNonZeros", sparse->line_count);
  if (line_sizes)
    leave_out_room(sparse, line_sizes);
}

static bool is_row_major(struct program *program, struct type *type) {
  enum { ARGUMENT_OPTIONS = 1, ROW_MAJOR = 1 };
  int64_t options = 0;
  if (!string_starts_with(type->name, "Eigen::SparseMatrix<")) /* a Map or a Ref */
    type = type_argument(program, type, 0);
  if (!type_argument_number(program, type, ARGUMENT_OPTIONS, &options))
    raw_fail_for_members(program, type);
  return options & ROW_MAJOR;
}

static void check_indices(struct request *request, const struct sparse *sparse,
                          struct tensor *tensor) {
  int64_t start_limit = tensor->stored_count + 1;
  sparse_check_indices(request, tensor,
                       &(struct index_rules){.part = &tensor->parts[STARTS],
                                             .row_length = sparse->line_count + 1,
                                             .limits = &start_limit,
                                             .has_one_limit = true,
                                             .must_ascend = true});
  sparse_check_indices(request, tensor,
                       &(struct index_rules){.part = &tensor->parts[INDICES],
                                             .row_length = tensor->stored_count,
                                             .limits = &sparse->line_length,
                                             .has_one_limit = true});
}

struct item eigen_item_sparse(struct program *program, struct value value) {
  struct request *request = program->request;
  struct sparse sparse = {.program = program,
                          .value = value,
                          .line_count = (int64_t)raw_member(program, value, "m_outerSize"),
                          .line_length = (int64_t)raw_member(program, value, "m_innerSize")};
  bool by_rows = is_row_major(program, value.type);
  if (sparse.line_count < 0 || sparse.line_count == INT64_MAX || sparse.line_length < 0)
    error_set(&request->error, ERROR_INVALID, "sizes of %" PRId64 " and %" PRId64,
              sparse.line_count, sparse.line_length);
  if (request_ok(request))
    read_parts(&sparse);
  if (!request_ok(request) || !sparse.parts[VALUES])
    return item_from_text("");

  struct tensor *tensor = tensor_create(request);
  *tensor = (struct tensor){
      .dtype = sparse.parts[VALUES]->dtype,
      .device = "cpu",
      .rank = 2,
      .sizes = {by_rows ? sparse.line_count : sparse.line_length,
                by_rows ? sparse.line_length : sparse.line_count},
      .form = FORM_SPARSE,
      .kind = by_rows ? "sparse_csr" : "sparse_csc",
      .parts = {{.label = by_rows ? "crow_indices" : "ccol_indices",
                 .tensor = sparse.parts[STARTS]},
                {.label = by_rows ? "col_indices" : "row_indices", .tensor = sparse.parts[INDICES]},
                {.label = "values", .tensor = sparse.parts[VALUES]}},
      .part_count = PART_LIMIT,
      .stored_count = sparse.parts[VALUES]->sizes[0]};
  tensor_add_text_attribute(request, tensor, "layout", tensor->kind);
  tensor_add_attribute(request, tensor, "nnz", ATTRIBUTE_COUNT, tensor->stored_count);
  check_indices(request, &sparse, tensor);
  if (!tensor->reason)
    tensor->as_dense = compressed_as_dense(request, tensor);
  return item_from_tensor(tensor);
}
