#include "command/arguments.h"

#include "result/describe.h"
#include "tensor/doubts.h"

static void list_tensors_in(const struct given *given, struct array *identities) {
  for (size_t i = 0; i < given->count; i++)
    list_tensors_in(&given->items[i], identities);
  if (given->kind != GIVEN_TENSOR)
    return;
  struct tensor_identity identity = {.object = given->object};
  while (FAMILIES[identity.family] != given->family)
    identity.family++;
  array_append(identities, &identity, 1);
}

void arguments_list_tensors(const struct current_call *current, struct array *identities) {
  for (size_t i = 0; current->call && i < current->call->count; i++)
    list_tensors_in(&current->call->arguments[i].given, identities);
  list_tensors_in(&current->result, identities);
}

static void describe_tensor_given(struct result *record, struct program *program,
                                  const struct given *given, struct names *names) {
  const struct tensor *tensor = given_item(program, given).tensor;
  struct label label = names_label(names, given->object);
  tensor_report_doubts(program->request, tensor);
  result_add_address(record, "address", given->object);
  result_add_text(record, "name", label.name);
  result_add_text(record, "holder", label.holder);
  result_add_text(record, "problem", tensor_problem(tensor));
  result_add_text(record, "dtype", tensor->dtype ? tensor->dtype->name : NULL);
  if (!tensor->dtype)
    return;
  describe_shape(record, tensor);
  result_add_text(record, "device", tensor->device);
}

static void describe_value(struct result *parent, const char *key, struct program *program,
                           const struct given *given, struct names *names) {
  if (given->kind == GIVEN_TENSOR) {
    describe_tensor_given(result_add_record(parent, key), program, given, names);
  } else if (given->kind == GIVEN_LIST) {
    struct result *list = result_add_list(parent, key);
    for (size_t i = 0; i < given->count; i++)
      describe_value(list, NULL, program, &given->items[i], names);
  } else if (given->has_number) {
    result_add_number(parent, key, given->number.kind, given->number.number);
  } else {
    result_add_text(parent, key, string_equals(given->text, "None") ? NULL : given->text);
  }
}

static const char *kind_of(const struct given *given) {
  static const char *const KINDS[] = {[GIVEN_PLAIN] = "other",
                                      [GIVEN_UNKNOWN] = "unknown",
                                      [GIVEN_TENSOR] = "tensor",
                                      [GIVEN_LIST] = "list"};
  if (given->has_number)
    return "number";
  return string_equals(given->text, "None") ? "none" : KINDS[given->kind];
}

static void describe_given(struct result *record, struct program *program,
                           const struct given *given, struct names *names) {
  result_add_text(record, "kind", kind_of(given));
  describe_value(record, "value", program, given, names);
  result_add_item(result_details(record), "item", given_item(program, given));
}

void arguments_describe(struct result *record, struct program *program,
                        const struct current_call *current, struct names *names) {
  static const char *const STAGES[] = {
      [CALL_AT_ENTRY] = "entry", [CALL_INSIDE] = "inside", [CALL_RETURNED] = "returned"};
  const struct call *call = current->call;
  result_add_text(record, "operator", call->name);
  result_add_text(record, "overload", call->overload);
  result_add_text(record, "stage", STAGES[current->stage]);
  struct result *arguments = result_add_list(record, "arguments");
  for (const struct argument *each = call->arguments; each < call->arguments + call->count;
       each++) {
    struct result *argument = result_add_record(arguments, NULL);
    result_add_text(argument, "name", each->name);
    result_add_flag(argument, "written", each->use != ARGUMENT_READ);
    describe_given(argument, program, &each->given, names);
  }
  if (current->stage == CALL_RETURNED && !string_equals(current->result.text, "None"))
    describe_given(result_add_record(record, "result"), program, &current->result, names);
}
