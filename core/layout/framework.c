#include "layout/framework.h"

#include "arch/supported.h"
#include "base/text.h"
#include "program/modules.h"

#include <stdlib.h>
#include <string.h>

struct module *framework_library(struct program *program, const struct framework *framework) {
  if (framework->find_library)
    return framework->find_library(program);
  struct module *library =
      modules_find(program, arena_format(program->request->arena, "%s.so", framework->stem));
  if (library)
    return library;
  return modules_find(program, arena_format(program->request->arena, "%s-", framework->stem));
}

bool framework_identify(struct program *program, const struct framework *framework,
                        struct build_identity *identity) {
  *identity = (struct build_identity){.library = framework_library(program, framework),
                                      .architecture = program->architecture,
                                      .build = STRING_HASH_SEED};
  return identity->library && framework->identify(program, identity) &&
         request_ok(program->request);
}

/* Hashes a mangled name that starts with a scope of `scope_length` characters. The namespace is
 * left out, and so are the parameters, which depend on the string ABI. Returns 0 for a class's
 * constructors, destructors and operators, which have no name of their own. */
static uint64_t hash_scoped_name(const char *name, size_t scope_length, bool scope_is_class) {
  char *namespace;
  size_t namespace_length = strtoul(name, &namespace, 10);
  const char *start = namespace + namespace_length;
  const char *end = name + scope_length;
  if (scope_is_class) {
    char *method;
    size_t stated_length = strtoul(end, &method, 10);
    size_t method_length = strnlen(method, stated_length);
    if (method_length == 0)
      return 0;
    end = method + method_length;
  }
  return string_hash(STRING_HASH_SEED, start, (size_t)(end - start));
}

/* Returns 0 for a function that is in none of the scopes. */
static uint64_t hash_function_name(const char *name, const char *const *scopes) {
  if (!string_starts_with(name, "_ZN"))
    return 0;
  name += strlen("_ZN");
  if (*name == 'K') /* a const method */
    name++;
  for (; *scopes; scopes++) {
    const char *scope = *scopes;
    size_t length = strcspn(scope, " ");
    if (strncmp(name, scope, length) == 0)
      return hash_scoped_name(name, length, scope[length] == ' ');
  }
  return 0;
}

static int compare_hashes(const void *left, const void *right) {
  return memcmp(left, right, sizeof(uint64_t));
}

/* Sorts `hashes` and combines them, so that neither the symbols' order nor overloads matter. */
static uint32_t hash_as_set(uint64_t *hashes, size_t count) {
  qsort(hashes, count, sizeof *hashes, compare_hashes);
  uint64_t combined = STRING_HASH_SEED;
  for (size_t i = 0; i < count; i++)
    if (i == 0 || hashes[i] != hashes[i - 1])
      combined = string_hash(combined, &hashes[i], sizeof *hashes);
  return (uint32_t)(combined >> 32);
}

uint32_t framework_survey(struct program *program, struct build_identity *identity,
                          const char *const *scopes) {
  size_t count;
  const struct symbol *symbols = symbols_list(program, identity->library, &count);
  uint64_t *hashes = ARENA_NEW(program->request->arena, uint64_t, count);
  size_t hash_count = 0;
  for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
    uint64_t place[] = {symbol->address - identity->library->base, symbol->size};
    identity->build = string_hash(identity->build, place, sizeof place);
    if (!symbol->is_strong_function)
      continue;
    if (strstr(symbol->name, "B5cxx11")) /* the mangled tag [abi:cxx11] */
      identity->new_strings = true;
    uint64_t hash = hash_function_name(symbol->name, scopes);
    if (hash != 0)
      hashes[hash_count++] = hash;
  }
  return hash_as_set(hashes, hash_count);
}

const char *framework_fingerprint(struct arena *arena, const struct build_identity *identity) {
  struct text fingerprint = text_create(arena);
  text_add(&fingerprint, identity->traits);
  if (!identity->is_plain_c)
    text_format(&fingerprint, " strings=%s", identity->new_strings ? "new" : "old");
  if (!architecture_is_implied(identity->architecture))
    text_format(&fingerprint, FINGERPRINT_MACHINE "%s", identity->architecture->name);
  return fingerprint.data;
}
