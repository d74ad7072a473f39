#include "target/rtti.h"

#include "base/text.h"
#include "target/memory.h"
#include "target/symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The Itanium C++ ABI's numbers. An object points two words into its class's vtable. */
enum { VTABLE_PREFIX = 16, TYPEINFO_BEFORE_VTABLE = 8, NAME_AT = 8, BASE_AT = 16, BASES_AT = 24 };

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ runtime's name for it
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

const char *rtti_demangle(struct arena *arena, const char *mangled) {
  char *name = __cxa_demangle(mangled, NULL, NULL, NULL);
  const char *copy = name ? arena_copy(arena, name, strlen(name)) : NULL;
  free(name);
  return copy;
}

static bool add_class(struct target *target, struct class_info *info, const char *mangled) {
  mangled += *mangled == '*'; /* marks a class with internal linkage */
  const char *name =
      strspn(mangled, "NZS123456789") ? rtti_demangle(&target->lasting, mangled) : NULL;
  if (name)
    info->lineage[info->depth++] = name;
  return name != NULL;
}

/* A page that was left out of a core has not been relocated, so its file has the same bytes. */
static uint64_t read_pointer(struct target *target, uint64_t address) {
  if (!target_ok(target))
    return 0;
  uint64_t word = memory_word(target, address);
  if (target->error.kind == ERROR_NOT_IN_CORE && target->error.is_in_file) {
    struct error left_out = target->error;
    error_clear(&target->error);
    memory_read_constant(target, address, &word, sizeof word);
    if (target->error.kind == ERROR_NOT_IN_CORE)
      target->error = left_out; /* a stray pointer is no reason to ask for a library */
  }
  return word;
}

static bool add_typeinfo(struct target *target, struct class_info *info, uint64_t typeinfo) {
  return add_class(target, info,
                   memory_string(target, read_pointer(target, typeinfo + NAME_AT), TL_NAME_MAX));
}

static uint64_t first_base(struct target *target, uint64_t typeinfo) {
  uint64_t word = read_pointer(target, typeinfo + BASE_AT);
  /* With several bases, this word holds their flags and count instead of a pointer. */
  bool several = (uint32_t)word < 4 && word >> 32 >= 1 && word >> 32 <= LINEAGE_LIMIT;
  return several ? read_pointer(target, typeinfo + BASES_AT) : word;
}

/* A core that is cut short has lost its vtables, but the library's symbols still name them. */
static void add_from_symbol(struct target *target, struct class_info *info) {
  struct error lost = target->error;
  error_clear(&target->error);
  struct module *module = modules_before(target, info->vtable);
  size_t count = 0;
  const struct symbol *symbols = module ? symbols_list(target, module, &count) : NULL;
  for (size_t i = 0; i < count && info->depth == 0; i++)
    if (symbols[i].address + VTABLE_PREFIX == info->vtable &&
        string_starts_with(symbols[i].name, "_ZTV"))
      add_class(target, info, string_printable(&target->arena, symbols[i].name + strlen("_ZTV")));
  if (info->depth == 0 && target_ok(target))
    target->error = lost;
}

const struct class_info *rtti_class_of(struct target *target, uint64_t object) {
  static const struct class_info no_class = {.lineage = {""}};
  struct class_info info = {.next = target->classes, .vtable = memory_word(target, object)};
  if (!target_ok(target))
    return &no_class;
  for (const struct class_info *known = target->classes; known; known = known->next)
    if (known->vtable == info.vtable)
      return known;

  uint64_t typeinfo = read_pointer(target, info.vtable - TYPEINFO_BEFORE_VTABLE);
  while (info.depth < LINEAGE_LIMIT && add_typeinfo(target, &info, typeinfo))
    typeinfo = first_base(target, typeinfo);
  if (info.depth == 0 && target->error.kind == ERROR_NOT_IN_CORE)
    add_from_symbol(target, &info);
  else
    error_clear(&target->error); /* nothing marks the last base, so the walk ends by failing */
  if (info.depth == 0)
    error_set(&target->error, ERROR_INVALID, "0x%" PRIx64 " is not a live C++ object", object);
  if (!target_ok(target))
    return &no_class;
  target->classes = memcpy(ARENA_NEW(&target->lasting, struct class_info, 1), &info, sizeof info);
  return target->classes;
}

bool class_is_a(const struct class_info *info, const char *name) {
  for (int i = 0; i < info->depth; i++)
    if (string_equals(info->lineage[i], name))
      return true;
  return false;
}

bool rtti_is_a(struct target *target, uint64_t object, const char *base) {
  if (!target_ok(target))
    return false;
  bool found = class_is_a(rtti_class_of(target, object), base);
  error_clear_if_wild(&target->error);
  return found;
}

const struct class_info *rtti_require(struct target *target, uint64_t object, const char *base) {
  const struct class_info *info = rtti_class_of(target, object);
  if (!class_is_a(info, base))
    error_set(&target->error, ERROR_INVALID, "0x%" PRIx64 " is a %.200s, not a %s", object,
              class_name(info), base);
  return info;
}
