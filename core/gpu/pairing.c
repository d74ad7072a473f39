#include "gpu/pairing.h"

#include "memory/proc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool has_thread(const struct program *program, uint32_t id) {
  if (program->core) {
    for (const struct thread *thread = program->core->threads; thread; thread = thread->next)
      if ((uint32_t)thread->id == id)
        return true;
    return false;
  }
  if (program->identity.kind == TL_TARGET_PROCESS)
    return process_status(id, "\nTgid:") == program->identity.pid;
  return id == (uint32_t)program->identity.pid;
}

/* The driver's own name for a dump has the pid in it, and so has one that was made with `%p`. */
static bool has_number(const char *path, uint32_t number) {
  static const char DIGITS[] = "0123456789";
  const char *digits = strpbrk(basename(path), DIGITS);
  while (digits) {
    char *rest;
    if (strtoull(digits, &rest, 10) == number)
      return true;
    digits = strpbrk(rest, DIGITS);
  }
  return false;
}

struct pairing pairing_judge(struct program *program, const struct gpu_dump *dump,
                             const struct launches *launches) {
  struct arena *arena = program->request->arena;
  const uint32_t *threads = launches->host_threads.items;
  size_t count = launches->host_threads.count;
  struct pairing pairing = {0};
  if (count == 0)
    return pairing;
  for (size_t i = 0; i < count; i++)
    if (has_thread(program, threads[i]))
      return pairing;
  pairing.doubt = arena_format(arena,
                               "the GPU dump may be another process's: it was used by thread "
                               "%" PRIu32 ", which this one does not have",
                               threads[0]);
  /* A thread whose id is the pid is the main one, which does not end before its process. */
  for (size_t i = 0; i < count && !pairing.refusal; i++)
    if (has_number(dump->name, threads[i]))
      pairing.refusal = arena_format(
          arena, "%s is another process's GPU dump: its name and its tables both say pid %" PRIu32,
          dump->name, threads[i]);
  return pairing;
}
