/* The part of `tensor save` that writes a whole state: a model, an optimizer, a dict or a list. */
#pragma once

#include "command/command.h"
#include "render/save.h"

/* Writes the state as safetensors, and describes that in the invocation's result. If any of it
 * cannot be had, it fails and names what, unless --partial was given. */
bool rescue_write(struct invocation *invocation, const struct state *state, const char *expression,
                  struct destination destination);
