/* What an operator does to values. Its schema tells most of that, and its name the rest. */
#pragma once

#include "adapters/calls.h"
#include "adapters/torch/dispatcher.h"

/* Returns a call with each argument's name and use, and no values yet. */
struct call *schema_start_call(struct arena *arena, const struct operator_schema *schema);
