#include "python/containers.h"

#include "base/numbers.h"
#include "python/dicts.h"
#include "python/fields.h"
#include "python/strings.h"
#include "python/types.h"

enum { WORDS_AT_ONCE = 1024 };

static enum python_visit visit_words(struct python *python, uint64_t first, uint64_t count,
                                     python_item_visitor *visit, void *context) {
  uint64_t words[WORDS_AT_ONCE];
  for (uint64_t done = 0; done < count; done += WORDS_AT_ONCE) {
    size_t chunk = MIN(count - done, WORDS_AT_ONCE);
    if (!python_read(python, first + done * WORD, words, chunk * WORD))
      return VISIT_BROKEN;
    for (size_t i = 0; i < chunk; i++) {
      if (!words[i]) /* it is still being filled */
        return VISIT_BROKEN;
      if (!visit(context, 0, words[i]))
        return VISIT_STOPPED;
    }
  }
  return VISIT_DONE;
}

/* Finds the array of a tuple or a list. While a list is sorted it looks empty, and has no room. */
static bool find_array(struct python *python, uint64_t container, uint64_t *first,
                       uint64_t *count) {
  *count = python_read_field(python, container, F_OBJECT_SIZE);
  if (*count > PYTHON_ITEM_LIMIT)
    return false;
  if (python_kind_of(python, container) == PYTHON_TUPLE) {
    *first = python_address(python, container, F_TUPLE_ITEMS);
    return true;
  }
  *first = python_read_field(python, container, F_LIST_ITEMS);
  return python_read_signed(python, container, F_LIST_ROOM) >= (int64_t)*count;
}

static enum python_visit visit_deque(struct python *python, uint64_t deque,
                                     python_item_visitor *visit, void *context) {
  uint64_t per_block = python->layout->fields[F_BLOCK_ITEMS].bit_size / 8 / WORD;
  uint64_t left = python_read_field(python, deque, F_OBJECT_SIZE);
  uint64_t block = python_read_field(python, deque, F_DEQUE_LEFT);
  uint64_t start = python_read_field(python, deque, F_DEQUE_START);
  struct address_map seen = address_map_create(python->request->arena);
  while (left > 0) {
    if (start >= per_block || !address_map_mark(&seen, block))
      return VISIT_BROKEN;
    uint64_t count = MIN(left, per_block - start);
    enum python_visit outcome = visit_words(
        python, python_address(python, block, F_BLOCK_ITEMS) + start * WORD, count, visit, context);
    if (outcome != VISIT_DONE)
      return outcome;
    left -= count;
    start = 0;
    block = python_read_field(python, block, F_BLOCK_RIGHT);
  }
  return VISIT_DONE;
}

static enum python_visit visit_set(struct python *python, uint64_t set, python_item_visitor *visit,
                                   void *context) {
  const uint64_t hash_of_removed = UINT64_MAX;
  uint64_t mask = python_read_field(python, set, F_SET_MASK);
  uint64_t entry = python_read_field(python, set, F_SET_TABLE);
  uint64_t count = 0;
  if (mask > PYTHON_ITEM_LIMIT)
    return VISIT_BROKEN;
  for (uint64_t i = 0; i <= mask; i++, entry += python_size_of(python, T_SET_ENTRY)) {
    uint64_t key;
    if (!python_read(python, python_address(python, entry, F_SET_ENTRY_KEY), &key, WORD))
      return VISIT_BROKEN;
    if (!key || python_read_field(python, entry, F_SET_ENTRY_HASH) == hash_of_removed)
      continue;
    count++;
    if (!visit(context, 0, key))
      return VISIT_STOPPED;
  }
  return count == python_read_field(python, set, F_SET_COUNT) ? VISIT_DONE : VISIT_BROKEN;
}

static bool remember_item(void *values, uint64_t key, uint64_t value) {
  address_map_put(values, key, value);
  return true;
}

