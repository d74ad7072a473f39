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

/* Null unless `mangled` is a class's name. */
static const char *demangle_class(struct arena *arena, const char *mangled) {
  if (*mangled == '*') /* marks a class with internal linkage */
    mangled++;
  return strspn(mangled, "NZS123456789") > 0 ? rtti_demangle(arena, mangled) : NULL;
}

/* Returns whether there is a name to add. */
static bool add_to_lineage(struct class_info *info, const char *name) {
  if (name)
    info->lineage[info->depth++] = name;
  return name != NULL;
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

/* With several bases, or a virtual one, the word at BASE_AT holds their flags and count instead of
 * a pointer, and a list follows. Returns that count, or 0 if there is no list. */
static uint64_t count_listed_bases(uint64_t word) {
  enum { FLAG_LIMIT = 4 };
  uint64_t count = word >> 32;
  return (uint32_t)word < FLAG_LIMIT && count <= LINEAGE_LIMIT ? count : 0;
}

static uint64_t first_base_of(struct program *program, uint64_t typeinfo) {
  uint64_t word = read_pointer(program, typeinfo + BASE_AT);
  return count_listed_bases(word) > 0 ? read_pointer(program, typeinfo + BASES_AT) : word;
}

static const char *read_class_name(struct program *program, uint64_t typeinfo,
                                   struct arena *arena) {
  uint64_t name = read_pointer(program, typeinfo + NAME_AT);
  require_place_for_types(program, name);
  return demangle_class(arena, memory_string(program, name, TL_NAME_MAX));
}

/* Nothing marks the last base, so the walk usually ends with a read that fails. */
static void walk_typeinfo(struct program *program, struct class_info *info) {
  uint64_t typeinfo = read_pointer(program, info->vtable - TYPEINFO_BEFORE_VTABLE);
  while (info->depth < LINEAGE_LIMIT) {
    if (!add_to_lineage(info, read_class_name(program, typeinfo, &program->lasting)))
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
      add_to_lineage(info, demangle_class(&program->lasting,
                                          string_printable(program->request->arena,
                                                           symbols[i].name + strlen(VTABLE_OF))));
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

static void fail_as_other_class(struct program *program, uint64_t object,
                                const struct class_info *info, const char *base) {
  error_set(&program->request->error, ERROR_INVALID, "0x%" PRIx64 " is a %.200s, not a %s", object,
            class_name(info), base);
}

const struct class_info *rtti_require(struct program *program, uint64_t object, const char *base) {
  const struct class_info *info = rtti_class_of(program, object);
  if (!class_is_a(info, base))
    fail_as_other_class(program, object, info, base);
  return info;
}

/* ---- Finding a base */

struct base_search {
  struct program *program;
  const char *base;
  int classes_left;
};

static uint64_t search_class(struct base_search *search, uint64_t typeinfo, uint64_t object);

/* Each in the list has its type, and then its offset above some flags. That of a virtual base says
 * where in the vtable the real offset is. */
static uint64_t search_listed_base(struct base_search *search, uint64_t listed, uint64_t object) {
  enum { FLAG_BITS = 8, IS_VIRTUAL = 1 };
  struct program *program = search->program;
  uint64_t offset_and_flags = read_pointer(program, listed + sizeof(uint64_t));
  uint64_t offset = (uint64_t)((int64_t)offset_and_flags >> FLAG_BITS);
  if (offset_and_flags & IS_VIRTUAL)
    offset = read_pointer(program, memory_word(program, object) + offset);
  return search_class(search, read_pointer(program, listed), object + offset);
}

static uint64_t search_bases(struct base_search *search, uint64_t typeinfo, uint64_t object) {
  enum { LISTED_BYTES = 16 };
  uint64_t word = read_pointer(search->program, typeinfo + BASE_AT);
  uint64_t count = count_listed_bases(word);
  if (count == 0)
    return search_class(search, word, object);
  uint64_t found = 0;
  for (uint64_t i = 0; i < count && !found; i++)
    found = search_listed_base(search, typeinfo + BASES_AT + i * LISTED_BYTES, object);
  return found;
}

/* As in walk_typeinfo, each branch ends with something that is no class. */
static uint64_t search_class(struct base_search *search, uint64_t typeinfo, uint64_t object) {
  struct program *program = search->program;
  if (search->classes_left-- <= 0)
    return 0;
  struct attempt attempt = attempt_begin(program->request);
  const char *name = read_class_name(program, typeinfo, program->request->arena);
  uint64_t found = 0;
  if (name)
    found = string_equals(name, search->base) ? object : search_bases(search, typeinfo, object);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) ? found : 0;
}

uint64_t rtti_whole_object(struct program *program, uint64_t object) {
  return object + read_pointer(program, memory_word(program, object) - VTABLE_PREFIX);
}

uint64_t rtti_require_base(struct program *program, uint64_t object, const char *base) {
  enum { CLASS_LIMIT = 64 };
  const struct class_info *info = rtti_class_of(program, object);
  if (!request_ok(program->request))
    return 0;
  struct base_search search = {.program = program, .base = base, .classes_left = CLASS_LIMIT};
  uint64_t typeinfo = read_pointer(program, info->vtable - TYPEINFO_BEFORE_VTABLE);
  uint64_t found = search_class(&search, typeinfo, rtti_whole_object(program, object));
  if (!found)
    fail_as_other_class(program, object, info, base);
  return found;
}
