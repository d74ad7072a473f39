#include "adapters/npy.h"

#include "adapters/raw.h"
#include "base/numbers.h"
#include "base/text.h"
#include "target/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { HEADER_LIMIT = 1 << 16, MAGIC_BYTES = 6, LENGTH_AT = 8 };

/* What follows the key in the header, which is a Python dict; empty if it is absent. */
static const char *value_of(const char *header, const char *key) {
  const char *value = strstr(header, key);
  return value ? value + strlen(key) + strspn(value + strlen(key), "'\": ") : "";
}

/* Returns the rank, or -1. */
static int parse_shape(const char *text, int64_t *sizes) {
  if (*text++ != '(')
    return -1;
  for (int rank = 0; rank <= RANK_LIMIT; rank++) {
    char *end;
    text += strspn(text, "L, ");
    if (*text == ')')
      return rank;
    if (rank == RANK_LIMIT || (sizes[rank] = strtoll(text, &end, 10)) < 0 || end == text)
      break;
    text = end;
  }
  return -1;
}

/* Returns what is wrong, or null. */
static const char *describe(struct target *target, uint64_t start, uint64_t size,
                            struct tensor **array) {
  char magic[LENGTH_AT];
  if (size < LENGTH_AT + sizeof(uint32_t) || !memory_read(target, start, magic, sizeof magic) ||
      memcmp(magic, "\x93NUMPY", MAGIC_BYTES) != 0)
    return "is not a .npy file";
  size_t length_size = magic[MAGIC_BYTES] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
  uint64_t length = memory_unsigned(target, start + LENGTH_AT, length_size),
           data = LENGTH_AT + length_size + length;
  if (length > HEADER_LIMIT || data > size)
    return "has a damaged header";
  char *header = arena_alloc(&target->arena, length + 1, 1);
  memory_read(target, start + data - length, header, length);

  const char *description = value_of(header, "descr");
  const char *letter = description + strspn(description, "<>|=");
  const struct dtype *dtype =
      *letter ? raw_dtype_of_letter(&target->arena, *letter, strtoul(letter + 1, NULL, 10)) : NULL;
  struct raw_shape shape = {.order = *value_of(header, "fortran_order") == 'T'
                                         ? STRIDES_COLUMN_MAJOR
                                         : STRIDES_ROW_MAJOR};
  shape.rank = parse_shape(value_of(header, "shape"), shape.sizes);
  if (shape.rank < 0 || !dtype)
    return shape.rank < 0 ? "has a damaged header" : "does not hold plain numbers";
  *array = raw_view(target, dtype, start + data, &shape);
  (*array)->byte_swapped = *description == '>';
  if (error_clear(&target->error))
    return "has a damaged header";
  return (uint64_t)saturating_product(tensor_count(*array), dtype->size) > size - data
             ? "is cut short"
             : NULL;
}

struct tensor *npy_open(struct target *target, const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) {
    error_set(&target->error, ERROR_REFUSED, "cannot open %s: %s", path, strerror(errno));
    return NULL;
  }
  struct stat status;
  uint64_t size =
      fstat(file, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
  struct tensor *array = NULL;
  const char *fault = describe(target, memory_lend_file(target, file, size), size, &array);
  if (fault)
    error_set(&target->error, ERROR_REFUSED, "%s %s", path, fault);
  return target_ok(target) ? array : NULL;
}
