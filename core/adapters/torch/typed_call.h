/* A call that C++ makes through one of adapters/torch/entry_points.h. */
#pragma once

#include "adapters/calls.h"
#include "program/entry.h"

/* As `read_entry` and `read_result` in adapters/operators.h, for those calls alone. */
struct call *typed_call_read(struct program *program, const struct position *position);
struct given typed_call_read_result(struct program *program, const struct call *call);
