#include "layout/framework.h"

#include <stdlib.h>
#include <string.h>

struct module *framework_library(struct target *target, const struct framework *framework) {
  struct module *library =
      modules_find(target, arena_format(&target->arena, "%s.so", framework->stem));
  return library ? library
                 : modules_find(target, arena_format(&target->arena, "%s-", framework->stem));
}

bool framework_identify(struct target *target, const struct framework *framework,
                        struct build_identity *identity) {
  *identity =
      (struct build_identity){framework_library(target, framework), .build = STRING_HASH_SEED};
  return identity->library && framework->identify(target, identity) && target_ok(target);
}

/* The hash of a function's name without its namespace, and without its parameters, which depend on
 * the string ABI. 0 for a function that is in none of the scopes. */
static uint64_t hash_name(const char *name, const char *const *scopes) {
  if (!string_starts_with(name, "_ZN"))
    return 0;
  name += name[3] == 'K' ? 4 : 3;
  for (; *scopes; scopes++) {
    size_t length = strcspn(*scopes, " ");
    if (strncmp(name, *scopes, length) != 0)
      continue;
    char *start, *end = (char *)name + length;
    size_t namespace = strtoul(name, &start, 10);
    size_t method = (*scopes)[length] ? strtoul(end, &end, 10) : 0;
    method = strnlen(end, method);
    if ((*scopes)[length] && !method)
      return 0;
    return string_hash(STRING_HASH_SEED, start + namespace,
                       (size_t)(end - start) - namespace + method);
  }
  return 0;
}

static int compare_hashes(const void *left, const void *right) {
  return memcmp(left, right, sizeof(uint64_t));
}

uint32_t framework_survey(struct target *target, struct build_identity *identity,
                          const char *const *scopes) {
  size_t count, named = 0;
  const struct symbol *symbols = symbols_list(target, identity->library, &count);
  uint64_t *hashes = ARENA_NEW(&target->arena, uint64_t, count), interface = STRING_HASH_SEED;
  for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
    uint64_t place[] = {symbol->address - identity->library->base, symbol->size};
    identity->build = string_hash(identity->build, place, sizeof place);
    if (!symbol->is_strong_function)
      continue;
    identity->new_strings |= strstr(symbol->name, "B5cxx11") != NULL;
    hashes[named] = hash_name(symbol->name, scopes);
    named += hashes[named] != 0;
  }
  qsort(hashes, named, sizeof *hashes, compare_hashes);
  for (size_t i = 0; i < named; i++)
    if (i == 0 || hashes[i] != hashes[i - 1])
      interface = string_hash(interface, &hashes[i], sizeof *hashes);
  return (uint32_t)(interface >> 32);
}

const char *framework_fingerprint(struct arena *arena, const struct build_identity *identity) {
  return arena_format(arena, "%s strings=%s", identity->traits,
                      identity->new_strings ? "new" : "old");
}
