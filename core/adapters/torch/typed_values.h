/* The C++ types that operators' entry points take: how each is passed, and what it says. */
#pragma once

#include "adapters/calls.h"
#include "program/entry.h"

/* Takes the next argument from `entry`, given its type as a demangled symbol spells it. A value
 * that cannot be read is unknown, and says why. Returns false if the type is not known: where any
 * later argument is cannot be told then. */
bool typed_value_take(struct entry *entry, const char *type, struct given *given);

/* Returns the tensor of the at::Tensor at `handle`, or None if it is undefined. */
struct given typed_value_of_handle(struct program *program, uint64_t handle);

/* Returns the same for each in the std::vector at `vector`. */
struct given typed_value_of_handles(struct program *program, uint64_t vector);
