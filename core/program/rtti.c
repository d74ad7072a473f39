#include "program/rtti.h"

#include "base/attempt.h"
#include "base/text.h"
#include "memory/core_file.h"
#include "program/memory.h"
#include "program/modules.h"
#include "program/symbols.h"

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

/* Returns whether `mangled` is a class's name. */
static bool add_to_lineage(struct program *program, struct class_info *info, const char *mangled) {
  if (*mangled == '*') /* marks a class with internal linkage */
    mangled++;
  bool starts_as_class = strspn(mangled, "NZS123456789") > 0;
  const char *name = starts_as_class ? rtti_demangle(&program->lasting, mangled) : NULL;
  if (!name)
    return false;
  info->lineage[info->depth++] = name;
  return true;
}

/* Type information is part of a library. So if a core lacks `address` and no file was mapped there,
 * nothing is lost: the pointer was a stray one. */
static void require_place_for_types(struct program *program, uint64_t address) {
  unsigned char byte;
  if (program->core && !core_file_mapping(program->core, address) &&
      core_file_read(program->core, address, &byte, sizeof byte) == 0)
    error_set(&program->request->error, ERROR_INVALID, "0x%" PRIx64 " is in no library", address);
}

/* A page that was left out of a core has not been relocated, so its file has the same bytes. */
static uint64_t read_pointer(struct program *program, uint64_t address) {
  require_place_for_types(program, address);
  struct error left_out;
  struct attempt in_core = attempt_begin(program->request);
  uint64_t word = memory_word(program, address);
  if (attempt_end_keeping(in_core, ERROR_ONLY_IN_FILE, &left_out) || !request_ok(program->request))
    return word;
  struct attempt in_library = attempt_begin(program->request);
  memory_read_constant(program, address, &word, sizeof word);
  /* A stray pointer is no reason to ask the user for a library. */
  if (!attempt_end(in_library, ERRORS_OF_A_CORE))
    attempt_restore(program->request, &left_out);
  return word;
}

static uint64_t first_base_of(struct program *program, uint64_t typeinfo) {
  enum { FLAG_LIMIT = 4 };
  uint64_t word = read_pointer(program, typeinfo + BASE_AT);
  /* With several bases, this word holds their flags and count instead of a pointer. */
  uint32_t flags = (uint32_t)word;
  uint64_t count = word >> 32;
  bool has_several = flags < FLAG_LIMIT && count >= 1 && count <= LINEAGE_LIMIT;
  return has_several ? read_pointer(program, typeinfo + BASES_AT) : word;
}

/* Nothing marks the last base, so the walk usually ends with a read that fails. */
static void walk_typeinfo(struct program *program, struct class_info *info) {
  uint64_t typeinfo = read_pointer(program, info->vtable - TYPEINFO_BEFORE_VTABLE);
  while (info->depth < LINEAGE_LIMIT) {
    uint64_t name = read_pointer(program, typeinfo + NAME_AT);
    require_place_for_types(program, name);
    if (!add_to_lineage(program, info, memory_string(program, name, TL_NAME_MAX)))
      return;
    typeinfo = first_base_of(program, typeinfo);
  }
}

/* A core that is cut short has lost its vtables, but the library's symbols still name them. */
static void name_from_symbols(struct program *program, struct class_info *info) {
  static const char VTABLE_OF[] = "_ZTV";
  struct request *request = program->request;
  WITH_SCRATCH(request);
  struct module *module = modules_before(program, info->vtable);
  size_t count = 0;
  const struct symbol *symbols = module ? symbols_list(program, module, &count) : NULL;
  for (size_t i = 0; i < count && info->depth == 0; i++)
    if (symbols[i].address + VTABLE_PREFIX == info->vtable &&
        string_starts_with(symbols[i].name, VTABLE_OF))
      add_to_lineage(
          program, info,
          string_printable(program->request->arena, symbols[i].name + strlen(VTABLE_OF)));
}

const struct class_info *rtti_class_of(struct program *program, uint64_t object) {
  static const struct class_info NO_CLASS = {.lineage = {""}};
  struct request *request = program->request;
  struct class_info info = {.next = program->classes, .vtable = memory_word(program, object)};
  if (!request_ok(request))
    return &NO_CLASS;
  for (const struct class_info *known = program->classes; known; known = known->next)
    if (known->vtable == info.vtable)
      return known;

  struct error failure;
  struct attempt attempt = attempt_begin(request);
  walk_typeinfo(program, &info);
  attempt_end_keeping(attempt, ERRORS_OF_ANY_KIND, &failure);
  if (info.depth == 0 && error_is(&failure, ERRORS_OF_A_CORE)) {
    name_from_symbols(program, &info);
    if (info.depth == 0)
      attempt_restore(request, &failure);
  }
  if (info.depth == 0)
    error_set(&request->error, ERROR_INVALID, "0x%" PRIx64 " is not a live C++ object", object);
  if (!request_ok(request))
    return &NO_CLASS;
  program->classes = ARENA_NEW(&program->lasting, struct class_info, 1);
  *program->classes = info;
  return program->classes;
}

bool class_is_a(const struct class_info *info, const char *name) {
  for (int i = 0; i < info->depth; i++)
    if (string_equals(info->lineage[i], name))
      return true;
  return false;
}

bool rtti_is_a(struct program *program, uint64_t object, const char *base) {
  struct attempt attempt = attempt_begin(program->request);
  const struct class_info *info = rtti_class_of(program, object);
  return attempt_end(attempt, ERRORS_OF_A_WILD_POINTER) && class_is_a(info, base);
}

const struct class_info *rtti_require(struct program *program, uint64_t object, const char *base) {
  const struct class_info *info = rtti_class_of(program, object);
  if (!class_is_a(info, base))
    error_set(&program->request->error, ERROR_INVALID, "0x%" PRIx64 " is a %.200s, not a %s",
              object, class_name(info), base);
  return info;
}
