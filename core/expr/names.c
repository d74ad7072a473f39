#include "expr/names.h"

#include "base/attempt.h"

#include <string.h>

static bool resolve_by_debugger(const struct scope *scope, const char *name,
                                struct operand *operand) {
  struct request *request = scope_request(scope);
  struct value value;
  struct error failure;
  struct attempt attempt = attempt_begin(request);
  if (value_look_up(scope->program, name, &value)) {
    *operand = operand_from_value(value);
    return true;
  }
  attempt_end_keeping(attempt, ERROR_REFUSED, &failure);
  if (failure.kind != ERROR_NONE && strstr(failure.message, "optimized out"))
    return request_refuse(request,
                          "%s is optimized out: \"tensor stack\" may still find its tensor", name);
  return attempt_restore(request, &failure);
}

static bool resolve_enumerator(const struct scope *scope, const char *name,
                               struct operand *operand) {
  struct program *program = scope->program;
  const char *last_colon = strrchr(name, ':');
  if (!last_colon || last_colon - name < (ptrdiff_t)strlen("T:"))
    return false;
  const char *type_name =
      arena_copy(program->request->arena, name, (size_t)(last_colon - 1 - name));
  struct type *type = type_find(program, type_name);
  int64_t number;
  if (!type_enumerator_value(program, type, last_colon + 1, &number))
    return false;
  *operand = operand_from_value(value_from_bytes(program, type, &number, sizeof number));
  return true;
}

resolver *const STANDARD_RESOLVERS[] = {resolve_by_debugger, resolve_enumerator, NULL};

bool name_resolve(const struct scope *scope, const char *name, struct operand *operand) {
  struct request *request = scope_request(scope);
  struct error first_refusal = {0};
  for (resolver *const *resolve = scope->resolvers; *resolve && request_ok(request); resolve++) {
    struct attempt attempt = attempt_begin(request);
    if ((*resolve)(scope, name, operand))
      return request_ok(request);
    struct error refusal;
    attempt_end_keeping(attempt, ERROR_REFUSED, &refusal);
    if (first_refusal.kind == ERROR_NONE && refusal.kind != ERROR_NONE)
      first_refusal = refusal;
  }
  attempt_restore(request, &first_refusal);
  return request_refuse(request, "nothing here is called %s", name);
}

bool name_try_variable(const struct scope *scope, const char *name, struct operand *operand) {
  struct attempt attempt = attempt_begin(scope_request(scope));
  name_resolve(scope, name, operand);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND))
    return false;
  return operand->kind != OPERAND_VALUE || operand->value.type->kind != TL_TYPE_OTHER;
}
