/* The layout of the PyTorch that the target has loaded. */
#pragma once

#include "layout/layout.h"

struct torch_build {
  const struct layout *layout; /* null if nothing describes this build */
  const char *origin;          /* where the layout came from, or why there is none */
  const char *release, *library, *fingerprint; /* each may be null */
};

/* Chosen once for each process. Failing to find a layout is not an error here. */
const struct torch_build *torch_build_of(struct target *target);
