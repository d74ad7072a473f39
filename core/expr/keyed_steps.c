#include "expr/keyed_steps.h"

#include "grammar/literal.h"

#include <inttypes.h>
#include <string.h>

static const char *list_keys(const struct keyed *keyed) {
  enum { LISTING_LIMIT = 300 };
  struct text keys = text_create(keyed->program->request->arena);
  for (size_t i = 0; i < keyed->count; i++) {
    if (keys.length >= LISTING_LIMIT) {
      text_add(&keys, ", ...");
      break;
    }
    text_format(&keys, "%s%.100s", i > 0 ? ", " : "", keyed_key_text(keyed, &keyed->entries[i]));
  }
  return keyed->count > 0 ? keys.data : "nothing";
}

/* `entry` is null if the key that was written as `wanted` has not been found. */
static bool take_entry(const struct keyed *keyed, const struct keyed_entry *entry,
                       const char *wanted, struct operand *operand) {
  struct request *request = keyed->program->request;
  if (!entry)
    return request_refuse(request, "%s has no %s: it has %s", operand->text, wanted,
                          list_keys(keyed));
  operand_become_item(operand, keyed_value(keyed, entry));
  return request_ok(request);
}

/* ---- Brackets */

static bool take_string(const struct keyed *keyed, const char *key, struct operand *operand) {
  struct arena *arena = keyed->program->request->arena;
  const struct keyed_entry *entry = keyed_find(keyed, KEY_STRING, key);
  const char *dot = strchr(key, '.');
  if (entry || !dot || keyed->kind != KEYED_MODULE)
    return take_entry(keyed, entry, arena_format(arena, "key '%s'", key), operand);

  const char *first = arena_copy(arena, key, (size_t)(dot - key));
  if (!take_string(keyed, first, operand))
    return false;
  operand->text = arena_format(arena, "%s.%s", operand->text, first);
  if (operand->item.kind != ITEM_KEYED)
    return request_refuse(keyed->program->request, "%s is not a module that can be read",
                          operand->text);
  return take_string(operand->item.keyed, dot + 1, operand);
}

static bool take_position(const struct keyed *keyed, int64_t position, struct operand *operand) {
  int64_t count = (int64_t)keyed->count;
  if (position < -count || position >= count)
    return request_refuse(keyed->program->request,
                          "index %" PRId64 " is out of range for %s, of length %" PRId64, position,
                          operand->text, count);
  return take_entry(keyed, &keyed->entries[position < 0 ? position + count : position], NULL,
                    operand);
}

/* A container's own element comes first, as in C++. A path with dots means what is registered. */
static bool subscript_by_string(const struct keyed *keyed, const char *key,
                                struct operand *operand) {
  const struct keyed *elements = strchr(key, '.') ? NULL : keyed_elements(keyed);
  if (!request_ok(keyed->program->request))
    return false;
  bool is_element = elements && keyed_find(elements, KEY_STRING, key);
  return take_string(is_element ? elements : keyed, key, operand);
}

static bool subscript_by_integer(const struct keyed *keyed, int64_t number,
                                 struct operand *operand) {
  struct request *request = keyed->program->request;
  if (keyed->read_elements) {
    const struct keyed *elements = keyed->read_elements(keyed);
    if (!request_ok(request))
      return false;
    if (!elements)
      return request_refuse(request, "%s is not one of PyTorch's lists, so write a name: it has %s",
                            operand->text, list_keys(keyed));
    keyed = elements;
  }
  if (keyed->has_positions)
    return take_position(keyed, number, operand);
  /* TorchScript keeps the members of a Sequential as attributes that are named by number. */
  const char *key = arena_format(request->arena, "%" PRId64, number);
  enum key_kind kind = keyed->kind == KEYED_MODULE ? KEY_STRING : KEY_INTEGER;
  return take_entry(keyed, keyed_find(keyed, kind, key),
                    arena_format(request->arena, "key %s", key), operand);
}

