/* Bytes of our own as a space: a value from a register, a list that the user typed, the converted
 * values of `tensor set`. */
#pragma once

#include "memory/space.h"

/* The first of `bytes` has address 0. They are not copied, so they must last as long as the space,
 * which is allocated in `arena`. */
struct space *buffer_space_create(struct arena *arena, const void *bytes, size_t size);
