/* The little of CPython that is needed, with no help from its headers. */
#pragma once

#include "target/target.h"

/* `type(object).__name__`. The low bits of `object` are ignored, as PyTorch tags them. */
const char *python_class_name(struct target *target, uint64_t object);
