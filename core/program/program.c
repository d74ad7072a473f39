#include "program/program.h"

#include "base/host.h"

#include <string.h>

struct memo {
  struct memo *next;
  const void *key;
  void *value;
};

bool program_require_stopped(struct program *program) {
  if (program->why_not_at_hand)
    return request_refuse(program->request, "%s", program->why_not_at_hand);
  return request_ok(program->request);
}

static void **find_memo(struct memo **link, struct arena *arena, const void *key) {
  /* New ones go last. The oldest is a framework's layout, which every read of a field asks for. */
  while (*link && (*link)->key != key)
    link = &(*link)->next;
  if (!*link) {
    *link = ARENA_NEW(arena, struct memo, 1);
    (*link)->key = key;
  }
  return &(*link)->value;
}

void **program_memo(struct program *program, const void *key) {
  return find_memo(&program->memos, &program->lasting, key);
}

struct address_map *program_memo_map(struct program *program, const void *key) {
  void **memo = program_memo(program, key);
  if (!*memo) {
    struct address_map *map = ARENA_NEW(&program->lasting, struct address_map, 1);
    *map = address_map_create(&program->lasting);
    *memo = map;
  }
  return *memo;
}

static struct stop *current_stop(struct program *program) {
  struct stop *stop = &program->stop;
  if (stop->is_confirmed)
    return stop;
  struct tl_call call;
  uint64_t number = 0;
  bool is_numbered =
      program->core || program->is_frozen ||
      HOST_CALL(&program->host, &program->request->error, &call, identify_stop, &number);
  if (!is_numbered || !stop->is_numbered || number != stop->number) {
    arena_clear(&stop->arena);
    *stop = (struct stop){.number = number, .is_numbered = is_numbered};
  }
  stop->arena.out_of_memory = program->lasting.out_of_memory;
  stop->is_confirmed = true;
  return stop;
}

struct arena *program_stop_arena(struct program *program) {
  return &current_stop(program)->arena;
}

void **program_stop_memo(struct program *program, const void *key) {
  struct stop *stop = current_stop(program);
  return find_memo(&stop->memos, &stop->arena, key);
}

void program_doubt_stop(struct program *program) {
  program->stop.is_numbered = false;
}

struct regions program_regions(struct program *program) {
  static const char MEMO_KEY;
  void **memo = program_stop_memo(program, &MEMO_KEY);
  if (*memo)
    return *(struct regions *)*memo;
  struct regions regions = space_list_regions(program->memory, program->request);
  if (!request_ok(program->request))
    return regions;
  struct arena *arena = program_stop_arena(program);
  struct regions *kept = ARENA_NEW(arena, struct regions, 1);
  *kept = regions;
  kept->items = memcpy(ARENA_NEW(arena, struct address_range, regions.count), regions.items,
                       regions.count * sizeof *regions.items);
  *memo = kept;
  return *kept;
}

void **program_request_memo(struct program *program, const void *key) {
  return find_memo(&program->request_memos, &program->request->results, key);
}

void program_invalidate(struct program *program) {
  program->identity.generation = ~program->identity.generation;
}

int program_set_trace(struct program *program, const char *location, uint32_t trace) {
  struct error *error = &program->request->error;
  struct tl_call call;
  int32_t number = 0;
  if (program->identity.kind == TL_TARGET_CORE)
    error_set(error, ERROR_REFUSED, "a core does not run, so there is nothing to trace");
  else if (!HOST_CALL(&program->host, error, &call, set_trace, location, trace, &number))
    error_set(error, ERROR_REFUSED, "%s", call.message);
  return number;
}

int program_set_catch(struct program *program, const char *title, const char *functions,
                      uint32_t trace) {
  struct error *error = &program->request->error;
  struct tl_call call;
  int32_t number = 0;
  if (program->identity.kind == TL_TARGET_CORE)
    error_set(error, ERROR_REFUSED,
              "a core does not run, so there is nothing to stop at: see \"tensor report\"");
  else if (!HOST_CALL(&program->host, error, &call, set_catch, title, functions, trace, &number))
    error_set(error, ERROR_REFUSED, "%s", call.message);
  return number;
}

bool program_change_catch(struct program *program, uint32_t trace, const uint64_t *addresses,
                          size_t count, bool are_wanted) {
  struct request *request = program->request;
  struct tl_call call;
  if (count == 0 || !request_ok(request))
    return request_ok(request);
  return HOST_CALL(&program->host, &request->error, &call, change_catch, trace, addresses,
                   (uint32_t)count, are_wanted) ||
         request_refuse(request, "%s", call.message);
}
