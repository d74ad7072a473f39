#include "memory/gpu_dump_space.h"

#include <inttypes.h>

struct gpu_dump_space {
  struct space space;
  const struct gpu_dump *dump;
};

static const struct gpu_dump *dump_of(const struct space *space) {
  return ((const struct gpu_dump_space *)space)->dump;
}

static size_t read_dumped(struct space *space, struct request *request, uint64_t address,
                          void *buffer, size_t size) {
  (void)request;
  return core_file_read(&dump_of(space)->memory, address, buffer, size);
}

static bool explain_gap(const struct gpu_dump *dump, struct request *request, uint64_t address) {
  if (core_file_segment(&dump->memory, address))
    return request_fail(request, ERROR_NOT_IN_CORE, "the GPU dump is cut short before 0x%" PRIx64,
                        address);
  if (gpu_dump_lacks_memory(dump))
    return request_fail(request, ERROR_NOT_IN_CORE,
                        "the GPU dump was made without global memory: take skip_global_memory out "
                        "of CUDA_COREDUMP_GENERATION_FLAGS, and unset "
                        "CUDA_ENABLE_LIGHTWEIGHT_COREDUMP");
  return request_fail(request, ERROR_NOT_IN_CORE, "the GPU dump has nothing at 0x%" PRIx64,
                      address);
}

/* A small read is widened first, which fails near the end of a section. */
static bool read_exactly(struct space *space, struct request *request, enum read_purpose purpose,
                         uint64_t address, void *buffer, size_t size) {
  (void)purpose;
  size_t count = read_dumped(space, request, address, buffer, size);
  return count == size || explain_gap(dump_of(space), request, address + count);
}

struct space *gpu_dump_space_create(struct arena *arena, const struct gpu_dump *dump) {
  static const struct space_operations OPERATIONS = {.read = read_dumped, .recover = read_exactly};
  struct gpu_dump_space *self = ARENA_NEW(arena, struct gpu_dump_space, 1);
  self->space = (struct space){
      .operations = &OPERATIONS,
      .name = dump->name,
      .is_program_memory = true,
      .is_direct = true,
      .why_read_only = "it cannot be set: it is in a GPU dump",
  };
  self->dump = dump;
  return &self->space;
}
