#include "adapters/eigen.h"

#include "adapters/raw.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/containers.h"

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
  struct span data;
  struct extent sizes[2];
  int64_t strides[2];
};

static bool is_plain(const char *name) {
  return string_starts_with(name, "Eigen::Matrix<") || string_starts_with(name, "Eigen::Array<");
}

/* Whether the first `length` characters of `text` are one of `names`, which ends with null. */
static bool is_one_of(const char *const *names, const char *text, size_t length) {
  for (; *names; names++)
    if (strlen(*names) == length && strncmp(*names, text, length) == 0)
      return true;
  return false;
}

bool eigen_accepts(const char *name) {
  static const char *const VIEWS[] = {
      "Eigen::Map",       "Eigen::Ref",          "Eigen::Block",         "Eigen::VectorBlock",
      "Eigen::Transpose", "Eigen::ArrayWrapper", "Eigen::MatrixWrapper", NULL};
  static const char *const SCALARS[] = {"float",
                                        "double",
                                        "bool",
                                        "char",
                                        "signed char",
                                        "unsigned char",
                                        "short",
                                        "unsigned short",
                                        "int",
                                        "unsigned int",
                                        "long",
                                        "unsigned long",
                                        "long long",
                                        "unsigned long long",
                                        "Eigen::half",
                                        "Eigen::bfloat16",
                                        "std::complex<float>",
                                        "std::complex<double>",
                                        NULL};
  /* A view's first template argument is what it views. */
  while (strchr(name, '<') && is_one_of(VIEWS, name, strcspn(name, "<")))
    name = strchr(name, '<') + 1;
  if (!is_plain(name))
    return false;
  const char *scalar = strchr(name, '<') + 1;
  return is_one_of(SCALARS, scalar, strcspn(scalar, ","));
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

static void read_plain(struct program *program, struct value value, struct matrix *matrix) {
  matrix->sizes[ROWS] = extent_from(program, value, ARGUMENT_ROWS, "m_storage.m_rows");
  matrix->sizes[COLUMNS] = extent_from(program, value, ARGUMENT_ROWS + 1, "m_storage.m_cols");
  int inner = inner_dimension(program, value.type);
  matrix->strides[inner] = 1;
  matrix->strides[other_dimension(inner)] = matrix->sizes[inner].value;
  matrix->data = (struct span){
      .first = value_in_program(program, type_argument(program, value.type, ARGUMENT_SCALAR), 0)};
  if (matrix->sizes[ROWS].value && matrix->sizes[COLUMNS].value)
    value_span(program, member_of(program, value, "m_storage.m_data.array|m_storage.m_data"),
               &matrix->data);
}

/* Reads the strides of a Map or a Ref. One that is fixed at 0 stands for the natural one. */
static void read_strides(struct program *program, struct value value, struct matrix *matrix) {
  struct extent inner_stride = read_extent(program, value, "m_stride.m_inner");
  struct extent outer_stride = read_extent(program, value, "m_stride.m_outer");
  int inner = inner_dimension(program, type_argument(program, value.type, 0));
  int outer = other_dimension(inner);
  matrix->strides[inner] = is_fixed_at(inner_stride, 0) ? 1 : inner_stride.value;
  if (!is_fixed_at(outer_stride, 0))
    matrix->strides[outer] = outer_stride.value;
  else if (string_starts_with(value.type->name, "Eigen::Map<"))
    matrix->strides[outer] = saturating_product(matrix->sizes[inner].value, matrix->strides[inner]);
  else
    matrix->strides[outer] = matrix->sizes[inner].value;
}

static struct matrix transposed(const struct matrix *matrix) {
  return (struct matrix){.data = matrix->data,
                         .sizes = {matrix->sizes[COLUMNS], matrix->sizes[ROWS]},
                         .strides = {matrix->strides[COLUMNS], matrix->strides[ROWS]}};
}

static void read_matrix(struct program *program, struct value value, int nesting,
                        struct matrix *matrix) {
  struct value inner;
  if (nesting > NESTING_LIMIT || value.type->size == 0)
    raw_fail_for_members(program, value.type);
  else if (is_plain(value.type->name))
    read_plain(program, value, matrix);
  else if (value_member(program, value, "m_expression", &inner))
    read_matrix(program, inner, nesting + 1, matrix);
  else if (value_member(program, value, "m_matrix", &inner)) { /* a transpose */
    read_matrix(program, inner, nesting + 1, matrix);
    *matrix = transposed(matrix);
  } else {
    bool is_block = value_member(program, value, "m_xpr", &inner);
    if (is_block) /* it has the strides of what it was cut from */
      read_matrix(program, inner, nesting + 1, matrix);
    matrix->sizes[ROWS] = read_extent(program, value, "m_rows");
    matrix->sizes[COLUMNS] = read_extent(program, value, "m_cols");
    value_span(program, member_of(program, value, "m_data"), &matrix->data);
    if (!is_block)
      read_strides(program, value, matrix);
  }
}

/* A type that is a vector loses the dimension that is fixed at 1. A 1x1 type keeps both. */
static struct raw_shape shape_of(const struct matrix *matrix) {
  struct raw_shape shape = {.order = STRIDES_IN_ELEMENTS};
  for (int d = ROWS; d <= COLUMNS; d++) {
    if (is_fixed_at(matrix->sizes[d], 1) && !is_fixed_at(matrix->sizes[other_dimension(d)], 1))
      continue;
    shape.sizes[shape.rank] = matrix->sizes[d].value;
    shape.strides[shape.rank] = matrix->strides[d];
    shape.rank++;
  }
  return shape;
}

struct item eigen_item(struct program *program, struct value value) {
  struct matrix matrix = {.data.first = value_in_program(program, value.type, 0)};
  read_matrix(program, value, 0, &matrix);
  const struct dtype *dtype = raw_dtype_of_type(program, matrix.data.first.type);
  if (!dtype || !request_ok(program->request))
    return raw_fail_for_members(program, value.type);
  struct raw_shape shape = shape_of(&matrix);
  struct tensor *tensor =
      raw_view(program->request, dtype, matrix.data.first.space, matrix.data.first.address, &shape);
  raw_require_within_span(program->request, tensor, &matrix.data);
  return item_from_tensor(raw_on_host(program->request, tensor));
}
