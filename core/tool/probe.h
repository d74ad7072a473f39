/* Compiling a schema's types against installed headers, to learn their layout. */
#pragma once

#include "layout/layout.h"

struct probe {
  const struct schema *schema;
  const struct architecture *architecture; /* of the library, which the compiler must target */
  const char *compiler;                    /* a C++ compiler's name or path */
  const char *include_folder;
  const char *preamble;     /* source that comes before the headers; may be null */
  const char *const *flags; /* further arguments for the compiler; ends with null */
};

/* Compiles the probe in a temporary folder, and enters the sizes, fields and enums that it finds
 * into `table`, which stays the caller's. A group of types that does not compile is left out, with
 * a warning on standard error. Returns false, with `error` set, if the compiler cannot be run,
 * is for another architecture, or even the schema's first group fails. */
bool probe_run(const struct probe *probe, json_object *table, struct arena *arena,
               struct error *error);
