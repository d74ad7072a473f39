#include "result/result.h"

#include <string.h>

static struct result *find_key(const struct result *record, const char *key) {
  if (record->kind != RESULT_RECORD)
    return NULL;
  for (struct result *each = record->first; each; each = each->next)
    if (strcmp(each->key, key) == 0)
      return each;
  return NULL;
}

struct result *result_create(struct arena *arena) {
  struct result *record = ARENA_NEW(arena, struct result, 1);
  record->kind = RESULT_RECORD;
  record->arena = arena;
  return record;
}

static struct result *append(struct result *parent) {
  struct result *value = ARENA_NEW(parent->arena, struct result, 1);
  if (parent->last)
    parent->last->next = value;
  else
    parent->first = value;
  parent->last = value;
  return value;
}

/* Returns the new value, whose content is all zeros. */
static struct result *add(struct result *parent, const char *key, enum result_kind kind) {
  struct result *value = find_key(parent, key);
  if (!value)
    value = append(parent);
  *value = (struct result){
      .kind = kind, .key = key, .next = value->next, .arena = parent->arena, .first = NULL};
  return value;
}

struct result *result_add_record(struct result *parent, const char *key) {
  return add(parent, key, RESULT_RECORD);
}

struct result *result_add_list(struct result *parent, const char *key) {
  return add(parent, key, RESULT_LIST);
}

void result_add_null(struct result *parent, const char *key) {
  add(parent, key, RESULT_NULL);
}

void result_add_number(struct result *parent, const char *key, enum number_kind kind,
                       union number number) {
  add(parent, key, RESULT_NUMBER)->number = (struct typed_number){.kind = kind, .number = number};
}

void result_add_flag(struct result *parent, const char *key, bool flag) {
  result_add_number(parent, key, NUMBER_BOOL, (union number){.integer = flag});
}

void result_add_integer(struct result *parent, const char *key, int64_t integer) {
  result_add_number(parent, key, NUMBER_SIGNED, (union number){.integer = integer});
}

void result_add_unsigned(struct result *parent, const char *key, uint64_t integer) {
  result_add_number(parent, key, NUMBER_UNSIGNED, (union number){.integer = (int64_t)integer});
}

void result_add_real(struct result *parent, const char *key, double real) {
  result_add_number(parent, key, NUMBER_REAL, (union number){.real = real});
}

void result_add_integers(struct result *parent, const char *key, const int64_t *values, int count) {
  struct result *list = result_add_list(parent, key);
  for (int i = 0; i < count; i++)
    result_add_integer(list, NULL, values[i]);
}

void result_add_address(struct result *parent, const char *key, uint64_t address) {
  add(parent, key, RESULT_ADDRESS)->address = address;
}

void result_add_optional_address(struct result *parent, const char *key, uint64_t address) {
  if (address)
    result_add_address(parent, key, address);
  else
    result_add_null(parent, key);
}

void result_add_text(struct result *parent, const char *key, const char *text) {
  if (text)
    add(parent, key, RESULT_TEXT)->text = text;
  else
    result_add_null(parent, key);
}

void result_append_text(struct result *record, const char *key, const char *text) {
  struct result *value = append(record);
  *value = (struct result){.kind = RESULT_TEXT, .key = key, .arena = record->arena, .text = text};
}

struct result *result_append_record(struct result *record, const char *key) {
  struct result *value = append(record);
  *value = (struct result){.kind = RESULT_RECORD, .key = key, .arena = record->arena};
  return value;
}

void result_add_tensor(struct result *parent, const char *key, const struct tensor *tensor) {
  add(parent, key, RESULT_TENSOR)->tensor = tensor;
}

void result_add_item(struct result *parent, const char *key, struct item item) {
  struct item *kept = ARENA_NEW(parent->arena, struct item, 1);
  *kept = item;
  add(parent, key, RESULT_ITEM)->item = kept;
}

void result_add_picture(struct result *parent, const char *key, const struct picture *picture) {
  struct picture *kept = ARENA_NEW(parent->arena, struct picture, 1);
  *kept = *picture;
  add(parent, key, RESULT_PICTURE)->picture = kept;
}

void result_add_rows(struct result *parent, const char *key, struct row_source source) {
  struct row_source *kept = ARENA_NEW(parent->arena, struct row_source, 1);
  *kept = source;
  result_add_list(parent, key)->source = kept;
}

struct result *result_details(struct result *result) {
  if (!result->details)
    result->details = result_create(result->arena);
  return result->details;
}

const struct result *result_get(const struct result *record, const char *key) {
  const struct result *value = find_key(record, key);
  if (!value && record->details)
    value = find_key(record->details, key);
  return value && value->kind != RESULT_NULL ? value : NULL;
}

bool result_flag(const struct result *record, const char *key) {
  return result_integer(record, key) != 0;
}

int64_t result_integer(const struct result *record, const char *key) {
  const struct result *value = result_get(record, key);
  return value ? value->number.number.integer : 0;
}

uint64_t result_address(const struct result *record, const char *key) {
  const struct result *value = result_get(record, key);
  return value ? value->address : 0;
}

const char *result_text(const struct result *record, const char *key) {
  const struct result *value = result_get(record, key);
  return value ? value->text : NULL;
}

const struct tensor *result_tensor(const struct result *record, const char *key) {
  const struct result *value = result_get(record, key);
  return value ? value->tensor : NULL;
}

const struct result *result_first(const struct result *record, const char *key) {
  const struct result *list = result_get(record, key);
  return list ? list->first : NULL;
}

size_t result_count(const struct result *list) {
  if (list->source)
    return list->source->count;
  size_t count = 0;
  for (const struct result *each = list->first; each; each = each->next)
    count++;
  return count;
}

void result_visit(const struct result *list, bool (*visit)(void *context, const struct result *row),
                  void *context) {
  for (const struct result *each = list->first; each; each = each->next)
    if (!visit(context, each))
      return;
  const struct row_source *source = list->source;
  for (size_t number = 0; source && number < source->count; number++) {
    WITH_SCRATCH(source->request);
    struct result *row = result_create(source->request->arena);
    if (!source->make(source->context, number, row) || !visit(context, row))
      return;
  }
}
