#include "target/target.h"

#include "base/numbers.h"
#include "base/text.h"
#include "target/core_file.h"
#include "target/host.h"
#include "target/memory.h"
#include "target/process.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static const double POLL_SECONDS = 0.05, PROGRESS_SECONDS = 1;

struct memo {
  struct memo *next;
  const void *key;
  void *value;
};

bool host_prepare(struct target *target, struct tl_call *call, bool has_callback) {
  call->context = target->host.context;
  call->status = TL_INTERRUPTED;
  snprintf(call->message, sizeof call->message, "%s", "this needs a debugger");
  return has_callback && target->error.kind != ERROR_INTERRUPTED;
}

bool host_answered(struct target *target, struct tl_call *call) {
  call->message[sizeof call->message - 1] = '\0';
  if (call->status == TL_INTERRUPTED)
    error_set(&target->error, ERROR_INTERRUPTED, "interrupted");
  return call->status == TL_OK;
}

void target_init(struct target *target, const struct tl_host *host, jmp_buf *out_of_memory) {
  *target = (struct target){.lasting.out_of_memory = out_of_memory,
                            .arena.out_of_memory = out_of_memory,
                            .results.out_of_memory = out_of_memory};
  memcpy(&target->host, host, MIN(host->size, sizeof *host));
}

static void forget_process(struct target *target) {
  core_file_close(target->core);
  arena_clear(&target->lasting);
  target->core = NULL;
  target->modules = NULL;
  target->modules_are_current = false;
  target->classes = NULL;
  target->memos = NULL;
}

static void forget_request(struct target *target) {
  memory_end_loans(target);
  arena_clear(&target->arena);
  arena_clear(&target->results);
}

struct mark target_mark(const struct target *target) {
  return (struct mark){target->arena.newest, target->loans};
}

void target_release(struct target *target, struct mark mark) {
  arena_release(&target->arena, mark.newest);
  target->loans = mark.loans;
  target->types = NULL;
}

void target_invalidate(struct target *target) {
  target->identity.generation = ~target->identity.generation;
}

void **target_memo(struct target *target, const void *key) {
  struct memo *memo = target->memos;
  while (memo && memo->key != key)
    memo = memo->next;
  if (!memo) {
    memo = ARENA_NEW(&target->lasting, struct memo, 1);
    *memo = (struct memo){target->memos, key, NULL};
    target->memos = memo;
  }
  return &memo->value;
}

void target_deinit(struct target *target) {
  forget_process(target);
  forget_request(target);
}

bool target_can_fork(const struct target *target) {
  return target->core || target->direct;
}

struct target target_fork(const struct target *target, jmp_buf *out_of_memory) {
  struct target fork = *target;
  fork.host = (struct tl_host){0};

  fork.arena = (struct arena){.out_of_memory = out_of_memory};
  return fork;
}

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void target_begin_request(struct target *target) {
  forget_request(target);
  target->error.kind = ERROR_NONE;
  for (int i = 0; i < CACHE_LINE_COUNT; i++)
    target->cache[i].filled = false;
  target->is_partial = false;
  target->modules_are_current &= !target->modules_may_grow;
  target->types = NULL;
  target->from_disk = false;
  target->file_from_disk = NULL;
  target->next_poll = seconds_now() + POLL_SECONDS;
  target->next_progress = target->next_poll + PROGRESS_SECONDS;

  struct tl_call call;
  struct tl_target now = {0};
  if (!HOST_CALL(target, &call, identify, &now))
    now = (struct tl_target){.kind = TL_TARGET_NONE};
  /* A debugger hears of a death some time after it: LLDB even of one that it caused. */
  if (now.kind == TL_TARGET_PROCESS && now.pid == target->local_pid && process_is_gone(now.pid))
    now = (struct tl_target){.kind = TL_TARGET_NONE};
  if (memcmp(&now, &target->identity, sizeof now) == 0)
    return;
  forget_process(target);
  target->identity = now;
  target->direct = now.kind == TL_TARGET_PROCESS && process_is_ours(now.pid);
  if (target->direct)
    target->local_pid = now.pid;
}

bool target_require_stopped(struct target *target) {
  if (target->identity.kind == TL_TARGET_NONE)
    return target_refuse(target, "there is no process or core: run the program first");
  if (target->identity.kind == TL_TARGET_RUNNING)
    return target_refuse(target, "the program is running: stop it first");
  if (target->identity.kind == TL_TARGET_CORE && !target->core && target_ok(target))
    target->core = core_file_open(&target->lasting, target->identity.core_path,
                                  target->identity.pid, &target->error);
  return target_ok(target);
}

const char *target_route(const struct target *target) {
  return target->core ? "the core file" : target->direct ? "the process, directly" : "the debugger";
}

void target_show(struct target *target, const char *line) {
  struct tl_call call;
  (void)HOST_CALL(target, &call, show_progress, line);
}

int target_set_trace(struct target *target, const char *location, uint32_t trace) {
  struct tl_call call;
  int32_t number = 0;
  if (target->identity.kind == TL_TARGET_CORE)
    error_set(&target->error, ERROR_REFUSED, "a core does not run, so there is nothing to trace");
  else if (!HOST_CALL(target, &call, set_trace, location, trace, &number))
    error_set(&target->error, ERROR_REFUSED, "%s", call.message);
  return number;
}

bool target_keep_going(struct target *target, const char *work, double fraction_done) {
  double now = seconds_now();
  struct tl_call call;
  if (now >= target->next_poll && host_prepare(target, &call, target->host.poll)) {
    target->next_poll = now + POLL_SECONDS;
    target->host.poll(&call);
    host_answered(target, &call);
  }
  if (now >= target->next_progress) {
    target->next_progress = now + PROGRESS_SECONDS;
    char line[128];
    snprintf(line, sizeof line, "%s: %.0f%% (Ctrl-C stops)", work, 100 * fraction_done);
    target_show(target, line);
  }
  return target_ok(target);
}
