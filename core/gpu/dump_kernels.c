/* The kernels of a dump: its launches, joined with their code and with the fault. */
#include "gpu/dump_fault.h"
#include "gpu/kernel.h"

#include "base/text.h"

/* A GPU runs at most 128 kernels at once, and each one's cubin has to be read. */
enum { KERNEL_LIMIT = 1024 };

struct reading {
  struct request *request;
  const struct gpu_dump *dump;
};

static bool find_in_module(struct reading reading, struct gpu_row module, uint64_t address,
                           struct cubin_code *code) {
  struct request *request = reading.request;
  struct arena *lasting = request->arena;
  WITH_SCRATCH(request);
  const struct gpu_section *cubin = gpu_dump_child(reading.dump, module, GPU_CODE);
  void *image = cubin ? gpu_dump_read_section(reading.dump, cubin, request->arena) : NULL;
  return image && cubin_find(lasting, image, cubin->size, address, code);
}

/* Looks only in the module of `grid`, unless that is null. */
static struct cubin_code find_code(struct reading reading, struct gpu_row device,
                                   const struct grid_row *grid, uint64_t address) {
  const struct gpu_dump *dump = reading.dump;
  struct cubin_code code;
  struct gpu_row context = gpu_dump_rows(dump, device, GPU_CONTEXTS);
  struct context_row context_fields;
  while (gpu_dump_next_row(dump, &context, &context_fields, sizeof context_fields)) {
    struct gpu_row module = gpu_dump_rows(dump, context, GPU_MODULES);
    struct module_row fields;
    while (request_keep_going(reading.request, "reading kernels", 0) &&
           gpu_dump_next_row(dump, &module, &fields, sizeof fields))
      if ((!grid || grid->module == fields.handle) &&
          find_in_module(reading, module, address, &code))
        return code;
  }
  return (struct cubin_code){0};
}

static struct kernel kernel_on(struct reading reading, struct gpu_row device) {
  struct device_row fields;
  gpu_dump_read_row(reading.dump, device, &fields, sizeof fields);
  return (struct kernel){.device = fields.id,
                         .device_name =
                             gpu_dump_string(reading.dump, fields.name, reading.request->arena)};
}

static struct kernel read_launch(struct reading reading, const struct launch *launch) {
  struct kernel kernel = kernel_on(reading, launch->device);
  kernel.grid = &launch->grid;
  kernel.code = find_code(reading, launch->device, kernel.grid, kernel.grid->entry);
  kernel.parameters = launch->parameters;
  kernel.parameter_bytes = launch->parameter_bytes;
  if (!kernel.parameters)
    kernel.why_no_parameters =
        "the dump was made without them: take skip_constbank_memory and skip_global_memory out of "
        "CUDA_COREDUMP_GENERATION_FLAGS, and unset CUDA_ENABLE_LIGHTWEIGHT_COREDUMP";
  return kernel;
}

/* Returns the place of the launch that has faulted among `kernels`, or their count if it is none.
 */
static size_t find_faulted(const struct gpu *gpu, const struct array *kernels,
                           const struct dump_fault *fault, const char *symbol_at_fault) {
  const struct launch *launches = gpu->launches.items.items;
  const struct kernel *items = kernels->items;
  size_t found = kernels->count;
  for (size_t i = 0; i < kernels->count; i++) {
    if (launches[i].device.number != fault->device.number)
      continue;
    if (fault->has_warp && launches[i].grid.id == fault->grid)
      return i;
    if (fault->has_warp || !string_equals(items[i].code.kernel, symbol_at_fault))
      continue;
    if (found < kernels->count) /* two launches of that kernel, and nothing to choose by */
      return kernels->count;
    found = i;
  }
  return found;
}

static void add_fault(struct reading reading, const struct gpu *gpu, struct dump_fault *fault,
                      struct array *kernels) {
  struct cubin_code at_fault = {0};
  if (!fault->has_warp)
    at_fault = find_code(reading, fault->device, NULL, fault->pc);
  size_t place = find_faulted(gpu, kernels, fault, at_fault.kernel);
  if (place == kernels->count) {
    struct kernel ended = kernel_on(reading, fault->device);
    ended.why_no_parameters = "the dump does not say which launch it was: that had probably ended "
                              "by the time that the fault was noticed";
    array_append(kernels, &ended, 1);
  }
  struct kernel *items = kernels->items;
  struct kernel faulted = items[place];
  faulted.exception = fault->exception;
  faulted.is_trapped = fault->is_trapped;
  faulted.pc = fault->pc;
  if (fault->has_warp) {
    faulted.thread = &fault->thread;
    at_fault = find_code(reading, fault->device, faulted.grid, fault->pc);
  }
  if (!faulted.code.kernel)
    faulted.code = at_fault;
  faulted.code.function = at_fault.function;
  items[place] = items[0];
  items[0] = faulted;
}

bool kernels_of_dump(struct request *request, const struct gpu *gpu, struct array *kernels) {
  struct reading reading = {.request = request, .dump = gpu->dump};
  const struct launch *launches = gpu->launches.items.items;
  if (gpu->launches.items.count > KERNEL_LIMIT)
    return request_refuse(request, "%s lists %zu kernels, which is over the limit of %d",
                          gpu->dump->name, gpu->launches.items.count, KERNEL_LIMIT);
  *kernels = array_create(request->arena, sizeof(struct kernel));
  for (size_t i = 0; i < gpu->launches.items.count; i++) {
    struct kernel kernel = read_launch(reading, &launches[i]);
    array_append(kernels, &kernel, 1);
  }
  struct dump_fault *fault = ARENA_NEW(request->arena, struct dump_fault, 1);
  if (dump_find_fault(gpu->dump, request, fault))
    add_fault(reading, gpu, fault, kernels);
  return request_ok(request);
}
