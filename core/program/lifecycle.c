#include "program/lifecycle.h"

#include "arch/supported.h"
#include "base/host.h"
#include "memory/closed_space.h"
#include "memory/core_open.h"
#include "memory/core_space.h"
#include "memory/gpu_dump.h"
#include "memory/host_space.h"
#include "memory/process_space.h"
#include "program/library_files.h"

#include <string.h>

void program_init(struct program *program, const struct tl_host *host, jmp_buf *out_of_memory) {
  *program = (struct program){.host = host_copy(host), .lasting.out_of_memory = out_of_memory};
}

void program_lend(struct program *program, jmp_buf *out_of_memory) {
  program->lasting.out_of_memory = out_of_memory;
  program->stop.arena.out_of_memory = out_of_memory;
  if (program->named_gpu_dump)
    program->named_gpu_dump->arena.out_of_memory = out_of_memory;
}

static void forget_process(struct program *program) {
  core_file_close(program->core);
  gpu_dump_close(program->found_gpu_dump);
  arena_clear(&program->lasting);
  arena_clear(&program->stop.arena);
  *program = (struct program){.request = program->request,
                              .host = program->host,
                              .is_frozen = program->is_frozen,
                              .last_direct_pid = program->last_direct_pid,
                              .named_gpu_dump = program->named_gpu_dump,
                              .may_read_live_gpu = program->may_read_live_gpu,
                              .lasting = program->lasting};
}

void program_deinit(struct program *program) {
  forget_process(program);
  gpu_dump_close(program->named_gpu_dump);
}

static struct tl_target ask_identity(struct program *program) {
  struct tl_call call;
  struct tl_target identity = {0};
  if (!HOST_CALL(&program->host, &program->request->error, &call, identify, &identity))
    return (struct tl_target){.kind = TL_TARGET_NONE};
  /* A debugger hears of a death some time after it: LLDB even of one that it caused. */
  if (identity.kind == TL_TARGET_PROCESS && identity.pid == program->last_direct_pid &&
      process_is_gone(identity.pid))
    return (struct tl_target){.kind = TL_TARGET_NONE};
  return identity;
}

static struct space *close_memory(struct program *program, const char *reason) {
  program->why_not_at_hand = arena_format(&program->lasting, "%s", reason);
  return closed_space_create(&program->lasting, reason);
}

static const char *find_library(void *program, const struct core_mapping *mapping) {
  return library_file_of(program, mapping);
}

static struct space *open_core(struct program *program) {
  const struct tl_target *identity = &program->identity;
  if (!*identity->core_path)
    return close_memory(program, "the debugger does not say which file this core is: open only "
                                 "this one, use LLDB 19 or later, or run \"tensorloupe core\"");
  struct error error = {0};
  program->core = core_file_open(&program->lasting, identity->core_path, identity->pid, &error);
  if (!program->core)
    return close_memory(program, error.message);
  program->architecture = program->core->architecture;
  return core_space_create(&program->lasting, program->core, identity->sysroot,
                           (struct library_finder){find_library, program});
}

/* A remote target may be any machine, and a 64-bit kernel also runs 32-bit programs. The first
 * module that is a program or library says which this is. Returns why it cannot be read, or null.
 */
static const char *adopt_architecture(struct program *program) {
  enum { MODULES_TRIED = 8 };
  struct error *error = &program->request->error;
  struct tl_call call;
  struct tl_module module = {0};
  for (uint32_t i = 0;
       i < MODULES_TRIED && HOST_CALL(&program->host, error, &call, describe_module, i, &module);
       i++) {
    Elf64_Ehdr header;
    if (space_read_some(program->memory, program->request, module.base, &header, sizeof header) <
            sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
      continue;
    struct error refusal = {0};
    const struct architecture *architecture =
        architecture_require(&header, "the program", &refusal);
    if (!architecture)
      return arena_format(&program->lasting, "%s", refusal.message);
    program->architecture = architecture;
    break;
  }
  return NULL;
}

static struct space *open_memory(struct program *program) {
  const struct tl_target *identity = &program->identity;
  if (identity->kind == TL_TARGET_CORE)
    return open_core(program);
  if (identity->kind == TL_TARGET_RUNNING)
    return close_memory(program, "the program is running: stop it first");

  struct space *by_host = host_space_create(&program->lasting, &program->host);
  if (identity->kind == TL_TARGET_NONE) {
    program->why_not_at_hand = "there is no process or core: run the program first";
    return closed_space_create_readable(&program->lasting, program->why_not_at_hand, by_host);
  }
  if (identity->kind == TL_TARGET_REPLAY)
    by_host->why_read_only = "a recording cannot be changed: stop recording first";
  if (identity->kind != TL_TARGET_PROCESS || !process_is_ours(identity->pid))
    return by_host;
  program->last_direct_pid = identity->pid;
  return process_space_create(&program->lasting, identity->pid, by_host);
}

void program_join_request(struct program *program, struct request *request) {
  program->request = request;
  program->types = NULL;
  program->request_memos = NULL;
  program->stop.is_confirmed = false;
  if (program->modules_may_grow)
    program->modules_are_current = false;

  struct tl_target identity = ask_identity(program);
  bool is_same = program->memory && memcmp(&identity, &program->identity, sizeof identity) == 0;
  /* A core that could not be opened may have been put right since. */
  bool is_unopened_core = identity.kind == TL_TARGET_CORE && !program->core;
  if (is_same && !is_unopened_core)
    return;
  forget_process(program);
  program->identity = identity;
  program->architecture = architecture_default();
  program->memory = open_memory(program);
  const char *refusal =
      program->core || program->why_not_at_hand ? NULL : adopt_architecture(program);
  if (refusal)
    program->memory = close_memory(program, refusal);
  program->memory->tag_bits = program->architecture->tag_bits;
  if (!request_ok(request)) /* it was interrupted, so the next request must ask again */
    program_invalidate(program);
}
