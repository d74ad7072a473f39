#include "gpu/launches.h"

#include <string.h>

static void add_host_thread(struct launches *launches, uint32_t thread) {
  if (thread != 0)
    array_append(&launches->host_threads, &thread, 1);
}

static void read_device(const struct gpu_dump *dump, struct gpu_row device,
                        struct launches *launches) {
  struct gpu_row row = gpu_dump_rows(dump, device, GPU_CONTEXTS);
  struct context_row context;
  while (gpu_dump_next_row(dump, &row, &context, sizeof context))
    add_host_thread(launches, context.host_thread);

  row = gpu_dump_rows(dump, device, GPU_GRIDS);
  struct grid_row grid;
  while (gpu_dump_next_row(dump, &row, &grid, sizeof grid)) {
    struct launch launch = {.device = device, .grid = grid};
    const struct gpu_section *section = gpu_dump_child(dump, row, GPU_PARAMETERS);
    if (section) {
      launch.parameters = gpu_dump_read_section(dump, section, launches->items.arena);
      launch.parameter_bytes = section->size;
    }
    array_append(&launches->items, &launch, 1);
    add_host_thread(launches, grid.host_thread);
  }
}

struct launches launches_read(const struct gpu_dump *dump, struct arena *arena) {
  struct launches launches = {.items = array_create(arena, sizeof(struct launch)),
                              .host_threads = array_create(arena, sizeof(uint32_t))};
  struct gpu_row device = gpu_dump_rows(dump, (struct gpu_row){0}, GPU_DEVICES);
  struct device_row fields;
  while (gpu_dump_next_row(dump, &device, &fields, sizeof fields))
    read_device(dump, device, &launches);
  return launches;
}

static bool has_fault(const struct gpu_dump *dump) {
  struct gpu_row device = gpu_dump_rows(dump, (struct gpu_row){0}, GPU_DEVICES);
  struct device_row fields;
  while (gpu_dump_next_row(dump, &device, &fields, sizeof fields)) {
    struct gpu_row row = gpu_dump_rows(dump, device, GPU_MULTIPROCESSORS);
    struct multiprocessor_row multiprocessor;
    while (gpu_dump_next_row(dump, &row, &multiprocessor, sizeof multiprocessor))
      if (multiprocessor.exception)
        return true;
  }
  return false;
}

bool launches_may_have_queue(const struct launches *launches, const struct gpu_dump *dump) {
  const struct launch *items = launches->items.items;
  if (launches->items.count == 0) /* a launch may have ended before its fault was noticed */
    return has_fault(dump);
  for (size_t i = 0; i < launches->items.count; i++)
    if (!items[i].grid.is_blocking)
      return true;
  return false;
}

static bool points_into(const struct launch *launch, struct address_range range) {
  if (!launch->parameters)
    return true;
  uint64_t word;
  for (size_t at = 0; at + sizeof word <= launch->parameter_bytes; at += sizeof word) {
    memcpy(&word, launch->parameters + at, sizeof word);
    if (range_contains(range, word))
      return true;
  }
  return false;
}

bool launches_point_into(const struct launches *launches, struct address_range range) {
  const struct launch *items = launches->items.items;
  for (size_t i = 0; i < launches->items.count; i++)
    if (points_into(&items[i], range))
      return true;
  return false;
}
