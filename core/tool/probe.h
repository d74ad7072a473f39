/* Compiling a schema's types against installed headers, to learn their layout. */
#pragma once

#include "layout/layout.h"

struct probe {
  const struct schema *schema;
  const char *compiler, *include_folder;
  const char *const *flags; /* ends with null */
};

/* Enters what it learns into `table`. Groups that do not compile are named on standard error. */
bool probe_run(const struct probe *probe, json_object *table, struct arena *arena,
               struct error *error);
