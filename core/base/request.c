#include "base/request.h"

#include "base/host.h"

#include <stdio.h>
#include <time.h>

static const double POLL_SECONDS = 0.05;
static const double PROGRESS_SECONDS = 1;

/* One level of nested scratch blocks. Levels are kept in the request, not on the stack, so that
 * running out of memory inside a block leaks nothing. */
struct scratch {
  struct arena arena;
  struct scratch *outer, *inner;
};

struct request_cleanup {
  struct request_cleanup *older;
  void (*release)(void *resource);
  void *resource;
};

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void request_begin(struct request *request, const struct tl_host *user, jmp_buf *out_of_memory) {
  request->arena = &request->results;
  request->results.out_of_memory = out_of_memory;
  request->user = user;
  request->next_poll = seconds_now() + POLL_SECONDS;
  request->next_progress = request->next_poll + PROGRESS_SECONDS;
}

void request_release_resources(struct request *request) {
  for (; request->cleanups; request->cleanups = request->cleanups->older)
    request->cleanups->release(request->cleanups->resource);
}

void request_end(struct request *request) {
  request_release_resources(request);
  for (struct scratch *level = request->scratch; level; level = level->outer)
    arena_clear(&level->arena);
  arena_clear(&request->results);
  *request = (struct request){0};
}

void request_on_end(struct request *request, void (*release)(void *resource), void *resource) {
  struct request_cleanup *cleanup = ARENA_NEW(&request->results, struct request_cleanup, 1);
  *cleanup = (struct request_cleanup){
      .older = request->cleanups, .release = release, .resource = resource};
  request->cleanups = cleanup;
}

struct request *request_enter_scratch(struct request *request) {
  if (!request->scratch) /* the outermost level stands for `results`, and stays empty */
    request->scratch = ARENA_NEW(&request->results, struct scratch, 1);
  struct scratch *current = request->scratch;
  if (!current->inner) {
    current->inner = ARENA_NEW(&request->results, struct scratch, 1);
    current->inner->outer = current;
    current->inner->arena.out_of_memory = request->results.out_of_memory;
  }
  request->scratch = current->inner;
  request->arena = &current->inner->arena;
  return request;
}

void request_leave_scratch(struct request *const *owner) {
  struct request *request = *owner;
  arena_clear(&request->scratch->arena);
  request->scratch = request->scratch->outer;
  request->arena = request->scratch->outer ? &request->scratch->arena : &request->results;
}

void request_show(struct request *request, const char *line) {
  struct tl_call call;
  if (request->user)
    (void)HOST_CALL(request->user, &request->error, &call, show_progress, line);
}

static void poll_for_interrupt(struct request *request) {
  struct tl_call call;
  if (host_prepare_call(request->user, &request->error, &call, request->user->poll)) {
    request->user->poll(&call);
    host_finish_call(&request->error, &call);
  }
}

bool request_keep_going(struct request *request, const char *work, double fraction_done) {
  if (!request->user)
    return request_ok(request);
  double now = seconds_now();
  if (now >= request->next_poll) {
    request->next_poll = now + POLL_SECONDS;
    poll_for_interrupt(request);
  }
  if (now >= request->next_progress) {
    request->next_progress = now + PROGRESS_SECONDS;
    if (request->part.share > 0)
      fraction_done = request->part.done_before + request->part.share * fraction_done;
    char line[128];
    snprintf(line, sizeof line, "%s: %.0f%% (Ctrl-C stops)", work, 100 * fraction_done);
    request_show(request, line);
  }
  return request_ok(request);
}
