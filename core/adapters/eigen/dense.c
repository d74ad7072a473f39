#include "adapters/eigen/dense.h"

#include "adapters/raw.h"
#include "adapters/type_name.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/containers.h"
#include "tensor/index.h"
#include "tensor/views.h"

#include <inttypes.h>
#include <string.h>

enum { ROWS, COLUMNS };
enum { DYNAMIC = -1, ROW_MAJOR = 1 }; /* Eigen::Dynamic and Eigen::RowMajor */
enum { NESTING_LIMIT = 16 };

/* The template arguments of Matrix and Array. The number of columns follows that of rows. */
enum { ARGUMENT_SCALAR = 0, ARGUMENT_ROWS = 1, ARGUMENT_OPTIONS = 3 };

/* A size or stride, which is in the type unless it is in the object. */
struct extent {
  int64_t value;
  bool is_fixed;
};

struct matrix {
  struct tensor *tensor; /* of rank 2; null after an error */
  bool is_fixed_at_one[2];
  bool has_eigens_strides; /* so they hold for a block of it too */
  struct span storage;     /* which may be unbounded */
};

static bool is_plain(const char *name) {
  return string_starts_with(name, "Eigen::Matrix<") || string_starts_with(name, "Eigen::Array<");
}

bool eigen_accepts(const char *name) {
  static const char *const VIEWS[] = {"Eigen::Map<",           "Eigen::Ref<",
                                      "Eigen::Block<",         "Eigen::VectorBlock<",
                                      "Eigen::Transpose<",     "Eigen::ArrayWrapper<",
                                      "Eigen::MatrixWrapper<", "Eigen::Diagonal<",
                                      "Eigen::Reshaped<",      NULL};
  /* A view's first template argument is what it views. */
  while (string_starts_with_any(name, VIEWS))
    name = strchr(name, '<') + 1;
  if (!is_plain(name))
    return false;
  const char *scalar = strchr(name, '<') + 1;
  return type_name_is_number(scalar, strcspn(scalar, ","));
}

static int other_dimension(int dimension) {
  return dimension == ROWS ? COLUMNS : ROWS;
}

static int64_t argument_of(struct program *program, const struct type *type, int index) {
  int64_t number = 0;
  if (!type_argument_number(program, type, index, &number))
    raw_fail_for_members(program, type);
  return number;
}

static struct value member_of(struct program *program, struct value value, const char *path) {
  struct value member = value_untyped(program, 0);
  if (!value_member(program, value, path, &member))
    raw_fail_for_members(program, value.type);
  return member;
}

/* The template argument at `index` gives the extent, unless it is Dynamic: then `member` does. */
static struct extent extent_from(struct program *program, struct value value, int index,
                                 const char *member) {
  int64_t fixed = argument_of(program, value.type, index);
  if (fixed == DYNAMIC)
    return (struct extent){.value = (int64_t)raw_member(program, value, member)};
  return (struct extent){.value = fixed, .is_fixed = true};
}

/* The member at `path` is a variable_if_dynamic<Index, N>. */
static struct extent read_extent(struct program *program, struct value value, const char *path) {
  return extent_from(program, member_of(program, value, path), 1, "m_value");
}

static bool is_fixed_at(struct extent extent, int64_t value) {
  return extent.is_fixed && extent.value == value;
}

/* The dimension along which a Matrix or Array of this type keeps elements together. */
static int inner_dimension(struct program *program, const struct type *plain) {
  return (argument_of(program, plain, ARGUMENT_OPTIONS) & ROW_MAJOR) ? COLUMNS : ROWS;
}

/* ---- The types that have a pointer */

static struct matrix matrix_over(struct program *program, struct span data,
                                 const struct extent *sizes, const int64_t *strides) {
  const struct dtype *dtype = raw_dtype_of_type(program, data.first.type);
  if (!dtype)
    raw_fail_for_members(program, data.first.type);
  if (!request_ok(program->request))
    return (struct matrix){0};
  struct raw_shape shape = {.rank = 2,
                            .sizes = {sizes[ROWS].value, sizes[COLUMNS].value},
                            .strides = {strides[ROWS], strides[COLUMNS]},
                            .order = STRIDES_IN_ELEMENTS};
  struct tensor *tensor =
      raw_view(program->request, dtype, data.first.space, data.first.address, &shape);
  return (struct matrix){
      .tensor = request_ok(program->request) ? tensor : NULL,
      .is_fixed_at_one = {is_fixed_at(sizes[ROWS], 1), is_fixed_at(sizes[COLUMNS], 1)},
      .has_eigens_strides = true,
      .storage = data};
}

