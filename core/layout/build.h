/* Chooses the layout of a framework as the program has loaded it, and reads objects by that layout.
 *
 * A `field` or `type` below is a position in the framework's schema: one of its F_ or T_ constants.
 */
#pragma once

#include "layout/framework.h"

struct build {
  const struct layout *layout; /* null if nothing describes this build */
  const char *origin;          /* where the layout came from, or why there is none */
  const char *release;         /* the release that the table describes; null without a table */
  const char *library;         /* the main library's path; null if it is not loaded */
  const char *fingerprint;     /* null if the library is not loaded */
};

/* Returns the program's build of `framework`, never null. If no layout fits, `layout` is null and
 * no error is set. A build with a layout is kept until the process or its modules change; one
 * without is in the request's arena, and the next call searches again. */
const struct build *build_of(struct program *program, const struct framework *framework);

/* Whether this build has `field`. If there is no layout at all, sets the request's error to
 * ERROR_UNKNOWN_LAYOUT and returns false. */
bool build_has(struct program *program, const struct framework *framework, int field);

/* Each of the remaining functions sets the request's error to ERROR_UNKNOWN_LAYOUT if there is no
 * layout, or if the layout lacks the field or type. */

/* Returns where `field` lies in its class. On failure its offset and size are 0. */
struct layout_field build_field(struct program *program, const struct framework *framework,
                                int field);

/* Reads `field` of the object at `object`, as layout_field_read does. Returns 0 on failure. */
uint64_t build_read(struct program *program, const struct framework *framework, uint64_t object,
                    int field);

/* Returns the address of `field` in the object at `object`, without reading it. */
uint64_t build_address(struct program *program, const struct framework *framework, uint64_t object,
                       int field);

/* Returns the size and enumerators of `type`, which belong to the layout. On failure returns a
 * stand-in of size 1, so that dividing by the size is always safe. */
const struct layout_type *build_type(struct program *program, const struct framework *framework,
                                     int type);

/* Returns the name of `value` in the enum `type`. The name belongs to the layout. If the enum has
 * no such value, sets the request's error to ERROR_INVALID and returns "". */
const char *build_enumerator(struct program *program, const struct framework *framework, int type,
                             uint64_t value);
