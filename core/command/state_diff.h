/* The part of `tensor diff` that compares two states, key by key. */
#pragma once

#include "analysis/diff.h"
#include "command/command.h"

struct named_state {
  const struct state *state;
  const char *text; /* as the user wrote it */
};

/* Fills in the invocation's result. It fails if the two have no key in common. */
bool state_diff_describe(struct invocation *invocation, struct named_state left,
                         struct named_state right, struct tolerance tolerance);
