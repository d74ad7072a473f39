#include "adapters/torch/entry_points.h"

#include "adapters/torch/dispatcher.h"
#include "base/numbers.h"
#include "program/modules.h"
#include "program/symbols.h"

#include <stdlib.h>
#include <string.h>

/* A symbol is `_ZN2at4_ops`, the stem after its length, the function likewise, and `E`. */
static bool parse_symbol(struct arena *arena, const struct symbol *symbol,
                         struct entry_point *entry_point) {
  static const char SCOPE[] = "_ZN2at4_ops";
  if (!string_starts_with(symbol->name, SCOPE))
    return false;
  char *stem;
  size_t length = strtoul(symbol->name + strlen(SCOPE), &stem, 10);
  const char *function = stem + strnlen(stem, length);
  bool is_redispatch = string_starts_with(function, "10redispatchE");
  if (!is_redispatch && !string_starts_with(function, "4callE"))
    return false;
  *entry_point = (struct entry_point){.address = symbol->address,
                                      .symbol = arena_format(arena, "%s", symbol->name),
                                      .stem = arena_copy(arena, stem, length),
                                      .is_redispatch = is_redispatch};
  return true;
}

static struct entry_points *list_entry_points(struct program *program, struct module *library) {
  WITH_SCRATCH(program->request);
  size_t count;
  const struct symbol *symbols = symbols_list(program, library, &count);
  struct array found = array_create(&program->lasting, sizeof(struct entry_point));
  for (size_t i = 0; i < count; i++) {
    struct entry_point entry_point;
    if (parse_symbol(&program->lasting, &symbols[i], &entry_point))
      array_append(&found, &entry_point, 1);
  }
  qsort(found.items, found.count, found.item_size, compare_words);
  struct entry_points *all = ARENA_NEW(&program->lasting, struct entry_points, 1);
  *all = (struct entry_points){.items = found.items, .count = found.count};
  return request_ok(program->request) ? all : NULL;
}

struct entry_points entry_points_of(struct program *program) {
  static const char MEMO_KEY;
  void **memo = program_memo(program, &MEMO_KEY);
  struct module *library = *memo ? NULL : modules_find(program, "libtorch_cpu");
  if (library)
    *memo = list_entry_points(program, library);
  return *memo ? *(struct entry_points *)*memo : (struct entry_points){0};
}

struct entry_point *entry_point_before(struct program *program, uint64_t address) {
  struct entry_points all = entry_points_of(program);
  size_t end = 0;
  for (size_t high = all.count; end < high;) {
    size_t middle = (end + high) / 2;
    if (all.items[middle].address <= address)
      end = middle + 1;
    else
      high = middle;
  }
  return end > 0 ? &all.items[end - 1] : NULL;
}

struct entry_point *entry_point_named(struct program *program, const char *function) {
  static const char SCOPE[] = "at::_ops::";
  if (!string_starts_with(function, SCOPE))
    return NULL;
  const char *stem = function + strlen(SCOPE);
  size_t length = strcspn(stem, ":");
  bool is_redispatch = string_starts_with(stem + length, "::redispatch");
  struct entry_points all = entry_points_of(program);
  for (size_t i = 0; i < all.count; i++) {
    struct entry_point *each = &all.items[i];
    if (each->is_redispatch == is_redispatch && strlen(each->stem) == length &&
        memcmp(each->stem, stem, length) == 0)
      return each;
  }
  return NULL;
}

static uint64_t hash_of(const char *stem) {
  return string_hash(STRING_HASH_SEED, stem, strlen(stem));
}

static void match_with_dispatcher(struct program *program) {
  struct request *request = program->request;
  struct entry_points all = entry_points_of(program);
  WITH_SCRATCH(request);
  struct address_map by_stem = address_map_create(request->arena);
  struct array definitions = dispatcher_list(program);
  for (size_t i = 0; i < definitions.count; i++) {
    uint64_t definition = ((const uint64_t *)definitions.items)[i];
    struct operator_schema names = dispatcher_read_names(program, definition);
    if (!string_starts_with(names.name, "aten::") ||
        !torch_read(program, definition, F_OPERATOR_HAS_SCHEMA))
      continue;
    const char *stem = arena_format(request->arena, "%s%s%s", names.name + strlen("aten::"),
                                    *names.overload ? "_" : "", names.overload);
    address_map_put(&by_stem, hash_of(stem), definition);
  }
  for (size_t i = 0; i < all.count; i++)
    all.items[i].definition = address_map_get(&by_stem, hash_of(all.items[i].stem));
}

uint64_t entry_point_definition(struct program *program, struct entry_point *entry_point) {
  static const char MEMO_KEY;
  void **has_looked = program_request_memo(program, &MEMO_KEY);
  if (!entry_point->definition && !*has_looked) {
    *has_looked = entry_point;
    match_with_dispatcher(program);
  }
  return entry_point->definition;
}
