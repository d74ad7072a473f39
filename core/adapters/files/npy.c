#include "adapters/files/npy.h"

#include "adapters/raw.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "memory/file_space.h"

#include <stdlib.h>
#include <string.h>

/* A file starts with six magic bytes, a major and a minor version, and the header's length. */
enum { MAGIC_BYTES = 6, MAJOR_VERSION_AT = 6, LENGTH_AT = 8 };
enum { HEADER_LIMIT = 1 << 16 };

static const char DAMAGED_HEADER[] = "has a damaged header";

/* What follows the key in the header, which is a Python dict; empty if it is absent. */
static const char *value_of(const char *header, const char *key) {
  const char *value = strstr(header, key);
  if (!value)
    return "";
  value += strlen(key);
  return value + strspn(value, "'\": ");
}

/* Parses a tuple such as `(2, 3)`, or Python 2's `(2L, 3L)`. Returns the rank, or -1. */
static int parse_shape(const char *text, int64_t *sizes) {
  if (*text != '(')
    return -1;
  text++;
  for (int rank = 0;; rank++) {
    text += strspn(text, "L, ");
    if (*text == ')')
      return rank;
    if (rank == RANK_LIMIT)
      return -1;
    char *end;
    sizes[rank] = strtoll(text, &end, 10);
    if (sizes[rank] < 0 || end == text)
      return -1;
    text = end;
  }
}

/* NumPy itself writes a kind and a size. Other writers may use any spelling that it reads. */
static const struct {
  const char *code;
  const char *name;
} TYPE_CODES[] = {
    {"?", "bool"},    {"b", "int8"},    {"B", "uint8"},     {"h", "int16"},
    {"H", "uint16"},  {"i", "int32"},   {"I", "uint32"},    {"l", "int64"},
    {"L", "uint64"},  {"q", "int64"},   {"Q", "uint64"},    {"e", "float16"},
    {"f", "float32"}, {"d", "float64"}, {"F", "complex64"}, {"D", "complex128"},
};

/* Parses a dtype such as `<f4`, `<f` or `float32`. Returns null if it is not one of plain numbers.
 */
static const struct dtype *parse_dtype(struct arena *arena, const char *text) {
  text += strspn(text, "<>|=");
  const char *spelling = arena_copy(arena, text, strcspn(text, "'\""));
  for (size_t i = 0; i < COUNT_OF(TYPE_CODES); i++)
    if (string_equals(spelling, TYPE_CODES[i].code))
      return dtype_named(TYPE_CODES[i].name);
  const struct dtype *named = dtype_named(spelling);
  if (named || !*spelling)
    return named && dtype_numpy_kind(named) ? named : NULL;
  char *end;
  uint64_t size = strtoul(spelling + 1, &end, 10);
  return *end ? NULL : raw_dtype_of_letter(arena, *spelling, size);
}

/* Makes `*array` from `header` and the `size` bytes at `data` in `file`. Returns what is wrong, or
 * null. */
static const char *view_elements(struct request *request, const char *header, struct space *file,
                                 uint64_t data, uint64_t size, struct tensor **array) {
  const char *dtype_text = value_of(header, "descr");
  const struct dtype *dtype = parse_dtype(request->arena, dtype_text);
  bool is_fortran = *value_of(header, "fortran_order") == 'T';
  struct raw_shape shape = {.order = is_fortran ? STRIDES_COLUMN_MAJOR : STRIDES_ROW_MAJOR};
  shape.rank = parse_shape(value_of(header, "shape"), shape.sizes);
  if (shape.rank < 0)
    return DAMAGED_HEADER;
  if (!dtype)
    return "does not hold plain numbers";
  struct attempt attempt = attempt_begin(request);
  *array = raw_view(request, dtype, file, data, &shape);
  (*array)->byte_swapped = *dtype_text == '>';
  if (!attempt_end(attempt, ERRORS_OF_MEMORY))
    return DAMAGED_HEADER;
  if ((uint64_t)saturating_product(tensor_count(*array), dtype->size) > size)
    return "is cut short";
  return NULL;
}

/* Makes `*array` from `file`, which has `size` bytes. Returns what is wrong, or null. */
static const char *read_file(struct request *request, struct space *file, uint64_t size,
                             struct tensor **array) {
  char prefix[LENGTH_AT];
  if (size < LENGTH_AT + sizeof(uint32_t) ||
      !space_read(file, request, READ_OBJECT, 0, prefix, sizeof prefix) ||
      memcmp(prefix, "\x93NUMPY", MAGIC_BYTES) != 0)
    return "is not a .npy file";
  size_t length_size = prefix[MAJOR_VERSION_AT] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
  uint64_t header_length = space_read_unsigned(file, request, LENGTH_AT, length_size);
  uint64_t header_at = LENGTH_AT + length_size;
  uint64_t data_at = header_at + header_length;
  if (header_length > HEADER_LIMIT || data_at > size)
    return DAMAGED_HEADER;
  char *header = arena_alloc(request->arena, header_length + 1, 1);
  space_read(file, request, READ_OBJECT, header_at, header, header_length);
  return view_elements(request, header, file, data_at, size - data_at, array);
}

struct tensor *npy_open(struct request *request, const char *path, const char *name) {
  uint64_t size;
  struct space *file = file_space_open(request, path, &size);
  if (!file)
    return NULL;
  struct tensor *array = NULL;
  const char *fault = read_file(request, file, size, &array);
  if (fault)
    error_set(&request->error, ERROR_REFUSED, "%s %s", name, fault);
  return request_ok(request) ? array : NULL;
}
