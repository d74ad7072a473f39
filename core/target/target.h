/* The program being looked at, and the state of the request that is looking at it. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "tensorloupe.h"

enum { CACHE_LINE_BYTES = 1024, CACHE_LINE_COUNT = 32, PAGE_BYTES = 4096, PAGES_AT_ONCE = 64 };

struct cache_line {
  uint64_t address;
  bool filled;
  char bytes[CACHE_LINE_BYTES];
};

struct target {
  struct tl_host host;
  struct registry *registry; /* the adapters', which the session releases */
  int local_pid;             /* the last process that was read directly */

  /* Kept while the process and its modules stay the same. */
  struct tl_target identity;
  struct arena lasting;
  struct memo *memos;
  bool direct; /* a local process, read without the host */
  struct core_file *core;
  struct module *modules;
  bool modules_are_current, modules_may_grow;
  struct class_info *classes;

  /* Kept for one request. */
  struct arena arena;
  struct arena results; /* what must outlive a target_release */
  bool is_partial;      /* the answer lacks something that could not be read */
  struct error error;
  struct loan *loans;
  struct cache_line cache[CACHE_LINE_COUNT];
  struct type *types;
  bool from_disk;             /* mapped files that a core lacks may be read from disk */
  const char *file_from_disk; /* the last file that was */
  double next_poll, next_progress;
};

void target_init(struct target *target, const struct tl_host *host, jmp_buf *out_of_memory);
void target_deinit(struct target *target);

/* Whether other threads may read, each through a copy that target_fork makes. The copy has its own
 * error and arena, which the thread releases, and never calls the host. */
bool target_can_fork(const struct target *target);
struct target target_fork(const struct target *target, jmp_buf *out_of_memory);

/* Forgets the last request, and everything else if the process has changed. */
void target_begin_request(struct target *target);

/* For work on each of very many tensors: releasing frees what `arena` has got since the mark. */
struct mark {
  const struct arena_block *newest;
  struct loan *loans;
};
struct mark target_mark(const struct target *target);
void target_release(struct target *target, struct mark mark);

/* A slot, named by the address `key`, for something allocated in `lasting`. It starts null. */
void **target_memo(struct target *target, const void *key);

/* Makes the next request learn about the process afresh. */
void target_invalidate(struct target *target);

/* Fails unless there is a stopped process or a core. */
bool target_require_stopped(struct target *target);

/* How memory is read, in a few words. */
const char *target_route(const struct target *target);

/* Shows a line at once, apart from the request's result. */
void target_show(struct target *target, const char *line);

/* Has the debugger set a breakpoint for a trace. Returns its number. */
int target_set_trace(struct target *target, const char *location, uint32_t trace);

/* False once the user has interrupted. Shows progress if the work has taken over a second. */
bool target_keep_going(struct target *target, const char *work, double fraction_done);

static inline bool target_ok(const struct target *target) {
  return target->error.kind == ERROR_NONE;
}

#define target_fail(target, kind, ...) (error_set(&(target)->error, kind, __VA_ARGS__), false)
#define target_refuse(target, ...) target_fail(target, ERROR_REFUSED, __VA_ARGS__)
