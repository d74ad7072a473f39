#include "expr/python_steps.h"

#include "adapters/models.h"
#include "adapters/objects.h"
#include "adapters/python_items.h"
#include "grammar/literal.h"
#include "python/containers.h"
#include "python/interpreter.h"
#include "python/numbers.h"
#include "python/repr.h"
#include "python/strings.h"

#include <inttypes.h>

enum { LISTING_LIMIT = 300 };

void operand_become_python(const struct scope *scope, struct operand *operand, uint64_t object) {
  operand_become_item(operand, python_item_of(python_of(scope->program), object));
  operand->python = object;
}

uint64_t operand_python_object(const struct scope *scope, const struct operand *operand) {
  if (operand->python || !operand_is_item(operand, ITEM_TENSOR) || !operand->item.tensor->object)
    return operand->python;
  struct python *python = python_of(scope->program);
  return python ? objects_python_object_of(python,
                                           objects_identify(scope->program, operand->item.tensor))
                : 0;
}

static enum python_outcome take(const struct scope *scope, struct operand *operand,
                                uint64_t value) {
  operand_become_python(scope, operand, value);
  return PYTHON_TAKEN;
}

/* ---- Attributes */

static bool list_attribute(void *names, const char *name, uint64_t value) {
  (void)value;
  struct text *text = names;
  if (*name != '_')
    text_format(text, "%s%s", text->length ? ", " : ": it has ",
                string_printable(text->arena, name));
  return text->length < LISTING_LIMIT;
}

/* `: it has a, b, c`, or nothing. */
static const char *list_attributes(struct python *python, uint64_t object) {
  struct text names = text_create(python->request->arena);
  struct array members = models_list_members(python, object);
  bool has_room = true;
  for (size_t i = 0; i < members.count && has_room; i++)
    has_room = list_attribute(
        &names, python_text(python, ((struct module_member *)members.items)[i].key), 0);
  if (!has_room || !python_each_attribute(python, object, list_attribute, &names))
    text_add(&names, ", ...");
  return names.data;
}

static enum python_outcome refuse_attribute(struct python *python, const struct operand *operand,
                                            const char *name, enum python_lookup outcome) {
  struct request *request = python->request;
  uint64_t object = operand->python;
  const char *class = python_type_of(python, object)->name;
  if (outcome == LOOKUP_COMPUTED)
    error_set(&request->error, ERROR_REFUSED,
              "%s.%s is a property or a method of %s, and would run code in the program%s",
              operand->text, name, class, list_attributes(python, object));
  else if (python_dict_get(python, python_container_in(python, object), name))
    error_set(&request->error, ERROR_REFUSED, "%s stores no attribute %s: write %s['%s']",
              operand->text, name, operand->text, name);
  else
    error_set(&request->error, ERROR_REFUSED, "%s, of class %s, stores no attribute %s%s",
              operand->text, class, name, list_attributes(python, object));
  return PYTHON_REFUSED;
}

static enum python_outcome refuse_call(const struct scope *scope, const struct selection *selection,
                                       const struct operand *operand) {
  error_set(&scope_request(scope)->error, ERROR_REFUSED,
            "%s.%s() would run code in the program: \"tensor print %s\" shows what it holds",
            operand->text, selection->name, operand->text);
  return PYTHON_REFUSED;
}

enum python_outcome python_select(const struct scope *scope, const struct selection *selection,
                                  struct operand *operand) {
  if (selection->is_call)
    return operand->python && !operand_is_item(operand, ITEM_TENSOR)
               ? refuse_call(scope, selection, operand)
               : NOT_PYTHONS;
  uint64_t object = operand_python_object(scope, operand);
  if (!object)
    return NOT_PYTHONS;
  struct python *python = python_of(scope->program);
  if (operand->means_attributes)
    return refuse_attribute(python, operand, selection->name, LOOKUP_COMPUTED);
  if (string_equals(selection->name, "__dict__")) {
    operand_become_item(operand, item_from_text("<dict object>"));
    operand->python = object;
    operand->means_attributes = true;
    return PYTHON_TAKEN;
  }
  uint64_t value;
  enum python_lookup outcome = models_look_up(python, object, selection->name, &value);
  if (outcome == LOOKUP_FOUND)
    return take(scope, operand, value);
  return operand_is_item(operand, ITEM_TENSOR)
             ? NOT_PYTHONS
             : refuse_attribute(python, operand, selection->name, outcome);
}

