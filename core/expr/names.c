#include "expr/names.h"

#include "base/attempt.h"
#include "expr/operator_call.h"
#include "expr/python_steps.h"
#include "program/modules.h"
#include "program/variables.h"
#include "python/interpreter.h"
#include "python/scopes.h"
#include "python/types.h"

#include <string.h>

static uint64_t find_in_python(const struct scope *scope, const char *name,
                               const struct python_scope **searched) {
  struct python *python = *name == '$' ? NULL : python_of(scope->program);
  *searched = NULL;
  return python ? python_find_variable(python, name, searched) : 0;
}

/* A debugger knows the private variables of every file that has symbols. The C library alone has a
 * `result`, a `data`, a `labels` and an `a`, and nobody who has them in Python means those. */
static bool is_the_systems(struct program *program, const char *name) {
  static const char *const FOLDERS[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", NULL};
  static const char *const INTERPRETERS[] = {"python3", "libpython3", NULL};
  const char *path = *name == '$' ? NULL : modules_path_declaring(program, name);
  return path && (modules_is_runtime(path) || string_starts_with_any(path, FOLDERS) ||
                  string_starts_with_any(basename(path), INTERPRETERS) ||
                  string_equals(basename(path), "python"));
}

static bool resolve_by_debugger(const struct scope *scope, const char *name,
                                struct operand *operand) {
  struct request *request = scope_request(scope);
  const struct python_scope *searched;
  struct value value;
  struct error failure;
  struct attempt attempt = attempt_begin(request);
  if (value_look_up(scope->program, name, &value)) {
    *operand = operand_from_value(value);
    /* The C library has functions called `step`, `index` and `y1`. */
    bool gives_way = value.type->kind == TL_TYPE_OTHER || is_the_systems(scope->program, name);
    return !gives_way || !find_in_python(scope, name, &searched);
  }
  attempt_end_keeping(attempt, ERROR_REFUSED, &failure);
  if (failure.kind == ERROR_NONE || !strstr(failure.message, "optimized out"))
    return attempt_restore(request, &failure);
  if (is_the_systems(scope->program, name) && find_in_python(scope, name, &searched))
    return false;
  /* The name is taken all the same, and must not come to mean another variable. */
  error_set(
      &request->error, ERROR_REFUSED, "%s is %s: \"tensor stack\" may still find its tensor", name,
      string_starts_with(failure.message, "optimized out") ? failure.message : "optimized out");
  return true;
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

static bool resolve_in_python(const struct scope *scope, const char *name,
                              struct operand *operand) {
  struct request *request = scope_request(scope);
  const struct python_scope *searched;
  uint64_t value = find_in_python(scope, name, &searched);
  if (value) {
    *operand = (struct operand){0};
    operand_become_python(scope, operand, value);
    return true;
  }
  struct python_status status =
      *name == '$' ? (struct python_status){0} : python_status_of(scope->program);
  if (status.why_unread)
    return request_refuse(request, "%s", status.why_unread);
  if (searched)
    return request_refuse(request, "%s has no variable %s that is bound", searched->qualifier,
                          strrchr(name, ':') + 1);
  if (status.release)
    return request_refuse(request, "Python has no variable %s in scope: see \"tensor stack\"",
                          name);
  return false;
}

/* GDB knows `main::model` by itself, and LLDB does not. */
static bool resolve_in_other_frame(const struct scope *scope, const char *name,
                                   struct operand *operand) {
  struct value value;
  if (!variables_find_local(scope->program, name, &value))
    return false;
  *operand = operand_from_value(value);
  return true;
}

resolver *const STANDARD_RESOLVERS[] = {operator_call_resolve,  resolve_by_debugger,
                                        resolve_enumerator,     resolve_in_python,
                                        resolve_in_other_frame, NULL};

bool name_resolve(const struct scope *scope, const char *name, struct operand *operand) {
  struct request *request = scope_request(scope);
  struct text refusals = text_create(request->arena);
  for (resolver *const *resolve = scope->resolvers; *resolve && request_ok(request); resolve++) {
    struct attempt attempt = attempt_begin(request);
    if ((*resolve)(scope, name, operand))
      return request_ok(request);
    struct error refusal;
    attempt_end_keeping(attempt, ERROR_REFUSED, &refusal);
    if (refusal.kind == ERROR_NONE)
      continue;
    if (refusals.length > 0)
      text_add(&refusals, string_ends_with(refusals.data, ".") ? " " : ". ");
    text_add(&refusals, refusal.message);
  }
  if (refusals.length > 0)
    return request_refuse(request, "%s", refusals.data);
  return request_refuse(request, "nothing here is called %s", name);
}

bool name_try_variable(const struct scope *scope, const char *name, struct operand *operand) {
  struct attempt attempt = attempt_begin(scope_request(scope));
  name_resolve(scope, name, operand);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND))
    return false;
  if (operand->python) {
    enum python_kind kind = python_kind_of(python_of(scope->program), operand->python);
    return kind != PYTHON_FUNCTION && kind != PYTHON_CLASS && kind != PYTHON_MODULE;
  }
  return operand->kind != OPERAND_VALUE || operand->value.type->kind != TL_TYPE_OTHER;
}
