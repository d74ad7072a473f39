#include "memory/closed_space.h"

struct readable_space {
  struct space space;
  struct space *reader;
};

static bool refuse(const struct space *space, struct request *request) {
  return request_refuse(request, "%s", space->why_read_only);
}

static size_t read_nothing(struct space *space, struct request *request, uint64_t address,
                           void *buffer, size_t size) {
  (void)space, (void)request, (void)address, (void)buffer, (void)size;
  return 0;
}

static bool explain(struct space *space, struct request *request, enum read_purpose purpose,
                    uint64_t address, void *buffer, size_t size) {
  (void)purpose, (void)address, (void)buffer, (void)size;
  return refuse(space, request);
}

static bool is_host_memory(struct space *space, struct request *request, uint64_t address) {
  (void)address;
  return refuse(space, request);
}

static struct regions list_regions(struct space *space, struct request *request) {
  refuse(space, request);
  return (struct regions){0};
}

struct space *closed_space_create(struct arena *arena, const char *reason) {
  static const struct space_operations OPERATIONS = {
      .read = read_nothing,
      .recover = explain,
      .is_host_memory = is_host_memory,
      .list_regions = list_regions,
  };
  struct space *space = ARENA_NEW(arena, struct space, 1);
  *space = (struct space){.operations = &OPERATIONS,
                          .name = "nothing",
                          .is_program_memory = true,
                          .why_read_only = arena_format(arena, "%s", reason)};
  return space;
}

static size_t read_through(struct space *space, struct request *request, uint64_t address,
                           void *buffer, size_t size) {
  struct space *reader = ((struct readable_space *)space)->reader;
  return space_read_some(reader, request, address, buffer, size);
}

struct space *closed_space_create_readable(struct arena *arena, const char *reason,
                                           struct space *reader) {
  static const struct space_operations OPERATIONS = {
      .read = read_through,
      .is_host_memory = is_host_memory,
      .list_regions = list_regions,
  };
  struct readable_space *self = ARENA_NEW(arena, struct readable_space, 1);
  self->space = (struct space){.operations = &OPERATIONS,
                               .name = reader->name,
                               .is_program_memory = true,
                               .why_read_only = arena_format(arena, "%s", reason)};
  self->reader = reader;
  return &self->space;
}
