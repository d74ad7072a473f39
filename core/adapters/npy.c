#include "adapters/npy.h"

#include "base/numbers.h"
#include "base/text.h"
#include "target/memory.h"
#include "tensor/shape.h"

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

/* `<f4`, without its byte order. */
static const struct dtype *dtype_described(struct arena *arena, const char *description) {
  static const char *const KINDS[][2] = {
      {"i", "int"}, {"u", "uint"}, {"f", "float"}, {"c", "complex"}};
  unsigned long size = *description ? strtoul(description + 1, NULL, 10) : 0;
  const struct dtype *dtype = *description == 'b' && size == 1 ? dtype_named("bool") : NULL;
  for (size_t i = 0; i < COUNT_OF(KINDS); i++)
    if (*description == *KINDS[i][0])
      dtype = dtype_named(arena_format(arena, "%s%lu", KINDS[i][1], 8 * size));
  return dtype && dtype_numpy_kind(dtype) ? dtype : NULL;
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
  const struct dtype *dtype =
      dtype_described(&target->arena, description + strspn(description, "<>|="));
  int64_t sizes[RANK_LIMIT], reversed[RANK_LIMIT];
  int rank = parse_shape(value_of(header, "shape"), sizes), sources[RANK_LIMIT];
  if (rank < 0 || !dtype)
    return rank < 0 ? "has a damaged header" : "does not hold plain numbers";
  for (int d = 0; d < rank; d++)
    reversed[d] = sizes[sources[d] = rank - 1 - d];
  bool by_column = *value_of(header, "fortran_order") == 'T';
  *array = tensor_over(target, dtype, start + data, rank, by_column ? reversed : sizes);
  (*array)->byte_swapped = *description == '>';
  if (by_column)
    tensor_arrange(*array, rank, sources);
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
