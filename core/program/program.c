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

void **program_memo(struct program *program, const void *key) {
  /* New ones go last. The oldest is a framework's layout, which every read of a field asks for. */
  struct memo **link = &program->memos;
  while (*link && (*link)->key != key)
    link = &(*link)->next;
  if (!*link) {
    *link = ARENA_NEW(&program->lasting, struct memo, 1);
    (*link)->key = key;
  }
  return &(*link)->value;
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
