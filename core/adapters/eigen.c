#include "adapters/eigen.h"

#include "adapters/raw.h"
#include "base/numbers.h"
#include "base/text.h"
#include "target/containers.h"

#include <string.h>

enum { ROWS, COLUMNS, DYNAMIC = -1, ROW_MAJOR = 1, NESTING_LIMIT = 16 };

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

static bool has_word(const char *words, const char *start, size_t length) {
  for (const char *word = words; *word; word += strcspn(word, "|") + 1)
    if (strcspn(word, "|") == length && strncmp(word, start, length) == 0)
      return true;
  return false;
}

bool eigen_accepts(const char *name) {
  static const char VIEWS[] = "Eigen::Map|Eigen::Ref|Eigen::Block|Eigen::VectorBlock|Eigen::"
                              "Transpose|Eigen::ArrayWrapper|Eigen::MatrixWrapper|";
  static const char SCALARS[] =
      "float|double|bool|char|signed char|unsigned char|short|unsigned short|int|unsigned "
      "int|long|unsigned long|long long|unsigned long "
      "long|Eigen::half|Eigen::bfloat16|std::complex<float>|std::complex<double>|";
  while (strchr(name, '<') && has_word(VIEWS, name, strcspn(name, "<")))
    name = strchr(name, '<') + 1;
  const char *scalar = is_plain(name) ? strchr(name, '<') + 1 : "";
  return has_word(SCALARS, scalar, strcspn(scalar, ","));
}

static int64_t argument_of(struct target *target, const struct type *type, int index) {
  int64_t number = 0;
  if (!type_argument_number(target, type, index, &number))
    raw_lacks_members(target, type);
  return number;
}

static struct value member_of(struct target *target, struct value value, const char *path) {
  struct value member = {type_from_handle(target, 0), 0};
  if (!value_member(target, value, path, &member))
    raw_lacks_members(target, value.type);
  return member;
}

/* Of a variable_if_dynamic<Index, N>. */
static struct extent read_extent(struct target *target, struct value value, const char *path) {
  struct value holder = member_of(target, value, path);
  int64_t fixed = argument_of(target, holder.type, 1);
  return (struct extent){fixed == DYNAMIC ? (int64_t)raw_member(target, holder, "m_value") : fixed,
                         fixed != DYNAMIC};
}

/* The dimension along which a Matrix or Array of this type keeps elements together. */
static int inner_dimension(struct target *target, const struct type *plain) {
  return argument_of(target, plain, 3) & ROW_MAJOR ? COLUMNS : ROWS;
}

static void read_plain(struct target *target, struct value value, struct matrix *matrix) {
  static const char *const SIZES[] = {"m_storage.m_rows", "m_storage.m_cols"};
  for (int d = ROWS; d <= COLUMNS; d++) {
    int64_t fixed = argument_of(target, value.type, 1 + d);
    matrix->sizes[d] = (struct extent){
        fixed == DYNAMIC ? (int64_t)raw_member(target, value, SIZES[d]) : fixed, fixed != DYNAMIC};
  }
  int inner = inner_dimension(target, value.type);
  matrix->strides[inner] = 1;
  matrix->strides[!inner] = matrix->sizes[inner].value;
  matrix->data = (struct span){.first = {type_argument(target, value.type, 0), 0}};
  if (matrix->sizes[ROWS].value && matrix->sizes[COLUMNS].value)
    value_span(target, member_of(target, value, "m_storage.m_data.array|m_storage.m_data"),
               &matrix->data);
}

/* A stride that is fixed at 0 stands for the natural one. */
static void read_strides(struct target *target, struct value value, struct matrix *matrix) {
  struct extent step = read_extent(target, value, "m_stride.m_inner"),
                leap = read_extent(target, value, "m_stride.m_outer");
  int inner = inner_dimension(target, type_argument(target, value.type, 0));
  matrix->strides[inner] = step.is_fixed && step.value == 0 ? 1 : step.value;
  int64_t spread = string_starts_with(value.type->name, "Eigen::Map<") ? matrix->strides[inner] : 1;
  matrix->strides[!inner] = leap.is_fixed && leap.value == 0
                                ? saturating_product(matrix->sizes[inner].value, spread)
                                : leap.value;
}

static void read_matrix(struct target *target, struct value value, int nesting,
                        struct matrix *matrix) {
  struct value inner;
  if (nesting > NESTING_LIMIT || value.type->size == 0)
    raw_lacks_members(target, value.type);
  else if (is_plain(value.type->name))
    read_plain(target, value, matrix);
  else if (value_member(target, value, "m_expression", &inner))
    read_matrix(target, inner, nesting + 1, matrix);
  else if (value_member(target, value, "m_matrix", &inner)) { /* a transpose */
    read_matrix(target, inner, nesting + 1, matrix);
    *matrix = (struct matrix){matrix->data,
                              {matrix->sizes[COLUMNS], matrix->sizes[ROWS]},
                              {matrix->strides[COLUMNS], matrix->strides[ROWS]}};
  } else {
    bool is_block = value_member(target, value, "m_xpr", &inner);
    if (is_block) /* it has the strides of what it was cut from */
      read_matrix(target, inner, nesting + 1, matrix);
    matrix->sizes[ROWS] = read_extent(target, value, "m_rows");
    matrix->sizes[COLUMNS] = read_extent(target, value, "m_cols");
    value_span(target, member_of(target, value, "m_data"), &matrix->data);
    if (!is_block)
      read_strides(target, value, matrix);
  }
}

struct item eigen_item(struct target *target, struct value value) {
  struct matrix matrix = {.data.first.type = value.type};
  read_matrix(target, value, 0, &matrix);
  const struct dtype *dtype = raw_dtype_of_type(target, matrix.data.first.type);
  if (!dtype || !target_ok(target))
    return raw_lacks_members(target, value.type);
  bool is_single[2];
  for (int d = ROWS; d <= COLUMNS; d++)
    is_single[d] = matrix.sizes[d].is_fixed && matrix.sizes[d].value == 1;
  struct raw_shape shape = {.order = STRIDES_IN_ELEMENTS};
  for (int d = ROWS; d <= COLUMNS; d++)
    if (!is_single[d] || is_single[!d]) { /* a vector by its type has one dimension */
      shape.sizes[shape.rank] = matrix.sizes[d].value;
      shape.strides[shape.rank++] = matrix.strides[d];
    }
  struct tensor *tensor = raw_view(target, dtype, matrix.data.first.address, &shape);
  raw_require_within_span(target, tensor, &matrix.data);
  return item_from_tensor(raw_on_host(target, tensor));
}
