/* Telling Paddle's builds apart, and where its files are. */
#include "adapters/paddle/paddle.h"
#include "adapters/paddle/schema.h"
#include "base/numbers.h"
#include "target/memory.h"

#include <inttypes.h>

/* A deleting destructor passes its object's size, which x86-64 loads with `mov esi`. */
static unsigned size_deleted_by(struct target *target, struct module *library, const char *name) {
  enum { MOV_ESI = 0xbe };
  struct symbol function;
  unsigned char code[96] = {0};
  if (symbols_find(target, library, name, &function))
    memory_read_constant(target, function.address, code, MIN(function.size, sizeof code));
  for (const unsigned char *at = code; at + 4 < code + sizeof code; at++)
    if (at[0] == MOV_ESI && !at[3] && !at[4])
      return at[1] + 256U * at[2];
  return 0;
}

static bool identify(struct target *target, struct build_identity *identity) {
  static const char *const INTERFACE[] = {"3phi11DenseTensor ", "3phi15DenseTensorMeta ",
                                          "6paddle6Tensor ", NULL};
  struct symbol vtable;
  uint32_t interface = framework_survey(target, identity, INTERFACE);
  identity->traits = arena_format(
      &target->arena, "paddle dense=%u allocation=%u interface=%08" PRIx32,
      size_deleted_by(target, identity->library, "_ZN3phi11DenseTensorD0Ev"),
      size_deleted_by(target, identity->library, "_ZN3phi10AllocationD0Ev"), interface);
  return symbols_find(target, identity->library, "_ZTVN3phi11DenseTensorE", &vtable);
}

static bool fits(struct target *target, const struct layout *layout, struct module *library) {
  (void)target;
  (void)library;
  return layout_enumerator_value(&layout->types[T_DTYPE], "FLOAT32") >= 0;
}

const struct framework paddle_framework = {
    .title = "Paddle",
    .stem = "libphi_core",
    .schema = SCHEMA("paddle", PADDLE_TYPES, PADDLE_FIELDS),
    .files = {.library_folders = "{.,lib,libs,paddle/libs,lib/python*/site-packages/paddle/libs}",
              .include_folders = "../include",
              .release_files = "../version/__init__.py",
              .major = "\nmajor",
              .minor = "\nminor"},
    .identify = identify,
    .fits = fits,
};
