/* Telling PyTorch's builds apart, and where its files are. */
#include "adapters/torch/schema.h"

#include "base/attempt.h"
#include "program/memory.h"
#include "program/modules.h"

#include <inttypes.h>

#define TORCH_SINGLETON "_ZN3c1019UndefinedTensorImpl10_singletonE"

/* aoti_torch_abi_version returns the release in the top two bytes of a constant. */
static void read_release(struct program *program, struct module *library,
                         struct build_identity *identity) {
  enum { CODE_LIMIT = 32 };
  struct machine_code function =
      symbols_function_code(program, library, "aoti_torch_abi_version", CODE_LIMIT);
  if (!function.address)
    return;
  uint64_t release;
  bool is_found = program->architecture->find_returned_int64(function, &release);
  identity->major = is_found ? (uint8_t)(release >> 56) : -1;
  identity->minor = is_found ? (uint8_t)(release >> 48) : 0;
}

static uint64_t size_of_symbol(struct program *program, struct module *library, const char *name) {
  struct symbol symbol;
  return symbols_find(program, library, name, &symbol) ? symbol.size : 0;
}

static bool identify(struct program *program, struct build_identity *identity) {
  /* These names are the same in pip's, conda's and Debian's builds of a release, and tell apart
   * each release before 2.7. The two functions arrived in 2.4 and 2.5. */
  static const char *const INTERFACE[] = {"3c1010TensorImpl ",
                                          "3c1011StorageImpl ",
                                          "3c106SymInt ",
                                          "3c1017SymbolicShapeMeta ",
                                          "3c1021warnDeprecatedDataPtr",
                                          "3c1013getDtypeNames",
                                          NULL};
  uint32_t interface = framework_survey(program, identity, INTERFACE);
  identity->root_size = size_of_symbol(program, identity->library, TORCH_SINGLETON);
  struct module *library = modules_find(program, "libtorch_cpu");
  if (library) {
    uint64_t size = symbols_zeroed_data(program, library).end - library->base;
    identity->build = string_hash(identity->build, &size, sizeof size);
    read_release(program, library, identity);
  }
  identity->traits = arena_format(
      program->request->arena,
      "impl=%" PRIu64 " vtable=%" PRIu64 " interface=%08" PRIx32 " release=%d.%d",
      identity->root_size, size_of_symbol(program, identity->library, "_ZTVN3c1010TensorImplE"),
      interface, identity->major, identity->minor);
  return identity->root_size > 0;
}

/* The module's copy of the undefined tensor, or 0 if it has none or that is blank. */
static uint64_t singleton_in(struct program *program, struct module *module) {
  struct symbol symbol;
  if (symbols_find(program, module, TORCH_SINGLETON, &symbol) &&
      memory_word(program, symbol.address))
    return symbol.address;
  return 0;
}

/* The undefined tensor, or 0. A C++ executable has its own copy, and leaves libc10's blank. */
static uint64_t find_singleton(struct program *program, struct module *c10) {
  struct attempt attempt = attempt_begin(program->request);
  uint64_t singleton = singleton_in(program, c10);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND)) /* a core that is cut short may have lost it */
    return 0;
  struct modules modules = modules_list(program);
  for (size_t i = 0; i < modules.count && !singleton; i++) {
    if (symbols_loading(program, modules.items[i]) != LOADING_SEEN)
      continue;
    attempt = attempt_begin(program->request);
    singleton = singleton_in(program, modules.items[i]);
    attempt_end(attempt, ERRORS_OF_ANY_KIND);
  }
  return singleton;
}

/* Tries a layout on the one tensor whose contents are known in advance. */
static bool fits(struct program *program, const struct layout *layout, struct module *c10) {
  uint64_t singleton = c10 ? find_singleton(program, c10) : 0;
  int undefined = layout_enumerator_value(&layout->types[T_SCALAR_TYPE], "Undefined");
  if (undefined < 0 || layout->types[T_DISPATCH_KEY].enumerator_count == 0)
    return false;
  if (!singleton) /* then nothing can contradict the layout */
    return request_ok(program->request);
  struct attempt attempt = attempt_begin(program->request);
  bool agrees =
      layout_field_read(program, layout->fields[F_IMPL_DTYPE], singleton) == (uint64_t)undefined &&
      layout_field_read(program, layout->fields[F_IMPL_RANK], singleton) == 1;
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && agrees;
}

const struct framework torch_framework = {
    .title = "PyTorch",
    .stem = "libc10",
    .schema = SCHEMA("torch", TORCH_TYPES, TORCH_FIELDS),
    .files = {.library_folders = "{.,lib,torch/lib,lib/*,lib/python*/site-packages/torch/lib}",
              .companion = "libtorch_cpu*.so*",
              .include_folders = "{..,../..}/include",
              .inner_includes = "torch/csrc/api/include",
              .release_files = "torch/{headeronly,csrc/api/include/torch}/version.h",
              .major = "#define TORCH_VERSION_MAJOR ",
              .minor = "#define TORCH_VERSION_MINOR ",
              .compiler_flag = "-DAT_PER_OPERATOR_HEADERS"},
    .identify = identify,
    .fits = fits,
};
