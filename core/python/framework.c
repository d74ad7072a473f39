#include "python/framework.h"

#include "base/attempt.h"
#include "program/memory.h"
#include "program/modules.h"
#include "python/schema.h"

#include <inttypes.h>
#include <string.h>

static bool defines(struct program *program, struct module *module, const char *name) {
  struct symbol symbol;
  return symbols_find(program, module, name, &symbol);
}

bool python_is_likely_file(const char *path) {
  const char *name = basename(path);
  return string_starts_with(name, "libpython") || string_starts_with(name, "python");
}

/* It sets the request's error if a module that is named like Python cannot be read. */
static struct module *find_library(struct program *program) {
  /* A program that has Python linked into it may have any name. It is among the lowest modules. */
  enum { LOWEST_TRIED = 4 };
  struct modules modules = modules_list(program);
  struct error unreadable = {0};
  for (size_t i = 0; i < modules.count; i++) {
    struct module *module = modules.items[i];
    bool is_likely = python_is_likely_file(module->path);
    if (!is_likely && i >= LOWEST_TRIED)
      continue;
    struct error failure;
    struct attempt attempt = attempt_begin(program->request);
    bool is_interpreter = defines(program, module, "Py_IsInitialized");
    if (attempt_end_keeping(attempt, ERRORS_OF_ANY_KIND, &failure) && is_interpreter)
      return module;
    if (is_likely && failure.kind != ERROR_NONE)
      unreadable = failure;
  }
  attempt_restore(program->request, &unreadable);
  return NULL;
}

/* As PY_VERSION_HEX, or 0 if it is older than 3.10. Only 3.11 and later state it. */
static uint32_t read_version(struct program *program, struct module *library) {
  const uint32_t final_3_10 = 0x030a00f0;
  struct symbol stated;
  uint32_t version = 0;
  if (symbols_find(program, library, "Py_Version", &stated))
    memory_read_constant(program, stated.address, &version, sizeof version);
  else if (defines(program, library, "Py_NewRef"))
    version = final_3_10;
  return version;
}

static bool identify(struct program *program, struct build_identity *identity) {
  enum { CANDIDATE = 0xc0, HEAD_BYTES = 16, FREE_THREADED_HEAD_BYTES = 32 };
  struct module *library = identity->library;
  if (!defines(program, library, "Py_IsInitialized"))
    return false;
  uint32_t version = read_version(program, library);
  bool is_free_threaded = defines(program, library, "_Py_DecRefShared");
  identity->major = (int)(version >> 24);
  identity->minor = (int)(version >> 16 & 0xff);
  identity->is_plain_c = true;
  identity->root_size = is_free_threaded ? FREE_THREADED_HEAD_BYTES : HEAD_BYTES;

  struct text traits = text_create(program->request->arena);
  text_format(&traits, "python %d.%d%s", identity->major, identity->minor,
              is_free_threaded ? "t" : "");
  if (defines(program, library, "_Py_NegativeRefcount"))
    text_add(&traits, " debug");
  if ((version & 0xff) < CANDIDATE) /* structs change between alphas and betas */
    text_format(&traits, " prerelease=%02" PRIx32, version & 0xff);
  identity->traits = traits.data;

  struct symbol runtime = {.address = library->base};
  symbols_find(program, library, "_PyRuntime", &runtime);
  uint64_t marks[] = {version, runtime.address - library->base, runtime.size};
  identity->build = string_hash(STRING_HASH_SEED, marks, sizeof marks);
  return true;
}

const struct framework python_framework = {
    .title = "Python",
    .stem = "libpython",
    .schema = SCHEMA("python", PYTHON_TYPES, PYTHON_FIELDS),
    .files = {.release_files = "patchlevel.h",
              .major = "#define PY_MAJOR_VERSION",
              .minor = "#define PY_MINOR_VERSION",
              .compiler_flag = "-fpermissive", /* the internal headers are meant for C alone */
              .preamble = PYTHON_PREAMBLE},
    .find_library = find_library,
    .identify = identify,
};
