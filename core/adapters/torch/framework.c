/* Telling PyTorch's builds apart, and where its files are. */
#include "adapters/torch/schema.h"

#include "base/numbers.h"
#include "target/memory.h"

#include <inttypes.h>
#include <string.h>

#define TORCH_SINGLETON "_ZN3c1019UndefinedTensorImpl10_singletonE"

/* aoti_torch_abi_version returns the release, which x86-64 loads with one `movabs rax`. */
static void read_release(struct target *target, struct module *library,
                         struct build_identity *identity) {
  static const unsigned char MOVABS_RAX[] = {0x48, 0xb8};
  struct symbol function;
  unsigned char code[32];
  if (!symbols_find(target, library, "aoti_torch_abi_version", &function))
    return;
  size_t size = MIN(function.size, sizeof code);
  memory_read_constant(target, function.address, code, size);
  const unsigned char *load = memmem(code, size, MOVABS_RAX, sizeof MOVABS_RAX);
  bool found = load && load + sizeof MOVABS_RAX + sizeof(uint64_t) <= code + size;
  identity->major = found ? load[sizeof MOVABS_RAX + 7] : -1;
  identity->minor = found ? load[sizeof MOVABS_RAX + 6] : 0;
}

static uint64_t size_of_symbol(struct target *target, struct module *library, const char *name) {
  struct symbol symbol;
  return symbols_find(target, library, name, &symbol) ? symbol.size : 0;
}

static bool identify(struct target *target, struct build_identity *identity) {
  /* These names are the same in pip's, conda's and Debian's builds of a release, and tell apart
   * each release before 2.7. The two functions arrived in 2.4 and 2.5. */
  static const char *const INTERFACE[] = {"3c1010TensorImpl ",
                                          "3c1011StorageImpl ",
                                          "3c106SymInt ",
                                          "3c1017SymbolicShapeMeta ",
                                          "3c1021warnDeprecatedDataPtr",
                                          "3c1013getDtypeNames",
                                          NULL};
  uint32_t interface = framework_survey(target, identity, INTERFACE);
  identity->root_size = size_of_symbol(target, identity->library, TORCH_SINGLETON);
  struct module *library = modules_find(target, "libtorch_cpu");
  if (library) {
    uint64_t size = symbols_zeroed_data(target, library).end - library->base;
    identity->build = string_hash(identity->build, &size, sizeof size);
    read_release(target, library, identity);
  }
  identity->traits = arena_format(
      &target->arena, "impl=%" PRIu64 " vtable=%" PRIu64 " interface=%08" PRIx32 " release=%d.%d",
      identity->root_size, size_of_symbol(target, identity->library, "_ZTVN3c1010TensorImplE"),
      interface, identity->major, identity->minor);
  return identity->root_size > 0;
}

/* The undefined tensor, or 0. A C++ executable has its own copy, and leaves libc10's blank. */
static uint64_t find_singleton(struct target *target, struct module *c10) {
  struct symbol symbol;
  if (symbols_find(target, c10, TORCH_SINGLETON, &symbol) && memory_word(target, symbol.address))
    return symbol.address;
  for (struct module *module = target_ok(target) ? modules_list(target) : NULL; module;
       module = module->next) {
    if (symbols_find(target, module, TORCH_SINGLETON, &symbol) &&
        memory_word(target, symbol.address))
      return symbol.address;
    error_clear(&target->error);
  }
  error_clear(&target->error); /* a core that is cut short may have lost it */
  return 0;
}

/* Tries a layout on the one tensor whose contents are known in advance. */
static bool fits(struct target *target, const struct layout *layout, struct module *c10) {
  uint64_t singleton = c10 ? find_singleton(target, c10) : 0;
  int undefined = layout_enumerator_value(&layout->types[T_SCALAR_TYPE], "Undefined");
  if (undefined < 0 || layout->types[T_DISPATCH_KEY].enumerator_count == 0)
    return false;
  bool agrees = true; /* without the undefined tensor, nothing can contradict the layout */
  if (singleton)
    agrees =
        layout_field_read(target, layout->fields[F_IMPL_DTYPE], singleton) == (uint64_t)undefined &&
        layout_field_read(target, layout->fields[F_IMPL_RANK], singleton) == 1;
  if (error_clear(&target->error))
    return false;
  return agrees;
}

const struct framework torch_framework = {
    .title = "PyTorch",
    .stem = "libc10",
    .schema = SCHEMA("torch", TORCH_TYPES, TORCH_FIELDS),
    .files = {.library_folders = "{.,lib,torch/lib,lib/*,lib/python*/site-packages/torch/lib}",
              .companion = "libtorch_cpu*.so*",
              .include_folders = "{..,../..}/include",
              .release_files = "torch/{headeronly,csrc/api/include/torch}/version.h",
              .major = "#define TORCH_VERSION_MAJOR ",
              .minor = "#define TORCH_VERSION_MINOR ",
              .compiler_flag = "-DAT_PER_OPERATOR_HEADERS"},
    .identify = identify,
    .fits = fits,
};
