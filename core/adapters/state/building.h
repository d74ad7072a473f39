/* What the files of this folder share while they fill in a state. */
#pragma once

#include "adapters/state/state.h"

/* Records a gap. It adds no value to the structure. */
void state_add_gap(struct state *state, const char *key, const char *why);

/* Records a gap, and adds null as the value. */
void state_leave_out(struct state *state, const char *key, const char *why);

/* A dict's entries go between the first pair, and each entry's value between the second. */
void state_open_dict(struct state *state);
void state_close_dict(struct state *state);
void state_open_entry(struct state *state, const char *name);
void state_open_numbered_entry(struct state *state, int64_t number);
void state_close_entry(struct state *state);

/* Returns whether to go one level deeper, in which case state_ascend must follow. If not, the
 * request has an error. */
bool state_descend(struct state *state, const char *key);
void state_ascend(struct state *state);

/* Adds one entry of a dict that is open, whose key is a Python object. */
void state_add_entry(struct state *state, struct python *python, const char *key, uint64_t name,
                     uint64_t value);

/* Records a gap if the object has a `method` other than that of the class `base`. Returns whether
 * it has. */
bool state_check_method(struct state *state, struct python *python, const char *key,
                        uint64_t object, const char *method, const char *base);

/* Records a gap for each hook in the dict `attribute` whose qualified name is not among `known`,
 * which ends with null. Returns a bit for each of those that is there. */
unsigned state_check_hooks(struct state *state, struct python *python, const char *key,
                           uint64_t object, const char *attribute, const char *const *known);

/* Each adds one value. */
void state_add_module(struct state *state, struct python *python, const char *key, uint64_t module);
void state_add_optimizer(struct state *state, struct python *python, const char *key,
                         uint64_t optimizer);

#define STATE_BROKEN "it is damaged, or was being changed"