/* An OrderedDict keeps its order in a list of its own, which move_to_end changes. */
static enum python_visit visit_ordered(struct python *python, uint64_t dict,
                                       python_item_visitor *visit, void *context) {
  struct address_map values = address_map_create(python->request->arena);
  if (python_visit_dict(python, dict, remember_item, &values) != VISIT_DONE)
    return VISIT_BROKEN;
  uint64_t node = python_read_field(python, dict, F_ORDERED_FIRST);
  for (size_t i = 0; i < values.count; i++) {
    uint64_t key = python_read_field(python, node, F_ORDERED_NODE_KEY);
    uint64_t value = address_map_get(&values, key);
    if (!value)
      return VISIT_BROKEN;
    address_map_put(&values, key, 0); /* so that a cycle repeats nothing */
    if (!visit(context, key, value))
      return VISIT_STOPPED;
    node = python_read_field(python, node, F_ORDERED_NODE_NEXT);
  }
  return VISIT_DONE;
}

enum python_visit python_each_item_unordered(struct python *python, uint64_t container,
                                             python_item_visitor *visit, void *context) {
  uint64_t first;
  uint64_t count;
  switch (python_kind_of(python, container)) {
  case PYTHON_TUPLE:
  case PYTHON_LIST:
    if (!find_array(python, container, &first, &count))
      return VISIT_BROKEN;
    return visit_words(python, first, count, visit, context);
  case PYTHON_DEQUE:
    return visit_deque(python, container, visit, context);
  case PYTHON_SET:
    return visit_set(python, container, visit, context);
  case PYTHON_DICT:
    return python_visit_dict(python, container, visit, context);
  default:
    return VISIT_BROKEN;
  }
}

enum python_visit python_each_item(struct python *python, uint64_t container,
                                   python_item_visitor *visit, void *context) {
  if (python_type_of(python, container)->is_ordered_dict)
    return visit_ordered(python, container, visit, context);
  return python_each_item_unordered(python, container, visit, context);
}

uint64_t python_length(struct python *python, uint64_t container) {
  enum python_kind kind = python_kind_of(python, container);
  if (kind == PYTHON_DICT)
    return python_read_field(python, container, F_DICT_COUNT);
  if (kind == PYTHON_SET)
    return python_read_field(python, container, F_SET_COUNT);
  return python_is_container(kind) ? python_read_field(python, container, F_OBJECT_SIZE) : 0;
}

struct search {
  struct python *python;
  const char *key;
  uint64_t position;
  uint64_t found;
};

static bool skip_to_position(void *context, uint64_t key, uint64_t value) {
  (void)key;
  struct search *search = context;
  if (search->position-- == 0)
    search->found = value;
  return !search->found;
}

uint64_t python_item_at(struct python *python, uint64_t container, uint64_t position) {
  enum python_kind kind = python_kind_of(python, container);
  if (kind == PYTHON_TUPLE || kind == PYTHON_LIST) {
    uint64_t first;
    uint64_t count;
    bool has_item = find_array(python, container, &first, &count) && position < count;
    return has_item ? python_read_word(python, first + position * WORD) : 0;
  }
  struct search search = {.position = position};
  python_each_item(python, container, skip_to_position, &search);
  return search.found;
}

static bool skip_to_key(void *context, uint64_t key, uint64_t value) {
  struct search *search = context;
  if (python_text_equals(search->python, key, search->key))
    search->found = value;
  return !search->found;
}

uint64_t python_dict_get(struct python *python, uint64_t dict, const char *key) {
  struct search search = {.python = python, .key = key};
  if (key && python_kind_of(python, dict) == PYTHON_DICT)
    python_visit_dict(python, dict, skip_to_key, &search);
  return search.found;
}

uint64_t python_referent(struct python *python, uint64_t object) {
  enum python_kind kind = python_kind_of(python, object);
  if (kind == PYTHON_CELL)
    return python_read_field(python, object, F_CELL_VALUE);
  if (kind != PYTHON_WEAK_REFERENCE)
    return 0;
  uint64_t target = python_read_field(python, object, F_WEAK_TARGET);
  return python_kind_of(python, target) == PYTHON_NONE ? 0 : target;
}
