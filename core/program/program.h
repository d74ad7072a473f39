/* A program is what is being looked at: a process, a core or a remote target, with what has been
 * learnt about it. It outlives requests. program/lifecycle.h creates it and lends it to each. */
#pragma once

#include "arch/architecture.h"
#include "base/address_map.h"
#include "base/request.h"
#include "memory/space.h"
#include "program/module.h"

/* What is known of the program as it stands at one moment. */
struct stop {
  struct arena arena;
  struct memo *memos;
  uint64_t number;   /* the host's */
  bool is_numbered;  /* if not, nothing here outlasts the request */
  bool is_confirmed; /* during this request */
};

struct program {
  /* The request that is looking at it now. A function that takes a program allocates in this
   * request's arena, and reports failure as this request's error. */
  struct request *request;
  struct address_map *types; /* by handle, those that the host has described during this request */
  struct memo *request_memos;

  struct tl_host host;
  bool is_frozen;      /* the process will not run again while this program lasts */
  int last_direct_pid; /* of the last process that was read without the host */

  /* The user's choices about GPUs, which gpu/gpu.h acts on. */
  struct gpu_dump *named_gpu_dump; /* null if there is none; the program closes it */
  bool may_read_live_gpu;

  /* The rest is kept, in `lasting`, while the process and its modules stay the same. */
  struct arena lasting;
  struct tl_target identity;
  const struct architecture *architecture;
  struct space *memory;        /* never null during a request */
  const char *why_not_at_hand; /* why there is no stopped process or core; null if there is one */
  struct core_file *core;      /* null unless it is a core */
  struct gpu_dump *found_gpu_dump; /* the one that the debugger has opened by itself; or null */
  struct modules modules;
  bool modules_are_current;
  bool modules_may_grow; /* unnoticed by the host, so they are listed again for each request */
  struct class_info *classes;
  struct memo *memos;
  struct stop stop;
};

/* Fails, saying why, unless there is a stopped process or a core. */
bool program_require_stopped(struct program *program);

/* A slot for something that is worked out once for each process, and allocated in `lasting`. `key`
 * is any address that is the caller's own. The slot starts out null. */
void **program_memo(struct program *program, const void *key);

/* A map that lasts as long, and starts out empty. */
struct address_map *program_memo_map(struct program *program, const void *key);

/* A slot for something that holds until the program runs or is written to, and that depends on no
 * choice of thread or frame. It is allocated in program_stop_arena. It lasts for the request, and
 * for later ones if the host can tell that nothing has changed. */
void **program_stop_memo(struct program *program, const void *key);
struct arena *program_stop_arena(struct program *program);

/* Makes the next request start with none of those. */
void program_doubt_stop(struct program *program);

/* Returns what space_list_regions does, and lasts as those do. */
struct regions program_regions(struct program *program);

/* A slot for something that is worked out once for each request, and allocated in its `results`. */
void **program_request_memo(struct program *program, const void *key);

/* Makes the next request learn about the process afresh. */
void program_invalidate(struct program *program);

/* Has the debugger set a breakpoint whose hits run `trace`. Returns the breakpoint's number, or
 * sets an error. */
int program_set_trace(struct program *program, const char *location, uint32_t trace);

/* The same for the host's `set_catch`, and its `change_catch`. */
int program_set_catch(struct program *program, const char *title, const char *functions,
                      uint32_t trace);
bool program_change_catch(struct program *program, uint32_t trace, const uint64_t *addresses,
                          size_t count, bool are_wanted);
