/* The layout of a framework as the target has loaded it, and reading its objects by that. */
#pragma once

#include "layout/framework.h"

struct build {
  const struct layout *layout; /* null if nothing describes this build */
  const char *origin;          /* where the layout came from, or why there is none */
  const char *release, *library, *fingerprint; /* each may be null */
};

/* Chosen once for each process. Failing to find a layout is not an error here. */
const struct build *build_of(struct target *target, const struct framework *framework);

/* From here on it is, and so is a field or type that the layout lacks. They are the schema's
 * numbers. */
bool build_has(struct target *target, const struct framework *framework, int field);
struct layout_field build_field(struct target *target, const struct framework *framework,
                                int field);
uint64_t build_read(struct target *target, const struct framework *framework, uint64_t object,
                    int field);
uint64_t build_address(struct target *target, const struct framework *framework, uint64_t object,
                       int field);

/* Its size is never 0, so that it can divide. */
const struct layout_type *build_type(struct target *target, const struct framework *framework,
                                     int type);

/* It is an error, and the name is empty, if the enum has no such value. */
const char *build_enumerator(struct target *target, const struct framework *framework, int type,
                             uint64_t value);
