#include "adapters/calls.h"

#include "base/text.h"
#include "memory/buffer_space.h"
#include "tensor/keyed.h"

#include <inttypes.h>

enum { LIST_LIMIT = 1 << 16, NESTING_LIMIT = 3 };

struct given given_plain(const char *text) {
  return (struct given){.kind = GIVEN_PLAIN, .text = text};
}

struct given given_unknown(const char *why) {
  return (struct given){.kind = GIVEN_UNKNOWN, .text = why};
}

struct given given_list(const struct given *items, size_t count) {
  return (struct given){.kind = GIVEN_LIST, .items = items, .count = count};
}

struct given given_tensor(const struct family *family, uint64_t object) {
  return (struct given){.kind = GIVEN_TENSOR, .family = family, .object = object};
}

static struct given given_number(struct arena *arena, struct typed_number number) {
  return (struct given){.kind = GIVEN_PLAIN,
                        .text = number_text(arena, number.kind, number.number),
                        .has_number = true,
                        .number = number};
}

static struct given from_item(struct request *request, const struct family *family,
                              struct item item, int depth) {
  if (item.kind == ITEM_TEXT)
    return item.has_number ? given_number(request->arena, item.number) : given_plain(item.text);
  if (item.kind == ITEM_TENSOR && item.tensor->object)
    return given_tensor(family, item.tensor->object);
  if (item.kind == ITEM_TENSOR && string_equals(item.tensor->reason, "<undefined>"))
    return given_plain("None");
  if (item.kind == ITEM_TENSOR)
    return given_unknown(item.tensor->reason ? item.tensor->reason : "<no whole tensor>");
  if (item.kind == ITEM_KEYED)
    return given_plain(item.keyed->kind == KEYED_DICT ? "<GenericDict>" : "<Object>");
  if (item.sequence.count > LIST_LIMIT || depth == NESTING_LIMIT)
    return given_unknown(
        arena_format(request->arena, "<a list of %" PRIu64 " items>", item.sequence.count));
  struct given *items = ARENA_NEW(request->arena, struct given, item.sequence.count);
  for (uint64_t i = 0; i < item.sequence.count; i++)
    items[i] = from_item(request, family, item_element(&item.sequence, i), depth + 1);
  return given_list(items, item.sequence.count);
}

struct given given_from_item(struct request *request, const struct family *family,
                             struct item item) {
  return from_item(request, family, item, 0);
}

struct given given_absorb_error(struct request *request, struct given given) {
  const char *reason = reason_from_error(request);
  return reason ? given_unknown(reason) : given;
}

/* ---- As items */

static struct item read_listed(struct program *program, struct value value) {
  struct given given;
  if (!space_read(value.space, program->request, READ_OBJECT, value.address, &given, sizeof given))
    return item_from_text("");
  return given_item(program, &given);
}

static bool is_list_of_integers(const struct given *list) {
  for (size_t i = 0; i < list->count; i++)
    if (!list->items[i].has_number || list->items[i].number.kind != NUMBER_SIGNED)
      return false;
  return true;
}

static struct item list_item(struct program *program, const struct given *list) {
  struct arena *arena = program->request->arena;
  if (is_list_of_integers(list)) {
    int64_t *integers = ARENA_NEW(arena, int64_t, list->count);
    for (size_t i = 0; i < list->count; i++)
      integers[i] = list->items[i].number.number.integer;
    return item_from_integers(program, integers, (int)list->count);
  }
  struct space *space = buffer_space_create(arena, list->items, list->count * sizeof *list->items);
  return item_from_sequence(program, (struct sequence){.space = space,
                                                       .step = sizeof *list->items,
                                                       .count = list->count,
                                                       .read_element = read_listed});
}

struct item given_item(struct program *program, const struct given *given) {
  if (given->kind == GIVEN_LIST)
    return list_item(program, given);
  if (given->kind == GIVEN_TENSOR)
    return item_from_tensor(
        tensor_absorb_error(program->request, given->family->read(program, given->object)));
  return given->has_number ? item_from_number(program->request->arena, given->number)
                           : item_from_text(given->text);
}

/* ---- Calls */

static const char *copy_text(struct arena *arena, const char *text) {
  return text ? arena_format(arena, "%s", text) : NULL;
}

static struct given copy_given(struct arena *arena, struct given given) {
  struct given *items = ARENA_NEW(arena, struct given, given.count);
  for (size_t i = 0; i < given.count; i++)
    items[i] = copy_given(arena, given.items[i]);
  given.items = items;
  given.text = copy_text(arena, given.text);
  return given;
}

struct call *call_copy(struct arena *arena, const struct call *call) {
  struct call *copy = ARENA_NEW(arena, struct call, 1);
  *copy = *call;
  copy->name = copy_text(arena, call->name);
  copy->overload = copy_text(arena, call->overload);
  copy->result_form = copy_text(arena, call->result_form);
  copy->arguments = ARENA_NEW(arena, struct argument, call->count);
  for (size_t i = 0; i < call->count; i++)
    copy->arguments[i] = (struct argument){.name = copy_text(arena, call->arguments[i].name),
                                           .use = call->arguments[i].use,
                                           .given = copy_given(arena, call->arguments[i].given)};
  return copy;
}

const char *call_whole_name(struct arena *arena, const struct call *call) {
  if (!call->overload || !*call->overload)
    return call->name;
  return arena_format(arena, "%s.%s", call->name, call->overload);
}

static void flatten(struct operand_of_call operand, struct array *operands) {
  if (operand.given->kind != GIVEN_LIST) {
    array_append(operands, &operand, 1);
    return;
  }
  for (size_t i = 0; i < operand.given->count; i++) {
    const char *label = arena_format(operands->arena, "%s[%zu]", operand.label, i);
    flatten((struct operand_of_call){label, operand.use, &operand.given->items[i]}, operands);
  }
}

void argument_flatten(const struct argument *argument, const char *label, struct array *operands) {
  flatten((struct operand_of_call){label, argument->use, &argument->given}, operands);
}

struct array call_flatten(struct arena *arena, const struct call *call) {
  struct array operands = array_create(arena, sizeof(struct operand_of_call));
  for (size_t i = 0; i < call->count; i++) {
    const struct argument *argument = &call->arguments[i];
    argument_flatten(argument,
                     argument->name ? argument->name : arena_format(arena, "argument %zu", i),
                     &operands);
  }
  return operands;
}
