/* Casts. C's own types and those of <stdint.h> need no debugger. It is asked for any other. */
#pragma once

#include "expr/operand.h"
#include "grammar/type_spelling.h"

/* Whether the spelling's base names a type here, and no variable hides it. Sets no error. */
bool cast_names_type(const struct scope *scope, const struct type_spelling *spelling);

/* The type that is spelled so. Null, with an error, if its base is not known. */
struct type *cast_find_type(const struct scope *scope, const struct type_spelling *spelling);

/* Converts `operand` as a C++ cast would. With `keeps_the_bits`, a pointer is not moved between a
 * class and its base. */
bool cast_apply(const struct scope *scope, const struct type_spelling *spelling,
                bool keeps_the_bits, struct operand *operand);