static struct matrix read_plain(struct program *program, struct value value) {
  struct extent sizes[] = {extent_from(program, value, ARGUMENT_ROWS, "m_storage.m_rows"),
                           extent_from(program, value, ARGUMENT_ROWS + 1, "m_storage.m_cols")};
  int inner = inner_dimension(program, value.type);
  int64_t strides[2];
  strides[inner] = 1;
  strides[other_dimension(inner)] = sizes[inner].value;
  struct span data = {
      .first = value_in_program(program, type_argument(program, value.type, ARGUMENT_SCALAR), 0)};
  if (sizes[ROWS].value && sizes[COLUMNS].value)
    value_span(program, member_of(program, value, "m_storage.m_data.array|m_storage.m_data"),
               &data);
  return matrix_over(program, data, sizes, strides);
}

static void read_sizes(struct program *program, struct value value, struct extent *sizes) {
  sizes[ROWS] = read_extent(program, value, "m_rows|m_blockRows");
  sizes[COLUMNS] = read_extent(program, value, "m_cols|m_blockCols");
}

static struct span read_pointer(struct program *program, struct value value) {
  struct span data = {.first = value_untyped(program, 0)};
  value_span(program, member_of(program, value, "m_data"), &data);
  return data;
}

/* A Map or a Ref. A stride that is fixed at 0 stands for the natural one. */
static struct matrix read_map(struct program *program, struct value value) {
  struct extent sizes[2];
  read_sizes(program, value, sizes);
  struct extent inner_stride = read_extent(program, value, "m_stride.m_inner");
  struct extent outer_stride = read_extent(program, value, "m_stride.m_outer");
  int inner = inner_dimension(program, type_argument(program, value.type, 0));
  int outer = other_dimension(inner);
  int64_t strides[2];
  strides[inner] = is_fixed_at(inner_stride, 0) ? 1 : inner_stride.value;
  if (!is_fixed_at(outer_stride, 0))
    strides[outer] = outer_stride.value;
  else if (string_starts_with(value.type->name, "Eigen::Map<"))
    strides[outer] = saturating_product(sizes[inner].value, strides[inner]);
  else
    strides[outer] = sizes[inner].value;
  return matrix_over(program, read_pointer(program, value), sizes, strides);
}

/* ---- Views of another. Each is given that other one, which has been read without an error. */

static bool require_in_memory(struct request *request, const struct matrix *matrix) {
  raw_require_within_span(request, matrix->tensor, &matrix->storage);
  raw_on_host(request, matrix->tensor);
  return request_ok(request);
}

/* A view that has no pointer and strides of its own. */
static struct matrix derived(struct tensor *tensor, const struct extent *sizes) {
  return (struct matrix){
      .tensor = tensor,
      .is_fixed_at_one = {is_fixed_at(sizes[ROWS], 1), is_fixed_at(sizes[COLUMNS], 1)}};
}

static struct matrix transposed(struct request *request, struct matrix other) {
  struct matrix matrix = other;
  matrix.tensor = view_transpose(request, other.tensor, ROWS, COLUMNS);
  matrix.is_fixed_at_one[ROWS] = other.is_fixed_at_one[COLUMNS];
  matrix.is_fixed_at_one[COLUMNS] = other.is_fixed_at_one[ROWS];
  return matrix;
}

static struct matrix read_block(struct program *program, struct value value, struct matrix other) {
  struct request *request = program->request;
  struct extent sizes[2];
  int64_t strides[RANK_LIMIT];
  read_sizes(program, value, sizes);
  if (other.has_eigens_strides && tensor_element_strides(other.tensor, strides))
    return matrix_over(program, read_pointer(program, value), sizes, strides);

  int64_t starts[] = {read_extent(program, value, "m_startRow").value,
                      read_extent(program, value, "m_startCol").value};
  struct index_term terms[2];
  for (int d = ROWS; d <= COLUMNS; d++) {
    if (starts[d] < 0 || sizes[d].value < 0 ||
        starts[d] > other.tensor->sizes[d] - sizes[d].value) {
      error_set(&request->error, ERROR_INVALID, "the block lies outside what it views");
      return (struct matrix){0};
    }
    terms[d] = (struct index_term){
        .kind = TERM_SLICE, .start = starts[d], .stop = starts[d] + sizes[d].value, .step = 1};
  }
  return derived(index_apply(request, other.tensor, terms, 2), sizes);
}

