#include "gpu/gpu.h"

#include "base/attempt.h"
#include "base/text.h"
#include "gpu/pairing.h"
#include "memory/core_open.h"
#include "memory/gpu_dump_space.h"
#include "memory/gpu_host_space.h"
#include "memory/packed_dump.h"
#include "memory/proc.h"
#include "program/gpu_host.h"

#include <unistd.h>

static const char MEMO_KEY;

static const char QUEUE_NOTE[] =
    "the GPU was stopped in mid-work: its kernel may not have finished, and those queued behind it "
    "have not run, so what they write is stale (CUDA_LAUNCH_BLOCKING=1 leaves none queued)";
static const char LIVE_NOTE[] = "stopping a GPU does not empty its queue: kernels that have not "
                                "finished have not written their results";

static void add_doubt(struct request *request, struct gpu *gpu, const char *doubt) {
  notes_add(&gpu->space->doubts, &request->results, doubt);
}

/* `has_host` is false for a dump that is looked at without its process. */
static void use_dump(struct program *program, struct gpu *gpu, const struct gpu_dump *dump,
                     bool has_host) {
  struct request *request = program->request;
  struct arena *results = &request->results;
  gpu->dump = dump;
  if (gpu_dump_has_changed(dump)) {
    gpu->why_refused = arena_format(
        results, "the GPU dump %s has changed since it was opened: open it again", dump->name);
    return;
  }
  gpu->launches = launches_read(dump, results);
  struct pairing pairing = {0};
  if (has_host)
    pairing = pairing_judge(program, dump, &gpu->launches);
  if (pairing.refusal) {
    gpu->why_refused = arena_format(results, "%s", pairing.refusal);
    return;
  }
  gpu->space = gpu_dump_space_create(results, dump);
  gpu->owner_doubt = pairing.doubt ? arena_format(results, "%s", pairing.doubt) : NULL;
  gpu->may_have_queue = launches_may_have_queue(&gpu->launches, dump);
  add_doubt(request, gpu, gpu->owner_doubt);
  if (has_host && !program->core)
    add_doubt(request, gpu,
              "the GPU's values are from its dump, and the program may have run since then");
  if (gpu->may_have_queue)
    add_doubt(request, gpu, QUEUE_NOTE);
}

/* cuda-gdb does not say which dump it has opened, but it has mapped the file, and we are in its
 * process. It cannot read managed memory, nor tell whose dump it is, so the file is worth finding.
 */
static const char *find_mapped_dump(struct request *request) {
  const char *found = NULL;
  for (const struct process_mapping *mapping = process_mappings(request->arena, getpid()); mapping;
       mapping = mapping->next) {
    if (mapping->offset != 0 || *mapping->path != '/' || string_equals(mapping->path, found))
      continue;
    Elf64_Ehdr header = packed_dump_header(request, mapping->path);
    if (!core_file_is_of_a_gpu(&header))
      continue;
    if (found) /* nothing says which of them is in use */
      return NULL;
    found = mapping->path;
  }
  return found;
}

/* Returns null if the file cannot be found. */
static const struct gpu_dump *debuggers_dump(struct program *program) {
  struct request *request = program->request;
  const char *path = program->found_gpu_dump ? NULL : find_mapped_dump(request);
  if (path) {
    struct attempt attempt = attempt_begin(request);
    program->found_gpu_dump = gpu_dump_open(request, path);
    attempt_end(attempt, ERROR_REFUSED);
  }
  return program->found_gpu_dump;
}

static void use_debugger(struct program *program, struct gpu *gpu, struct tl_gpu described) {
  struct request *request = program->request;
  gpu->space = gpu_host_space_create(&request->results, &program->host, described.is_dump);
  gpu->may_have_queue = !described.is_dump || described.kernel_count > 0;
  if (gpu->may_have_queue)
    add_doubt(request, gpu, described.is_dump ? QUEUE_NOTE : LIVE_NOTE);
}

/* Leaves `gpu` as zeros if there is none. */
static void choose(struct program *program, struct gpu *gpu) {
  struct tl_gpu described = {0};
  bool debugger_has_gpu = gpu_host_describe(program, &described);
  bool debugger_has_dump = debugger_has_gpu && described.is_dump;
  const struct gpu_dump *dump = program->named_gpu_dump;
  if (!dump && debugger_has_dump)
    dump = debuggers_dump(program);
  /* With only a GPU dump open, cuda-gdb makes up a process. */
  bool has_host = !program->why_not_at_hand && (program->core || !debugger_has_dump);
  if (dump)
    use_dump(program, gpu, dump, has_host);
  else if (debugger_has_dump || (debugger_has_gpu && program->may_read_live_gpu))
    use_debugger(program, gpu, described);
}

const struct gpu *gpu_of(struct program *program) {
  void **memo = program_request_memo(program, &MEMO_KEY);
  if (!*memo && request_ok(program->request)) {
    *memo = ARENA_NEW(&program->request->results, struct gpu, 1);
    choose(program, *memo);
  }
  const struct gpu *gpu = *memo;
  return gpu && (gpu->space || gpu->why_refused) ? gpu : NULL;
}

struct gpu_dump *gpu_exchange_dump(struct program *program, struct gpu_dump *dump) {
  struct gpu_dump *earlier = program->named_gpu_dump;
  program->named_gpu_dump = dump;
  *program_request_memo(program, &MEMO_KEY) = NULL;
  program_doubt_stop(program); /* other tensors can be read now, and so found to be damaged */
  return earlier;
}

bool gpu_has_memory(struct program *program) {
  const struct gpu *gpu = gpu_of(program);
  return gpu && gpu->space && !(gpu->dump && gpu_dump_lacks_memory(gpu->dump));
}

/* Pinned memory is in both places, and is the host's. What a core has of managed memory may be an
 * old copy, or zeros. */
bool gpu_holds(struct program *program, uint64_t address) {
  struct request *request = program->request;
  const struct gpu *gpu = gpu_of(program);
  if (!gpu || !gpu->space)
    return false;
  if (gpu->dump && regions_find(&gpu->dump->managed, address))
    return true;
  char byte;
  if (!program->why_not_at_hand && space_is_host_memory(program->memory, request, address) &&
      space_read_some(program->memory, request, address, &byte, 1) == 1)
    return false;
  if (gpu->dump)
    return core_file_segment(&gpu->dump->memory, address) != NULL;
  return space_read_some(gpu->space, request, address, &byte, 1) == 1;
}

struct space *gpu_space_for_pointer(struct program *program, uint64_t address) {
  const struct gpu *gpu = gpu_of(program);
  if (!gpu || !gpu->space || address < NULL_LIMIT)
    return NULL;
  if (gpu_holds(program, address) ||
      !space_is_host_memory(program->memory, program->request, address))
    return gpu->space;
  return NULL;
}

const char *gpu_find_doubt(struct program *program, struct address_range range) {
  const struct gpu *gpu = gpu_of(program);
  if (!gpu || !gpu->space || !gpu->dump || gpu->may_have_queue)
    return NULL;
  const struct core_segment *segment = core_file_segment(&gpu->dump->memory, range.start);
  if (range.start == range.end && segment)
    range = (struct address_range){segment->address, segment->address + segment->size};
  if (!launches_point_into(&gpu->launches, range))
    return NULL;
  return "a kernel that was given this memory had not finished, so it is partly written if it is "
         "that kernel's output";
}
