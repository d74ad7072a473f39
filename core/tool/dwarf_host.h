/* A host that knows the types in one compiled probe. */
#pragma once

#include "layout/schema.h"
#include "target/target.h"

/* The probe declares `T *` variables with these names, followed by the type's index. */
#define PROBE_VARIABLE "tensorloupe_type_"

struct dwarf_host;

struct dwarf_host *dwarf_host_open(struct arena *arena, const char *object_file,
                                   const struct schema *schema, struct error *error);
void dwarf_host_close(struct dwarf_host *dwarf);
struct tl_host dwarf_host_callbacks(struct dwarf_host *dwarf);
