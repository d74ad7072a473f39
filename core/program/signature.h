/* What a function's symbol says: its name, and for C++ the types of its parameters. */
#pragma once

#include "base/array.h"

#define SIGNATURE_ABRIDGED "<...>"

/* Returns the symbol demangled, in `arena`, or as it is if it is not mangled. Null gives null. One
 * that is too long ends with SIGNATURE_ABRIDGED in place of its template's arguments. */
const char *signature_demangle(struct arena *arena, const char *symbol);

/* Returns the types in the last brackets of a demangled name, as an array of strings in `arena`. It
 * is empty if the name has none, as that of an `extern "C"` kernel or one of Triton's has not. */
struct array signature_types(struct arena *arena, const char *name);
