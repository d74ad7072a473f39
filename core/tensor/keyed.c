#include "tensor/keyed.h"

#include "base/address_map.h"
#include "base/text.h"

enum { WEIGHT_LIMIT = 200000 };

struct item item_from_keyed(struct keyed keyed) {
  struct keyed *copy = ARENA_NEW(keyed.program->request->arena, struct keyed, 1);
  *copy = keyed;
  static const char *const KINDS[] = {
      [KEYED_DICT] = "a dict", [KEYED_OBJECT] = "an object", [KEYED_MODULE] = "a module"};
  return (struct item){.kind = ITEM_KEYED, .text = KINDS[keyed.kind], .keyed = copy};
}

struct item keyed_value(const struct keyed *keyed, const struct keyed_entry *entry) {
  return item_read(keyed->program, entry->read, value_untyped(keyed->program, entry->address));
}

const struct keyed_entry *keyed_find(const struct keyed *keyed, enum key_kind kind,
                                     const char *key) {
  for (size_t i = 0; i < keyed->count; i++)
    if (keyed->entries[i].key_kind == kind && string_equals(keyed->entries[i].key, key))
      return &keyed->entries[i];
  return NULL;
}

const char *keyed_key_text(const struct keyed *keyed, const struct keyed_entry *entry) {
  struct arena *arena = keyed->program->request->arena;
  const char *key = string_printable(arena, entry->key);
  if (keyed->kind == KEYED_DICT && entry->key_kind == KEY_STRING)
    return arena_format(arena, "'%s'", key);
  return key;
}

struct listing {
  struct request *request;
  struct array weights;
  struct address_map seen; /* the objects of modules and of tensors */
};

static void list_module(struct listing *listing, const struct keyed *module, const char *prefix,
                        int depth);

static void list_entry(struct listing *listing, const struct keyed *module,
                       const struct keyed_entry *entry, const char *prefix, int depth) {
  struct weight weight = {.entry = *entry, .item = keyed_value(module, entry)};
  weight.entry.key = arena_format(listing->request->arena, "%s%s", prefix, entry->key);
  if (item_is_module(&weight.item) && depth == KEYED_DEPTH_LIMIT)
    weight.item = item_from_text("<nested too deeply>");
  if (item_is_module(&weight.item)) {
    list_module(listing, weight.item.keyed,
                arena_format(listing->request->arena, "%s.", weight.entry.key), depth + 1);
    return;
  }
  uint64_t object = weight.item.kind == ITEM_TENSOR ? weight.item.tensor->object : 0;
  bool is_repeated = object && !address_map_mark(&listing->seen, object);
  if (is_repeated || string_equals(weight.item.text, "None"))
    return;
  if (listing->weights.count == WEIGHT_LIMIT)
    error_set(&listing->request->error, ERROR_REFUSED, "it has over %d tensors, which is the limit",
              WEIGHT_LIMIT);
  array_append(&listing->weights, &weight, 1);
}

static void list_module(struct listing *listing, const struct keyed *module, const char *prefix,
                        int depth) {
  if (!address_map_mark(&listing->seen, module->object))
    return;
  for (enum keyed_role role = KEYED_PARAMETER; role <= KEYED_SUBMODULE; role++)
    for (size_t i = 0; i < module->count; i++)
      if (module->entries[i].role == role && request_keep_going(listing->request, "reading", 0))
        list_entry(listing, module, &module->entries[i], prefix, depth);
}

struct array keyed_list_weights(const struct keyed *module) {
  struct request *request = module->program->request;
  struct listing listing = {.request = request,
                            .weights = array_create(request->arena, sizeof(struct weight)),
                            .seen = address_map_create(request->arena)};
  list_module(&listing, module, "", 0);
  return listing.weights;
}
