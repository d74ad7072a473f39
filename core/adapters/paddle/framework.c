/* Telling Paddle's builds apart, and where its files are. */
#include "adapters/paddle/paddle.h"
#include "adapters/paddle/schema.h"
#include "program/symbols.h"

#include <inttypes.h>

/* A deleting destructor passes its object's size to operator delete. 0 if it is not found. */
static unsigned size_deleted_by(struct program *program, struct module *library, const char *name) {
  enum { CODE_LIMIT = 96 };
  struct machine_code destructor = symbols_function_code(program, library, name, CODE_LIMIT);
  uint32_t size;
  return program->architecture->find_deleted_size(destructor, &size) ? size : 0;
}

static bool identify(struct program *program, struct build_identity *identity) {
  static const char *const INTERFACE[] = {"3phi11DenseTensor ", "3phi15DenseTensorMeta ",
                                          "6paddle6Tensor ", NULL};
  struct symbol vtable;
  uint32_t interface = framework_survey(program, identity, INTERFACE);
  identity->traits = arena_format(
      program->request->arena, "paddle dense=%u allocation=%u interface=%08" PRIx32,
      size_deleted_by(program, identity->library, "_ZN3phi11DenseTensorD0Ev"),
      size_deleted_by(program, identity->library, "_ZN3phi10AllocationD0Ev"), interface);
  return symbols_find(program, identity->library, "_ZTVN3phi11DenseTensorE", &vtable);
}

static bool fits(struct program *program, const struct layout *layout, struct module *library) {
  (void)program;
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
