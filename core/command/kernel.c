#include "command/kernel.h"

#include "base/attempt.h"
#include "command/kernel_parameters.h"
#include "command/naming.h"
#include "gpu/kernel.h"
#include "program/signature.h"
#include "render/forms/kernel.h"
#include "search/rows.h"

#include <stdlib.h>

static void add_triple(struct result *record, const char *key, const uint32_t *triple) {
  if (triple)
    result_add_integers(record, key, (const int64_t[]){triple[0], triple[1], triple[2]}, 3);
  else
    result_add_null(record, key);
}

static void describe_identity(struct result *record, const struct kernel *kernel) {
  const char *name = signature_demangle(record->arena, kernel->code.kernel);
  result_add_text(record, "kernel", name);
  result_add_flag(result_details(record), "is_abridged",
                  name && string_ends_with(name, SIGNATURE_ABRIDGED));
  result_add_text(record, "symbol", kernel->code.kernel);
  result_add_unsigned(record, "device", kernel->device);
}

static void describe_state(struct result *record, const struct kernel *kernel) {
  const struct kernel_thread *thread = kernel->thread;
  const struct grid_row *grid = kernel->grid;
  result_add_text(record, "device_name", kernel->device_name);
  result_add_text(record, "exception", kernel_fault_name(record->arena, kernel));
  result_add_optional_address(record, "pc", kernel->pc);
  result_add_text(record, "function", signature_demangle(record->arena, kernel->code.function));
  add_triple(record, "block", thread ? thread->block : NULL);
  add_triple(record, "thread", thread ? thread->thread : NULL);
  result_add_unsigned(record, "thread_count", thread ? thread->count : 0);
  add_triple(record, "grid_size", grid ? grid->grid_size : NULL);
  add_triple(record, "block_size", grid ? grid->block_size : NULL);
}

static void describe_others(struct result *record, const struct array *kernels, size_t chosen) {
  struct result *others = result_add_list(record, "others");
  for (size_t i = 0; i < kernels->count; i++) {
    if (i == chosen)
      continue;
    const struct kernel *kernel = (const struct kernel *)kernels->items + i;
    struct result *other = result_add_record(others, NULL);
    result_add_unsigned(other, "number", i);
    describe_identity(other, kernel);
    result_add_text(other, "exception", kernel_fault_name(record->arena, kernel));
  }
}

/* The kernel and its fault are worth showing with no host core, or one that has no tensors. */
static const struct census *try_census(struct invocation *invocation, const struct census *taken) {
  struct request *request = invocation->request;
  struct census *census = ARENA_NEW(request->arena, struct census, 1);
  struct error failure;
  struct attempt attempt = attempt_begin(request);
  if (invocation->program->why_not_at_hand)
    error_set(&request->error, ERROR_REFUSED, "that takes the host's core, or its stopped process");
  else if (taken)
    *census = *taken;
  else
    naming_require_census(invocation, census);
  if (attempt_end_keeping(attempt, ERRORS_OF_ANY_KIND, &failure)) {
    rows_describe_gaps(invocation->result, census);
    return census;
  }
  if (failure.kind != ERROR_NONE)
    result_add_text(invocation->result, "why_unmatched",
                    arena_format(request->arena, "%s", failure.message));
  return NULL;
}

static void describe_parameters(struct invocation *invocation, const struct gpu *gpu,
                                const struct kernel *kernel, const struct census *census) {
  struct request *request = invocation->request;
  result_add_text(invocation->result, "why_no_parameters", kernel->why_no_parameters);
  result_add_null(invocation->result, "why_unmatched");
  struct result *list = result_add_list(invocation->result, "parameters");
  if (!kernel->parameters || kernel->parameter_bytes == 0)
    return;
  struct parameter_matching matching = {.program = invocation->program,
                                        .census = try_census(invocation, census),
                                        .tensor_limit =
                                            (size_t)invocation->options.numbers[OPTION_LIMIT]};
  result_add_flag(result_details(invocation->result), "shows_aliases",
                  command_has(invocation, OPTION(LIMIT)));
  bool host_went_on = gpu->may_have_queue || !invocation->program->core;
  if (kernel_parameters_describe(list, kernel, &matching) > 0 && host_went_on)
    request_add_note(request,
                     "these tensors have the memory now, but the host has run on since the launch, "
                     "and may have freed and reused it (CUDA_LAUNCH_BLOCKING=1 makes it wait)");
}

static bool choose(struct invocation *invocation, size_t count, size_t *chosen) {
  char *end;
  *chosen = strtoul(invocation->arguments, &end, 10);
  if (*end)
    return command_refuse_usage(invocation);
  if (*invocation->arguments && *chosen >= count)
    return request_refuse(invocation->request, "there is no kernel %s: the GPU has %zu, from 0",
                          invocation->arguments, count);
  return true;
}

static bool list_kernels(struct program *program, const struct gpu *gpu, struct array *kernels) {
  if (!gpu)
    return request_refuse(program->request,
                          "there is no GPU to read: give its dump with --gpu-core FILE, or in a "
                          "debugger with \"tensor config gpu-core FILE\"; for a live one under "
                          "cuda-gdb, run \"tensor config gpu-live on\"");
  if (gpu->why_refused)
    return request_refuse(program->request, "%s", gpu->why_refused);
  request_add_note(program->request, gpu->owner_doubt);
  if (gpu->dump)
    return kernels_of_dump(program->request, gpu, kernels);
  return kernels_of_debugger(program, kernels);
}

bool kernel_describe(struct invocation *invocation, const struct census *census) {
  struct result *result = invocation->result;
  const struct gpu *gpu = gpu_of(invocation->program);
  struct array kernels = {0};
  size_t chosen;
  if (!list_kernels(invocation->program, gpu, &kernels) ||
      !choose(invocation, kernels.count, &chosen))
    return false;
  result_add_unsigned(result, "count", kernels.count);
  if (kernels.count == 0) {
    result_add_null(result, "kernel");
    result_add_null(result, "exception");
    return true;
  }
  const struct kernel *kernel = (const struct kernel *)kernels.items + chosen;
  describe_identity(result, kernel);
  describe_state(result, kernel);
  describe_parameters(invocation, gpu, kernel, census);
  describe_others(result, &kernels, chosen);
  if (kernel->exception && !kernel->thread && kernel->grid)
    request_add_note(invocation->request,
                     "the warp ended before its fault was noticed, so this launch is known only by "
                     "its kernel, and may be a later one than faulted");
  return true;
}

static bool run(struct invocation *invocation) {
  return kernel_describe(invocation, NULL);
}

const struct command kernel_command = {
    .name = "kernel",
    .arguments = "[NUMBER]",
    .summary = "Show the GPU kernel that faulted, and the tensors that it was given",
    .details =
        "It needs a GPU dump, which may lack global memory, or cuda-gdb. With no fault, it shows\n"
        "a kernel that was running, and numbers the others. Of the tensors that a pointer leads\n"
        "into, the text stops at the first that has a name, unless --limit is given.",
    .options =
        OPTION(LIMIT) | OPTION(NO_NAMES) | OPTION(MAX_OUTPUT) | OPTION(JSON) | OPTION(THREADS),
    .run = run,
    .form = form_kernel,
};
