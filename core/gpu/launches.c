#include "gpu/launches.h"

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

  struct launch launch = {.device = device, .row = gpu_dump_rows(dump, device, GPU_GRIDS)};
  while (gpu_dump_next_row(dump, &launch.row, &launch.grid, sizeof launch.grid)) {
    array_append(&launches->items, &launch, 1);
    add_host_thread(launches, launch.grid.host_thread);
  }

  row = gpu_dump_rows(dump, device, GPU_MULTIPROCESSORS);
  struct multiprocessor_row multiprocessor;
  while (!launches->has_fault &&
         gpu_dump_next_row(dump, &row, &multiprocessor, sizeof multiprocessor))
    launches->has_fault = multiprocessor.exception != 0;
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

bool launches_may_have_queue(const struct launches *launches) {
  const struct launch *items = launches->items.items;
  for (size_t i = 0; i < launches->items.count; i++)
    if (!items[i].grid.is_blocking)
      return true;
  return launches->items.count == 0 && launches->has_fault;
}

static bool points_into(const struct launch *launch, const struct gpu_dump *dump,
                        struct request *request, struct address_range range) {
  WITH_SCRATCH(request);
  const struct gpu_section *section = gpu_dump_child(dump, launch->row, GPU_PARAMETERS);
  const uint64_t *words = section ? gpu_dump_read_section(dump, section, request->arena) : NULL;
  if (!words)
    return true;
  for (size_t i = 0; i < section->size / sizeof *words; i++)
    if (range_contains(range, words[i]))
      return true;
  return false;
}

bool launches_point_into(const struct launches *launches, const struct gpu_dump *dump,
                         struct request *request, struct address_range range) {
  const struct launch *items = launches->items.items;
  for (size_t i = 0; i < launches->items.count; i++)
    if (points_into(&items[i], dump, request, range))
      return true;
  return false;
}
