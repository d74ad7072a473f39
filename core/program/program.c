#include "program/program.h"

#include "base/host.h"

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
