#include "memory/gpu_host_space.h"

#include "base/host.h"
#include "base/numbers.h"

#include <inttypes.h>

/* cuda-gdb keeps only the low 32 bits of a size, and leaves the rest of its answer unwritten. */
enum { READ_LIMIT = 1 << 30 };

struct gpu_host_space {
  struct space space;
  const struct tl_host *host;
  bool is_dump;
};

static size_t read_by_host(struct space *space, struct request *request, uint64_t address,
                           void *buffer, size_t size) {
  const struct tl_host *host = ((const struct gpu_host_space *)space)->host;
  struct tl_call call;
  size = MIN(size, READ_LIMIT);
  return HOST_CALL(host, &request->error, &call, read_gpu_memory, address, buffer, size) ? size : 0;
}

/* cuda-gdb fails a read that spans two allocations, and does not say where they meet. */
static bool read_in_pieces(struct space *space, struct request *request, enum read_purpose purpose,
                           uint64_t address, void *buffer, size_t size) {
  (void)purpose;
  size_t done = 0;
  size_t piece = size;
  while (done < size && piece > 0) {
    size_t count = read_by_host(space, request, address + done, (char *)buffer + done, piece);
    done += count;
    piece = count ? size - done : piece / 2;
  }
  if (done == size)
    return true;
  if (!((const struct gpu_host_space *)space)->is_dump)
    return request_fail(request, ERROR_UNMAPPED,
                        "the debugger cannot read 0x%" PRIx64 " of the GPU", address + done);
  return request_fail(request, ERROR_NOT_IN_CORE,
                      "the debugger finds nothing at 0x%" PRIx64 " in the GPU dump: for managed "
                      "memory, name the dump with \"tensor config gpu-core FILE\"",
                      address + done);
}

struct space *gpu_host_space_create(struct arena *arena, const struct tl_host *host, bool is_dump) {
  static const struct space_operations OPERATIONS = {.read = read_by_host,
                                                     .recover = read_in_pieces};
  struct gpu_host_space *self = ARENA_NEW(arena, struct gpu_host_space, 1);
  self->space = (struct space){
      .operations = &OPERATIONS,
      .name = "the debugger",
      .is_program_memory = true,
      .why_read_only = "it cannot be set: a GPU's memory is only read",
  };
  self->host = host;
  self->is_dump = is_dump;
  return &self->space;
}
