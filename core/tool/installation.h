/* Finding a framework's libraries and headers where pip, conda, Debian or an archive put them. */
#pragma once

#include "layout/framework.h"

struct installation {
  const struct framework *framework;
  const char *library, *companion; /* the second may be null */
  const char *include_folder;
  const char *release; /* as the headers have it; null if they do not say */
};

/* `place` is the main library, or the package folder or prefix above it; null asks `python3` for
 * PyTorch. A null `include_folder` is looked for beside the library. */
bool installation_find(struct arena *arena, const char *place, const char *include_folder,
                       struct installation *installation, struct error *error);