/* ---- Keys */

/* A character between single quotes is a number to C, and a string to Python. */
static const char *string_in(struct python *python, const struct operand *index) {
  if (index->python)
    return python_text(python, index->python);
  return index->text ? literal_read_string(python->request->arena, index->text) : NULL;
}

/* What a key is compared by. */
struct key {
  uint64_t object; /* 0 for a literal */
  const char *string;
  bool is_none, is_number, is_tuple;
  struct scalar number;
  struct key *parts;
  size_t part_count;
};

static struct key key_of(const struct scope *scope, struct operand *index, int depth) {
  enum { PART_COUNT_LIMIT = 64, DEPTH_LIMIT = 2 };
  struct python *python = python_of(scope->program);
  struct key key = {.object = operand_python_object(scope, index),
                    .string = string_in(python, index),
                    .is_none = index->kind == OPERAND_NONE};
  key.is_number = !key.string && operand_as_number(scope, index, &key.number);
  if (index->kind == OPERAND_TUPLE) {
    key.is_tuple = true;
    key.part_count = (size_t)index->item_count;
  } else if (python_kind_of(python, key.object) == PYTHON_TUPLE && depth < DEPTH_LIMIT) {
    key.part_count = python_length(python, key.object);
    key.is_tuple = key.part_count <= PART_COUNT_LIMIT;
  }
  key.parts = ARENA_NEW(python->request->arena, struct key, key.is_tuple ? key.part_count : 0);
  for (size_t i = 0; key.is_tuple && i < key.part_count; i++) {
    struct operand part = {.text = index->text};
    if (index->kind == OPERAND_TUPLE)
      part = index->items[i];
    else
      operand_become_python(scope, &part, python_item_at(python, key.object, i));
    key.parts[i] = key_of(scope, &part, depth + 1);
  }
  return key;
}

static bool is_number(struct python *python, uint64_t object, struct scalar number) {
  int64_t integer;
  double real;
  if (!scalar_is_integer(number))
    return number.type == SCALAR_DOUBLE && python_real(python, object, &real) &&
           real == number.value.real;
  bool is_huge = number.type == SCALAR_UNSIGNED_LONG && number.value.integer < 0;
  return !is_huge && python_integer(python, object, &integer) && integer == number.value.integer;
}

static bool is_key(struct python *python, const struct key *key, uint64_t object) {
  if (object == key->object)
    return true;
  if (key->string)
    return python_text_equals(python, object, key->string);
  if (key->is_number)
    return is_number(python, object, key->number);
  if (!key->is_tuple)
    return key->is_none && python_kind_of(python, object) == PYTHON_NONE;
  if (python_kind_of(python, object) != PYTHON_TUPLE ||
      python_length(python, object) != key->part_count)
    return false;
  for (size_t i = 0; i < key->part_count; i++)
    if (!is_key(python, &key->parts[i], python_item_at(python, object, i)))
      return false;
  return true;
}

struct key_search {
  struct python *python;
  struct key wanted;
  uint64_t found;
  struct text others; /* the first few keys, for the message */
};

static bool try_key(void *context, uint64_t key, uint64_t value) {
  enum { BRIEF = 40 };
  struct key_search *search = context;
  if (is_key(search->python, &search->wanted, key))
    search->found = value;
  else if (search->others.length < LISTING_LIMIT)
    text_format(&search->others, "%s%s", search->others.length ? ", " : ": it has ",
                python_repr(&(struct python_repr){.python = search->python, .room = BRIEF}, key));
  return !search->found;
}

static enum python_outcome refuse_broken(struct request *request, const struct operand *operand) {
  error_set(&request->error, ERROR_REFUSED,
            "%s cannot be read: it is damaged, or the program stopped while changing it",
            operand->text);
  return PYTHON_REFUSED;
}

static enum python_outcome subscript_dict(const struct scope *scope, struct operand *operand,
                                          uint64_t dict, struct operand *index) {
  struct python *python = python_of(scope->program);
  struct key_search search = {.python = python,
                              .wanted = key_of(scope, index, 0),
                              .others = text_create(python->request->arena)};
  enum python_visit outcome = python_each_item_unordered(python, dict, try_key, &search);
  if (search.found)
    return take(scope, operand, search.found);
  if (outcome == VISIT_BROKEN)
    return refuse_broken(python->request, operand);
  error_set(&python->request->error, ERROR_REFUSED, "%s has no key %s%s%s", operand->text,
            index->text, search.others.data, search.others.length < LISTING_LIMIT ? "" : ", ...");
  return PYTHON_REFUSED;
}

