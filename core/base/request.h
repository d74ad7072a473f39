/* A request is one piece of work that the user asked for, such as a command or the printing of one
 * value. It holds what lasts exactly that long: memory, the error, progress reports, and notes for
 * the answer. It knows no program, so one request can look at several. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/notes.h"
#include "tensorloupe.h"

struct progress_part {
  double done_before, share; /* a share of 0 stands for the whole */
};

struct request {
  /* Where work allocates: `results`, or the scratch arena inside a WITH_SCRATCH block. */
  struct arena *arena;
  struct arena results; /* freed only when the request ends */
  struct scratch *scratch;

  /* While an error stands, reads give zeros and touch nothing. */
  struct error error;
  bool is_partial;    /* the answer lacks something that could not be read */
  struct notes notes; /* every answer ends with them */

  bool from_disk; /* pages that a core lacks may be read from the file that was mapped */
  const char *file_from_disk; /* the last file that was; null if none */

  const struct tl_host *user; /* hears of progress, and may interrupt; null for nobody */
  double next_poll, next_progress;
  struct progress_part part; /* see request_set_part */

  struct read_cache *read_cache;    /* memory/read_cache.h's; null until the first read */
  struct request_cleanup *cleanups; /* see request_on_end */
};

/* Starts a request in `request`, which must be zeroed or ended, and must not move afterwards. An
 * allocation that fails jumps to `out_of_memory`. `user` may be null. */
void request_begin(struct request *request, const struct tl_host *user, jmp_buf *out_of_memory);

/* Frees everything that the request allocated, and zeroes it. A zeroed request is left alone. */
void request_end(struct request *request);

/* Has `release(resource)` called when the request's work ends, however it ends. */
void request_on_end(struct request *request, void (*release)(void *resource), void *resource);

/* Makes those calls now, for a request whose memory is kept because the answer is in it. */
void request_release_resources(struct request *request);

static inline bool request_ok(const struct request *request) {
  return request->error.kind == ERROR_NONE;
}

/* Each records a failure as error_set does, and is false. */
#define request_fail(request, kind, ...) (error_set(&(request)->error, kind, __VA_ARGS__), false)
#define request_refuse(request, ...) request_fail(request, ERROR_REFUSED, __VA_ARGS__)

/* Adds a reason to doubt the answer, as notes_add does. */
static inline void request_add_note(struct request *request, const char *note) {
  notes_add(&request->notes, &request->results, note);
}

/* Shows the user a line at once, apart from the answer. */
void request_show(struct request *request, const char *line);

/* Call this often during long work. It returns false once there is an error, which includes the
 * user having interrupted. After a second it reports progress, as `WORK: 40%`. */
bool request_keep_going(struct request *request, const char *work, double fraction_done);

/* Has the work that follows report its progress as that of part `number`, of `count` equal ones
 * within `outer`. Work that has itself been given a part passes that, and puts it back. */
static inline void request_set_inner_part(struct request *request, struct progress_part outer,
                                          size_t number, size_t count) {
  request->part.share = (outer.share > 0 ? outer.share : 1) / (double)count;
  request->part.done_before = outer.done_before + (double)number * request->part.share;
}

/* The same within the whole of the request. */
static inline void request_set_part(struct request *request, size_t number, size_t count) {
  request_set_inner_part(request, (struct progress_part){0}, number, count);
}

/* From this statement to the end of the enclosing block, `request->arena` is a scratch arena, which
 * is then freed. Use it for work on each of very many things. What must outlive the block has to be
 * allocated beforehand, or in `request->results`. Blocks may nest. */
#define WITH_SCRATCH(owner)                                                                        \
  struct request *scratch_owner __attribute__((cleanup(request_leave_scratch), unused)) =          \
      request_enter_scratch(owner)

struct request *request_enter_scratch(struct request *request);
void request_leave_scratch(struct request *const *owner);
