#include "memory/host_space.h"

#include "base/host.h"

struct host_space {
  struct space space;
  const struct tl_host *host;
};

static const struct tl_host *host_of(const struct space *space) {
  return ((const struct host_space *)space)->host;
}

static size_t read_by_host(struct space *space, struct request *request, uint64_t address,
                           void *buffer, size_t size) {
  struct tl_call call;
  if (!HOST_CALL(host_of(space), &request->error, &call, read_memory, address, buffer, size))
    return 0;
  return size;
}

static bool write_by_host(struct space *space, struct request *request, uint64_t address,
                          const void *bytes, size_t size) {
  struct tl_call call;
  return HOST_CALL(host_of(space), &request->error, &call, write_memory, address, bytes, size);
}

static bool is_host_memory(struct space *space, struct request *request, uint64_t address) {
  struct tl_call call;
  return HOST_CALL(host_of(space), &request->error, &call, check_readable, address);
}

static struct regions list_regions(struct space *space, struct request *request) {
  struct array ranges = array_create(request->arena, sizeof(struct address_range));
  struct tl_call call;
  struct tl_region region = {0};
  for (uint32_t i = 0;
       HOST_CALL(host_of(space), &request->error, &call, describe_region, i, &region); i++)
    if (region.writable)
      regions_append(&ranges, region.start, region.end);
  struct tl_gpu gpu = {0};
  if (ranges.count == 0 && HOST_CALL(host_of(space), &request->error, &call, describe_gpu, &gpu) &&
      gpu.is_dump)
    error_set(&request->error, ERROR_REFUSED,
              "shapes and names are in the host's core: open both, with \"target core CORE DUMP\"");
  if (ranges.count == 0)
    error_set(&request->error, ERROR_REFUSED,
              "the debugger cannot list this target's memory: dump a core, or use GDB");
  return (struct regions){.items = ranges.items, .count = ranges.count};
}

struct space *host_space_create(struct arena *arena, const struct tl_host *host) {
  static const struct space_operations OPERATIONS = {
      .read = read_by_host,
      .write = write_by_host,
      .is_host_memory = is_host_memory,
      .list_regions = list_regions,
  };
  struct host_space *self = ARENA_NEW(arena, struct host_space, 1);
  self->space =
      (struct space){.operations = &OPERATIONS, .name = "the debugger", .is_program_memory = true};
  self->host = host;
  return &self->space;
}
