/* Where pip, conda, Debian and libtorch's archives keep PyTorch's libraries and headers. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct torch_installation {
  const char *c10, *torch_cpu; /* the second may be null */
  const char *include_folder;
};

/* Where the release may be defined, under the include folder. Ends with null. */
extern const char *const TORCH_VERSION_HEADERS[];

/* `place` is libc10.so, or the package folder or prefix above it; null asks `python3`.
 * A null `include_folder` is looked for beside the library. */
bool torch_installation_find(struct arena *arena, const char *place, const char *include_folder,
                             struct torch_installation *installation, struct error *error);
