#include "python/dicts.h"

#include "base/numbers.h"
#include "python/fields.h"

enum { ENTRIES_AT_ONCE = 256, WIDEST_ENTRY_WORDS = 3 };

/* An entry ends with its key and its value. Unless all the keys are strings, a hash comes first. */
struct entries {
  uint64_t first;
  uint64_t count;
  size_t words; /* in each */
};

static uint64_t index_bytes_in_3_10(uint64_t size) {
  if (size <= UINT8_MAX)
    return size;
  if (size <= UINT16_MAX)
    return 2 * size;
  return (size <= UINT32_MAX ? 4 : 8) * size;
}

static bool find_entries(struct python *python, uint64_t keys, struct entries *entries) {
  enum { GENERAL_KEYS = 0, INDEX_BYTES_LOG_LIMIT = 40 };
  uint64_t logarithm = python_read_field(python, keys, F_KEYS_INDEX_BYTES_LOG);
  uint64_t index_bytes = python_has(python, F_KEYS_SIZE)
                             ? index_bytes_in_3_10(python_read_field(python, keys, F_KEYS_SIZE))
                             : UINT64_C(1) << MIN(logarithm, INDEX_BYTES_LOG_LIMIT);
  *entries = (struct entries){
      .first = python_address(python, keys, F_KEYS_INDEX) + index_bytes,
      .count = python_read_field(python, keys, F_KEYS_COUNT),
      .words = python_read_field(python, keys, F_KEYS_KIND) == GENERAL_KEYS ? 3 : 2};
  return keys && entries->count <= MIN(index_bytes, PYTHON_ITEM_LIMIT);
}

/* Counts what is visited, to compare with what the dict says that it has. */
struct counting {
  python_item_visitor *visit;
  void *context;
  uint64_t count;
};

static bool visit_counting(void *context, uint64_t key, uint64_t value) {
  struct counting *counting = context;
  counting->count++;
  return counting->visit(counting->context, key, value);
}

static enum python_visit visit_combined(struct python *python, uint64_t keys,
                                        struct counting *counting) {
  struct entries entries;
  if (!find_entries(python, keys, &entries))
    return VISIT_BROKEN;
  uint64_t words[ENTRIES_AT_ONCE * WIDEST_ENTRY_WORDS];
  for (uint64_t done = 0; done < entries.count; done += ENTRIES_AT_ONCE) {
    size_t count = MIN(entries.count - done, ENTRIES_AT_ONCE);
    if (!python_read(python, entries.first + done * entries.words * WORD, words,
                     count * entries.words * WORD))
      return VISIT_BROKEN;
    for (size_t i = 0; i < count; i++) {
      const uint64_t *pair = &words[(i + 1) * entries.words - 2];
      if (pair[0] && pair[1] && !visit_counting(counting, pair[0], pair[1]))
        return VISIT_STOPPED;
    }
  }
  return VISIT_DONE;
}

/* The places of a split table's values are kept in order in bytes of their own. To 3.12 those run
 * backwards from before the values, and from 3.13 forwards from after them. */
static uint64_t place_in_order(struct python *python, uint64_t values, uint64_t position) {
  enum { FIRST_PLACE_BEFORE = 3 };
  if (python->minor <= 10)
    return position;
  uint64_t address = values - FIRST_PLACE_BEFORE - position;
  if (python_has(python, F_VALUES_CAPACITY))
    address = python_address(python, values, F_VALUES_ITEMS) +
              python_read_field(python, values, F_VALUES_CAPACITY) * WORD + position;
  uint8_t place;
  return python_read(python, address, &place, 1) ? place : UINT64_MAX;
}

static uint64_t count_values(struct python *python, uint64_t values,
                             const struct entries *entries) {
  enum { COUNT_BEFORE = 2 };
  if (python->minor <= 10)
    return entries->count;
  if (python_has(python, F_VALUES_COUNT))
    return python_read_field(python, values, F_VALUES_COUNT);
  uint8_t count;
  return python_read(python, values - COUNT_BEFORE, &count, 1) ? count : UINT64_MAX;
}

enum python_visit python_visit_split(struct python *python, uint64_t keys, uint64_t values,
                                     python_item_visitor *visit, void *context) {
  struct entries entries;
  if (!find_entries(python, keys, &entries))
    return VISIT_BROKEN;
  uint64_t count = count_values(python, values, &entries);
  if (count > entries.count)
    return VISIT_BROKEN;
  for (uint64_t position = 0; position < count; position++) {
    uint64_t place = place_in_order(python, values, position);
    uint64_t key;
    uint64_t value;
    if (place >= entries.count ||
        !python_read(python, entries.first + ((place + 1) * entries.words - 2) * WORD, &key,
                     WORD) ||
        !python_read(python, python_address(python, values, F_VALUES_ITEMS) + place * WORD, &value,
                     WORD))
      return VISIT_BROKEN;
    if (key && value && !visit(context, key, value))
      return VISIT_STOPPED;
  }
  return VISIT_DONE;
}

enum python_visit python_visit_dict(struct python *python, uint64_t dict,
                                    python_item_visitor *visit, void *context) {
  uint64_t keys = python_read_field(python, dict, F_DICT_KEYS);
  uint64_t values = python_read_field(python, dict, F_DICT_VALUES);
  struct counting counting = {.visit = visit, .context = context};
  enum python_visit outcome =
      values ? python_visit_split(python, keys, values, visit_counting, &counting)
             : visit_combined(python, keys, &counting);
  /* While a dict grows, its new table is in place before the items are. */
  if (outcome == VISIT_DONE && counting.count != python_read_field(python, dict, F_DICT_COUNT))
    return VISIT_BROKEN;
  return outcome;
}
