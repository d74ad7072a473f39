#include "expr/operator_call.h"

#include "adapters/operators.h"
#include "base/attempt.h"
#include "base/text.h"

static bool is_the_debuggers(struct program *program, const char *name) {
  struct value value;
  struct attempt attempt = attempt_begin(program->request);
  bool is_set = value_look_up(program, name, &value) && value.type->kind != TL_TYPE_OTHER;
  return attempt_end(attempt, ERROR_REFUSED) && is_set;
}

bool operator_call_resolve(const struct scope *scope, const char *name, struct operand *operand) {
  if (!string_equals(name, "$op") || is_the_debuggers(scope->program, name))
    return false;
  struct current_call *current = ARENA_NEW(scope_request(scope)->arena, struct current_call, 1);
  *current = operators_require_call(scope->program);
  if (current->call) {
    const char *whole = call_whole_name(scope_request(scope)->arena, current->call);
    *operand =
        (struct operand){.kind = OPERAND_ITEM, .item = item_from_text(whole), .call = current};
  }
  return true;
}

static const struct given *find_given(const struct current_call *current, const char *name) {
  for (size_t i = 0; i < current->call->count; i++)
    if (string_equals(current->call->arguments[i].name, name))
      return &current->call->arguments[i].given;
  return current->stage == CALL_RETURNED && string_equals(name, "result") ? &current->result : NULL;
}

static const char *list_names(struct arena *arena, const struct current_call *current) {
  struct text names = text_create(arena);
  for (size_t i = 0; i < current->call->count; i++)
    if (current->call->arguments[i].name)
      text_format(&names, "%s%s", names.length ? ", " : "", current->call->arguments[i].name);
  if (current->stage == CALL_RETURNED)
    text_add(&names, names.length ? ", result" : "result");
  return names.length ? names.data : "none";
}

bool operator_call_select(const struct scope *scope, const struct selection *selection,
                          struct operand *operand) {
  struct request *request = scope_request(scope);
  const struct current_call *current = operand->call;
  const struct given *given = selection->is_call ? NULL : find_given(current, selection->name);
  if (!given)
    return request_refuse(request, "%s has no argument %s: it has %s", current->call->name,
                          selection->name, list_names(request->arena, current));
  if (given->kind == GIVEN_UNKNOWN)
    return request_refuse(request, "$op.%s cannot be read: %s", selection->name, given->text);
  operand_become_item(operand, given_item(scope->program, given));
  return request_ok(request);
}
