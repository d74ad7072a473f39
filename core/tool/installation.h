/* Finding a framework's libraries and headers where pip, conda, Debian or an archive put them. */
#pragma once

#include "layout/framework.h"

struct installation {
  const struct framework *framework;
  const char *library;
  const char *companion; /* a second library that is needed to identify the build; may be null */
  const char *include_folder;
  const char *release; /* as the headers have it; null if they do not say */
};

/* Fills `installation`, with its strings in `arena`. `place` is the main library, or the package
 * folder or prefix above it; if it is null, `python3` is asked where its PyTorch is. If
 * `include_folder` is null, the headers are looked for beside the library. Returns false, with
 * `error` set, if the library or the headers cannot be found. */
bool installation_find(struct arena *arena, const char *place, const char *include_folder,
                       struct installation *installation, struct error *error);