/* ---- Positions */

static enum python_outcome subscript_sequence(const struct scope *scope, struct operand *operand,
                                              uint64_t sequence, struct operand *index) {
  struct python *python = python_of(scope->program);
  struct request *request = python->request;
  int64_t length = (int64_t)python_length(python, sequence);
  int64_t position;
  if (index->kind == OPERAND_SLICE && python_numbers_as_tensor(python, sequence)) {
    operand_to_tensor(scope, operand);
    return NOT_PYTHONS;
  }
  if (index->kind == OPERAND_SLICE || index->kind == OPERAND_TUPLE || string_in(python, index)) {
    error_set(&request->error, ERROR_REFUSED,
              "%s, a %s, takes one integer between its brackets, not %s", operand->text,
              python_type_of(python, sequence)->name, index->text);
    return PYTHON_REFUSED;
  }
  if (!operand_to_integer(scope, index, &position))
    return PYTHON_REFUSED;
  if (length >= 0 && (position >= length || position < -length)) {
    error_set(&request->error, ERROR_REFUSED, "%s has %" PRId64 " items, so none is at %" PRId64,
              operand->text, length, position);
    return PYTHON_REFUSED;
  }
  uint64_t value =
      python_item_at(python, sequence, (uint64_t)position + (position < 0 ? (uint64_t)length : 0));
  return value ? take(scope, operand, value) : refuse_broken(request, operand);
}

static enum python_outcome subscript_other(const struct scope *scope, struct operand *operand,
                                           struct operand *index) {
  struct python *python = python_of(scope->program);
  uint64_t object = operand->python;
  const char *string = string_in(python, index);
  struct scalar number;
  uint64_t value = 0;
  if (operand->means_attributes)
    value = string ? python_stored(python, object, string) : 0;
  else if (string)
    value = models_item_named(python, object, string);
  else if (operand_as_number(scope, index, &number) && scalar_is_integer(number))
    value = models_item_at(python, object, number.value.integer);
  if (value)
    return take(scope, operand, value);
  const struct python_type *type = python_type_of(python, object);
  if (operand->means_attributes || models_is_module(type))
    error_set(&python->request->error, ERROR_REFUSED, "%s has no item %s%s", operand->text,
              index->text, list_attributes(python, object));
  else
    error_set(&python->request->error, ERROR_REFUSED,
              "%s is of class %s, whose items cannot be had without running code in the program%s",
              operand->text, type->name, list_attributes(python, object));
  return PYTHON_REFUSED;
}

enum python_outcome python_subscript(const struct scope *scope, struct operand *operand,
                                     struct operand *index) {
  if (!operand->python || operand_is_item(operand, ITEM_TENSOR))
    return NOT_PYTHONS;
  struct python *python = python_of(scope->program);
  uint64_t container = operand->means_attributes ? 0 : python_container_in(python, operand->python);
  switch (python_kind_of(python, container)) {
  case PYTHON_DICT:
    return subscript_dict(scope, operand, container, index);
  case PYTHON_TUPLE:
  case PYTHON_LIST:
  case PYTHON_DEQUE:
    return subscript_sequence(scope, operand, container, index);
  default:
    return subscript_other(scope, operand, index);
  }
}

bool python_subscript_by_word(const struct scope *scope, struct operand *operand, const char *word,
                              const struct operand *meaning) {
  if (!operand->python || operand->means_attributes)
    return false;
  struct python *python = python_of(scope->program);
  uint64_t dict = python_container_in(python, operand->python);
  if (python_kind_of(python, dict) != PYTHON_DICT)
    return false;
  if (meaning) {
    enum python_kind kind = python_kind_of(python, meaning->python);
    struct key_search search = {.python = python,
                                .wanted.object = meaning->python,
                                .others = text_create(python->request->arena)};
    if (!meaning->python || python_is_scalar(kind) || kind == PYTHON_TUPLE ||
        python_each_item_unordered(python, dict, try_key, &search) != VISIT_DONE)
      return false;
  }
  uint64_t value = python_dict_get(python, dict, word);
  if (value)
    operand_become_python(scope, operand, value);
  return value != 0;
}
