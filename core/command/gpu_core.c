#include "command/gpu_core.h"

#include "adapters/frameworks.h"
#include "adapters/raw.h"
#include "base/attempt.h"
#include "command/naming.h"
#include "gpu/gpu.h"
#include "search/census.h"

/* Returns how many CUDA tensors with storage the program has, if the dump has none of them; and
 * otherwise 0. */
static size_t count_if_all_are_missing(struct invocation *invocation, const struct gpu_dump *dump) {
  struct census census;
  struct attempt attempt = attempt_begin(invocation->request);
  naming_search(invocation, &census);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND))
    return 0;
  size_t count = 0;
  for (size_t i = 0; i < census.count; i++) {
    const struct census_entry *entry = &census.entries[i];
    if (!raw_is_cuda(entry->device) || entry->storage.start == 0 || entry->storage.bytes == 0)
      continue;
    if (core_file_segment(&dump->memory, entry->storage.start))
      return 0;
    count++;
  }
  return count;
}

/* Searching takes time, so it is done only for a dump that is already in doubt. */
static bool check_owner(struct invocation *invocation) {
  struct request *request = invocation->request;
  const struct gpu *gpu = gpu_of(invocation->program);
  if (!gpu)
    return request_ok(request);
  if (gpu->why_refused)
    return request_refuse(request, "%s", gpu->why_refused);
  size_t missing = 0;
  if (gpu->owner_doubt && !gpu_dump_lacks_memory(gpu->dump))
    missing = count_if_all_are_missing(invocation, gpu->dump);
  if (missing > 0)
    return request_refuse(request,
                          "%s is another process's GPU dump: it has none of this one's threads, "
                          "and of its %zu CUDA tensors none",
                          gpu->dump->name, missing);
  request_add_note(request, gpu->owner_doubt);
  return request_ok(request);
}

bool gpu_core_choose(struct invocation *invocation, const char *path) {
  struct program *program = invocation->program;
  struct gpu_dump *dump = path ? gpu_dump_open(invocation->request, path) : NULL;
  if (path && !dump)
    return false;
  struct gpu_dump *earlier = gpu_exchange_dump(program, dump);
  if (dump && !check_owner(invocation)) {
    gpu_exchange_dump(program, earlier);
    gpu_dump_close(dump);
    return false;
  }
  gpu_dump_close(earlier);
  return true;
}