const char *keyed_string_in(const struct scope *scope, const struct operand *index) {
  return literal_read_string(scope_request(scope)->arena, index->text);
}

bool keyed_subscript(const struct scope *scope, const struct keyed *keyed, struct operand *index,
                     struct operand *operand) {
  const char *string = keyed_string_in(scope, index);
  if (string)
    return subscript_by_string(keyed, string, operand);
  int64_t number;
  return operand_to_integer(scope, index, &number) && subscript_by_integer(keyed, number, operand);
}

/* ---- Dots */

/* What named_parameters() or named_buffers() would give. */
static bool gather(const struct keyed *module, enum keyed_role role, struct operand *operand) {
  struct request *request = module->program->request;
  struct array weights = keyed_list_weights(module);
  struct array entries = array_create(request->arena, sizeof(struct keyed_entry));
  for (size_t i = 0; i < weights.count; i++) {
    const struct weight *weight = (const struct weight *)weights.items + i;
    if (weight->entry.role == KEYED_SUBMODULE)
      return request_refuse(request, "the submodule %s of %s is %s",
                            keyed_key_text(module, &weight->entry), operand->text,
                            weight->item.text);
    if (weight->entry.role == role)
      array_append(&entries, &weight->entry, 1);
  }
  operand_become_item(operand, item_from_keyed((struct keyed){.program = module->program,
                                                              .kind = KEYED_DICT,
                                                              .entries = entries.items,
                                                              .count = entries.count}));
  return request_ok(request);
}

static bool call(const struct scope *scope, const struct keyed *keyed,
                 const struct selection *selection, struct operand *operand) {
  const char *name = selection->name;
  int count = selection->argument_count;
  bool is_module = keyed->kind == KEYED_MODULE;
  if (count == 1 && string_has_word("at attr get ptr", name, strlen(name)))
    return keyed_subscript(scope, keyed, selection->arguments, operand);
  if (count == 0 && is_module && string_equals(name, "named_parameters"))
    return gather(keyed, KEYED_PARAMETER, operand);
  if (count == 0 && is_module && string_equals(name, "named_buffers"))
    return gather(keyed, KEYED_BUFFER, operand);
  if (count == 0 && string_equals(name, "size")) {
    const struct keyed *counted = keyed->kind == KEYED_DICT ? keyed : keyed_elements(keyed);
    if (counted) {
      operand_become_number(operand, scalar_integer(SCALAR_UNSIGNED_LONG, (int64_t)counted->count));
      return request_ok(scope_request(scope));
    }
  }
  return request_refuse(
      scope_request(scope),
      "%s() would run code in the program: name a part of %s instead, which has %s", name,
      operand->text, list_keys(keyed));
}

/* After `fc->weight = other`, C++ computes with a tensor that is not the registered one. Without
 * the class's members, the registered one is all that can be found by that name. */
static void doubt_unless_held(const struct keyed *module, struct tensor *tensor) {
  if (module->has_member_holding && tensor->object && !tensor->note &&
      !module->has_member_holding(module, tensor->object))
    tensor->note = "this is the tensor that was registered under that name, but no member of the "
                   "module holds it, so the member may have been given another";
}

bool keyed_select(const struct scope *scope, const struct keyed *keyed,
                  const struct selection *selection, struct operand *operand) {
  if (selection->is_call)
    return call(scope, keyed, selection, operand);
  if (keyed->kind == KEYED_DICT)
    return request_refuse(scope_request(scope), "%s is a dict: write %s['%s']", operand->text,
                          operand->text, selection->name);
  bool may_be_member =
      operand->kind == OPERAND_VALUE ? operand->value.type->size == 0 : selection->is_arrow;
  if (!take_entry(keyed, keyed_find(keyed, KEY_STRING, selection->name),
                  arena_format(scope_request(scope)->arena, "member %s", selection->name), operand))
    return false;
  if (may_be_member && operand->item.kind == ITEM_TENSOR)
    doubt_unless_held(keyed, operand->item.tensor);
  return true;
}
