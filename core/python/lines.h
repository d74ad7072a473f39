/* From a place in a function's bytecode to a line of its source. */
#pragma once

#include "python/python.h"

/* Returns the line of the instruction `offset` bytes into the code object's bytecode, or 0 if it
 * has none or that cannot be read. A negative offset is of a call that has not begun. */
int python_line_at(struct python *python, uint64_t code, int64_t offset);
