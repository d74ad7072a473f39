#include "expr/members.h"

#include "adapters/arrays.h"
#include "expr/keyed_steps.h"
#include "expr/operator_call.h"
#include "expr/pointers.h"
#include "expr/python_steps.h"

enum outcome { NOT_THIS_KIND, SELECTED, FAILED };

static enum outcome outcome_of(bool succeeded) {
  return succeeded ? SELECTED : FAILED;
}

static bool is_call_of(const struct selection *selection, const char *name, int argument_count) {
  return selection->is_call && selection->argument_count == argument_count &&
         string_equals(selection->name, name);
}

/* Sets `length` if it is a container or a list whose length is known. */
static bool find_length(const struct scope *scope, struct operand *operand, uint64_t *length) {
  struct span span;
  bool is_span = operand_as_span(scope, operand, &span);
  if (is_span && span.is_bounded && span.first.type->size > 0) {
    *length = span.bytes / span.first.type->size;
    return true;
  }
  struct operand list = *operand;
  if (!operand_as_item(scope, &list) || list.item.kind != ITEM_SEQUENCE)
    return false;
  *length = list.item.sequence.count;
  return true;
}

static enum outcome call_on_container(const struct scope *scope, const struct selection *selection,
                                      struct operand *operand) {
  struct request *request = scope_request(scope);
  uint64_t length;
  if (!selection->is_call || !find_length(scope, operand, &length))
    return NOT_THIS_KIND;
  if (is_call_of(selection, "size", 0)) {
    operand_become_number(operand, scalar_integer(SCALAR_UNSIGNED_LONG, (int64_t)length));
    return outcome_of(request_ok(request));
  }
  if (is_call_of(selection, "empty", 0)) {
    operand_become_number(operand, scalar_integer(SCALAR_BOOL, length == 0));
    return outcome_of(request_ok(request));
  }
  if (is_call_of(selection, "data", 0))
    return outcome_of(pointer_advance(scope, operand, 0));

  int64_t position = 0;
  if (is_call_of(selection, "back", 0))
    position = -1;
  else if (is_call_of(selection, "at", 1))
    operand_to_integer(scope, selection->arguments, &position);
  else if (!is_call_of(selection, "front", 0))
    return NOT_THIS_KIND;
  return outcome_of(request_ok(request) &&
                    pointer_subscript(scope, operand, scalar_integer(SCALAR_LONG, position)));
}

/* `get()` of a smart pointer, and `value()` of an optional. */
static enum outcome call_on_holder(const struct scope *scope, const struct selection *selection,
                                   struct operand *operand) {
  if (operand->kind != OPERAND_VALUE)
    return NOT_THIS_KIND;
  struct value pointee = operand->value;
  if (is_call_of(selection, "get", 0) && value_follow(scope->program, &pointee)) {
    pointer_become(scope, operand, pointee.type, pointee.address);
    return outcome_of(request_ok(scope_request(scope)));
  }
  const char *type = operand->value.type->name;
  bool is_optional =
      string_starts_with(type, "std::optional<") || string_starts_with(type, "c10::optional<");
  if (is_call_of(selection, "value", 0) && is_optional)
    return outcome_of(pointer_dereference(scope, operand));
  return NOT_THIS_KIND;
}

static enum outcome select_data_member(const struct scope *scope, const struct selection *selection,
                                       struct operand *operand) {
  struct value member;
  if (selection->is_call || operand->kind != OPERAND_VALUE ||
      !value_member(scope->program, operand->value, selection->name, &member))
    return NOT_THIS_KIND;
  operand_become_value(operand, member);
  return outcome_of(request_ok(scope_request(scope)));
}

static bool can_be_tensor(const struct scope *scope, struct operand *operand) {
  struct span span;
  if (operand_is_tensor(scope, operand))
    return true;
  if (operand->kind == OPERAND_ITEM)
    return operand->item.kind == ITEM_SEQUENCE && operand->item.sequence.dtype;
  if (operand->kind != OPERAND_VALUE)
    return false;
  if (operand_as_span(scope, operand, &span) && !span.is_bounded) /* a smart pointer */
    return operand_holds_tensors(scope, operand);
  return array_holds_numbers(scope->program, operand->value) &&
         (operand->is_element || operand_as_span(scope, operand, &span));
}

/* `: it has a, b, c`, or nothing if it has no members of its own. */
static const char *list_members(struct program *program, const struct operand *operand) {
  enum { LISTING_LIMIT = 300 };
  struct text names = text_create(program->request->arena);
  if (operand->kind != OPERAND_VALUE || operand->value.type->kind != TL_TYPE_STRUCT)
    return "";
  struct value pointee = operand->value;
  if (value_follow(program, &pointee))
    return ": write -> to reach what it points to";
  const struct member *members = type_members(program, operand->value.type);
  for (uint32_t i = 0; i < operand->value.type->member_count && names.length < LISTING_LIMIT; i++)
    if (members[i].type && !members[i].is_base && *members[i].name)
      text_format(&names, "%s%s", names.length > 0 ? ", " : ": it has ", members[i].name);
  return names.data;
}

/* For a name that is none of the type's own members: it is a container's method, a key, or a
 * tensor's accessor. */
static bool select_from_contents(const struct scope *scope, const struct selection *selection,
                                 struct operand *operand) {
  struct program *program = scope->program;
  struct request *request = program->request;
  const struct operand original = *operand;
  operand_read_unless_span(scope, operand);
  enum outcome outcome = call_on_container(scope, selection, operand);
  if (outcome != NOT_THIS_KIND)
    return outcome == SELECTED;
  const struct keyed *keyed = operand_as_keyed(scope, operand);
  if (keyed) {
    *operand = original; /* its type tells whether a member could have been meant */
    return keyed_select(scope, keyed, selection, operand);
  }

  const char *description = operand_describe(scope, &original);
  bool is_only_declared = original.kind == OPERAND_VALUE &&
                          original.value.type->kind == TL_TYPE_STRUCT &&
                          original.value.type->size == 0;
  bool may_mean_member = is_only_declared && string_ends_with(selection->name, "_");
  if (!may_mean_member && can_be_tensor(scope, operand))
    return accessor_apply(scope, selection, description, operand);
  if (is_only_declared)
    return request_refuse(
        request, "%s has no members in the debug information: with clang, add -fstandalone-debug",
        description);
  if (operand_is_item(operand, ITEM_TEXT))
    description = operand_describe(scope, operand);
  if (selection->is_call)
    return request_refuse(
        request,
        "%s is not a tensor, so %s() would run code in the program: name a member "
        "instead%s",
        description, selection->name, list_members(program, &original));
  return request_refuse(request, "%s has no member %s%s", description, selection->name,
                        list_members(program, &original));
}

bool member_select(const struct scope *scope, const struct selection *selection,
                   struct operand *operand) {
  struct request *request = scope_request(scope);
  if (operand->call)
    return operator_call_select(scope, selection, operand);
  enum python_outcome of_python = python_select(scope, selection, operand);
  if (of_python != NOT_PYTHONS)
    return of_python == PYTHON_TAKEN && request_ok(request);
  if (operand_is_pointer(operand) && !operand_is_bare_address(scope, operand) &&
      !pointer_dereference(scope, operand))
    return false;
  enum outcome outcome = select_data_member(scope, selection, operand);
  if (outcome == NOT_THIS_KIND)
    outcome = call_on_holder(scope, selection, operand);
  if (outcome != NOT_THIS_KIND)
    return outcome == SELECTED;
  return select_from_contents(scope, selection, operand);
}
