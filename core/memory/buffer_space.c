#include "memory/buffer_space.h"

#include "base/numbers.h"

#include <string.h>

struct buffer_space {
  struct space space;
  const char *bytes;
  size_t size;
};

static size_t read_buffer(struct space *space, struct request *request, uint64_t address,
                          void *buffer, size_t size) {
  (void)request;
  const struct buffer_space *self = (const struct buffer_space *)space;
  if (address >= self->size)
    return 0;
  size_t count = MIN(size, self->size - address);
  memcpy(buffer, self->bytes + address, count);
  return count;
}

struct space *buffer_space_create(struct arena *arena, const void *bytes, size_t size) {
  static const struct space_operations OPERATIONS = {.read = read_buffer};
  struct buffer_space *self = ARENA_NEW(arena, struct buffer_space, 1);
  self->space = (struct space){
      .operations = &OPERATIONS,
      .name = "a copied value",
      .is_direct = true,
      .why_read_only = "it cannot be set: it is not in the program's memory",
  };
  self->bytes = bytes;
  self->size = size;
  return &self->space;
}
