/* A host that answers questions about types from the debug information of one compiled probe. It
 * lets the generator read a layout with the very code that reads a debugger's types. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "layout/schema.h"
#include "tensorloupe.h"

/* For each type T, the probe declares a `T *` with this name, followed by T's index in the schema.
 */
#define PROBE_VARIABLE "tensorloupe_type_"

struct dwarf_host;

/* Opens the object file of a probe for `schema`. The host is in `arena`, and dwarf_host_close must
 * follow. Returns null, with `error` set, if the file has no readable debug information. */
struct dwarf_host *dwarf_host_open(struct arena *arena, const char *object_file,
                                   const struct schema *schema, struct error *error);

/* Closes the file, and frees what libdwarf allocated. */
void dwarf_host_close(struct dwarf_host *dwarf);

/* Returns callbacks that find and describe types, and do nothing else. They work until the host is
 * closed. */
struct tl_host dwarf_host_callbacks(struct dwarf_host *dwarf);