/* A positive index is above the main diagonal. It is a column, whatever it was cut from. */
static struct matrix read_diagonal(struct program *program, struct value value,
                                   struct matrix other) {
  enum { DYNAMIC_INDEX = 0xffffff };
  int64_t index = argument_of(program, value.type, 1);
  if (index == DYNAMIC_INDEX)
    index = (int64_t)raw_member(program, value, "m_index.m_value");
  struct tensor *tensor = other.tensor;
  if (index < -tensor->sizes[ROWS] || index > tensor->sizes[COLUMNS])
    error_set(&program->request->error, ERROR_INVALID, "there is no diagonal %" PRId64, index);
  if (!require_in_memory(program->request, &other))
    return (struct matrix){0};
  int skipped = index < 0 ? ROWS : COLUMNS;
  int64_t distance = index < 0 ? -index : index;
  tensor->sizes[skipped] -= distance;
  tensor->sizes[ROWS] = MIN(tensor->sizes[ROWS], tensor->sizes[COLUMNS]);
  tensor->sizes[COLUMNS] = 1;
  struct affine *parts[] = {&tensor->place.direct, &tensor->place.pick};
  for (size_t i = 0; i < COUNT_OF(parts) && tensor->sizes[ROWS] > 0; i++) {
    parts[i]->offset += distance * parts[i]->strides[skipped];
    parts[i]->strides[ROWS] += parts[i]->strides[COLUMNS];
  }
  return (struct matrix){.tensor = tensor, .is_fixed_at_one[COLUMNS] = true};
}

/* Elements are taken in the order that its type states, however they are stored. */
static struct matrix read_reshaped(struct program *program, struct value value,
                                   struct matrix other) {
  enum { ARGUMENT_ORDER = 3 };
  struct request *request = program->request;
  struct extent sizes[2];
  read_sizes(program, value, sizes);
  bool by_rows = argument_of(program, value.type, ARGUMENT_ORDER) == ROW_MAJOR;
  if (sizes[ROWS].value < 0 || sizes[COLUMNS].value < 0 ||
      saturating_product(sizes[ROWS].value, sizes[COLUMNS].value) != tensor_count(other.tensor))
    error_set(&request->error, ERROR_INVALID, "its sizes do not agree with what it views");
  if (!require_in_memory(request, &other))
    return (struct matrix){0};
  int slowest = by_rows ? ROWS : COLUMNS;
  int64_t shape[] = {sizes[slowest].value, sizes[other_dimension(slowest)].value};
  struct tensor *tensor = view_transpose(request, other.tensor, ROWS, slowest);
  tensor = tensor ? view_reshape(request, tensor, shape, 2, true) : NULL;
  tensor = tensor ? view_transpose(request, tensor, ROWS, slowest) : NULL;
  if (tensor)
    tensor->why_read_only = NULL; /* PyTorch would have made a copy, but Eigen does not */
  return derived(tensor, sizes);
}

static struct matrix read_matrix(struct program *program, struct value value, int nesting) {
  const char *name = value.type->name;
  struct value inner;
  if (nesting > NESTING_LIMIT || value.type->size == 0) {
    raw_fail_for_members(program, value.type);
    return (struct matrix){0};
  }
  if (is_plain(name))
    return read_plain(program, value);
  if (!value_member(program, value, "m_expression|m_matrix|m_xpr", &inner))
    return read_map(program, value);
  struct matrix other = read_matrix(program, inner, nesting + 1);
  if (!other.tensor)
    return other;
  if (string_starts_with(name, "Eigen::Transpose<"))
    return transposed(program->request, other);
  if (string_starts_with(name, "Eigen::Diagonal<"))
    return read_diagonal(program, value, other);
  if (string_starts_with(name, "Eigen::Reshaped<"))
    return read_reshaped(program, value, other);
  if (string_starts_with(name, "Eigen::Block<") || string_starts_with(name, "Eigen::VectorBlock<"))
    return read_block(program, value, other);
  return other; /* .array() or .matrix() */
}

struct item eigen_item(struct program *program, struct value value) {
  struct request *request = program->request;
  struct matrix matrix = read_matrix(program, value, 0);
  if (!matrix.tensor)
    return item_from_text("");
  /* A type that is a vector loses the dimension that is fixed at 1. A 1x1 type keeps both. */
  if (request_ok(request) && matrix.is_fixed_at_one[ROWS] != matrix.is_fixed_at_one[COLUMNS])
    matrix.tensor = view_squeeze(request, matrix.tensor,
                                 &(int64_t){matrix.is_fixed_at_one[ROWS] ? ROWS : COLUMNS});
  if (!matrix.tensor)
    return item_from_text("");
  require_in_memory(request, &matrix);
  return item_from_tensor(matrix.tensor);
}
