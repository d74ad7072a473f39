/* The small stack machine in which unwind tables give an address that is no fixed distance from a
 * register. Compilers use it for a function that aligns its stack, as vector kernels do. */
#pragma once

#include "program/dwarf_cursor.h"
#include "program/program.h"

/* Runs `code` with `first` on the stack, unless that is null, and stores what it leaves on top.
 * Returns false if it needs a register that is not known, or an operation that has no place in
 * unwind tables. A read that fails also sets the request's error. */
bool dwarf_expression_run(struct program *program, struct cursor code,
                          const struct registers *registers, const uint64_t *first,
                          uint64_t *result);
