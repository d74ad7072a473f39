#include "expr/states.h"

#include "adapters/state/values.h"
#include "python/interpreter.h"

static bool holds_many(const struct scope *scope, struct operand *operand) {
  if (operand->python)
    return !operand->means_attributes &&
           state_is_held_by(python_of(scope->program), operand->python);
  for (int i = 0; operand_is_written_list(operand) && i < operand->item_count; i++)
    if (holds_many(scope, &operand->items[i]) || operand_is_tensor(scope, &operand->items[i]))
      return true;
  if (operand_as_keyed(scope, operand))
    return true;
  return !operand_is_written_list(operand) && operand_holds_tensors(scope, operand) &&
         operand_as_item(scope, operand) && operand->item.kind == ITEM_SEQUENCE &&
         !operand->item.sequence.dtype;
}

static void add_operand(const struct scope *scope, struct state *state, const char *key,
                        struct operand *operand) {
  struct request *request = scope_request(scope);
  if (operand->python && !operand->means_attributes) {
    state_add_object(state, python_of(scope->program), key, operand->python);
  } else if (operand_is_written_list(operand)) {
    state_open_list(state);
    for (int i = 0; i < operand->item_count && request_ok(request); i++)
      add_operand(scope, state, state_key_at(state, key, (uint64_t)i), &operand->items[i]);
    state_close_list(state);
  } else if (operand_to_item(scope, operand)) {
    state_add_item(state, key, operand->item);
  }
}

struct state *operand_as_state(const struct scope *scope, struct operand *operand) {
  if (!holds_many(scope, operand))
    return NULL;
  struct state *state = state_create(scope_request(scope));
  add_operand(scope, state, "", operand);
  return state;
}
