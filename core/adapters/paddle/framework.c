/* Telling Paddle's builds apart, and where its files are. */
#include "adapters/paddle/paddle.h"
#include "adapters/paddle/schema.h"

#include <inttypes.h>

static bool identify(struct target *target, struct build_identity *identity) {
  static const char *const INTERFACE[] = {"3phi11DenseTensor ", "3phi15DenseTensorMeta ", NULL};
  struct symbol vtable;
  identity->traits = arena_format(&target->arena, "paddle interface=%08" PRIx32,
                                  framework_survey(target, identity, INTERFACE));
  return symbols_find(target, identity->library, "_ZTVN3phi11DenseTensorE", &vtable);
}

static bool fits(struct target *target, const struct layout *layout, struct module *library) {
  (void)target, (void)library;
  return layout_enumerator_value(&layout->types[T_DTYPE], "FLOAT32") >= 0;
}

const struct framework paddle_framework = {
    "Paddle",
    "libphi_core",
    SCHEMA("paddle", PADDLE_TYPES, PADDLE_FIELDS),
    {"{.,lib,libs,paddle/libs,lib/python*/site-packages/paddle/libs}", NULL, "../include",
     "../version/__init__.py", "\nmajor", "\nminor", NULL},
    identify,
    fits};
