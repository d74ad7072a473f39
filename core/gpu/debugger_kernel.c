/* The kernel that cuda-gdb has selected, joined with the copy that it keeps of its cubin. */
#include "gpu/kernel.h"

#include "base/files.h"
#include "base/numbers.h"
#include "program/gpu_host.h"

#include <string.h>

static void read_code(struct arena *arena, const struct tl_kernel *selected,
                      struct kernel *kernel) {
  size_t size;
  char *image = (char *)files_read(arena, selected->cubin, CUBIN_LIMIT, &size, &(struct error){0});
  struct cubin_code at_pc;
  if (!image || !cubin_find(arena, image, size, selected->kernel_pc, &kernel->code))
    return;
  cubin_find(arena, image, size, selected->pc, &at_pc);
  kernel->code.function = at_pc.function;
}

static void read_parameters(struct program *program, struct kernel *kernel) {
  const struct kernel_parameter *parameters = kernel->code.parameters.items;
  size_t size = 0;
  for (size_t i = 0; i < kernel->code.parameters.count; i++)
    size = MAX(size, (size_t)parameters[i].offset + parameters[i].size);
  char *bytes = arena_alloc(program->request->arena, size, 1);
  if (!kernel->code.kernel ||
      (size > 0 && !gpu_host_read_parameters(program, kernel->code.parameters_at, bytes, size))) {
    kernel->why_no_parameters = "the debugger cannot read them";
    return;
  }
  kernel->parameters = bytes;
  kernel->parameter_bytes = size;
}

bool kernels_of_debugger(struct program *program, struct array *kernels) {
  struct arena *arena = program->request->arena;
  struct tl_kernel selected = {0};
  if (!gpu_host_describe_kernel(program, &selected))
    return false;
  struct kernel_thread *thread = ARENA_NEW(arena, struct kernel_thread, 1);
  memcpy(thread->block, selected.block, sizeof thread->block);
  memcpy(thread->thread, selected.thread, sizeof thread->thread);
  thread->count = selected.active_count;
  struct kernel kernel = {.device = selected.device,
                          .exception = selected.exception,
                          .pc = selected.pc,
                          .thread = thread};
  read_code(arena, &selected, &kernel);
  read_parameters(program, &kernel);
  *kernels = array_create(arena, sizeof kernel);
  array_append(kernels, &kernel, 1);
  return request_ok(program->request);
}
