/* Finding the code by which a real state_dict() might differ from what is stored. */
#pragma once

#include "adapters/state/state.h"

/* Records a gap if the object has a `method` other than that of the class `base`. Returns whether
 * it has. */
bool state_check_method(struct state *state, struct python *python, const char *key,
                        uint64_t object, const char *method, const char *base);

/* Records a gap for each hook in the dict `attribute` whose qualified name is not among `known`,
 * which ends with null. Returns a bit for each of those that is there. */
unsigned state_check_hooks(struct state *state, struct python *python, const char *key,
                           uint64_t object, const char *attribute, const char *const *known);
