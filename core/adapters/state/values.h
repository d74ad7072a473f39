/* Adding the program's values to a state. */
#pragma once

#include "adapters/state/state.h"
#include "tensor/item.h"

/* Whether the object is a module or an optimizer, a dict, or a list that has one of those or a
 * tensor inside. A list of plain numbers is not. */
bool state_is_held_by(struct python *python, uint64_t object);

/* Each adds a value whose tensors have keys that start with `key`. What is not understood becomes a
 * gap. They set the request's error only for an interrupt, or when there is far too much. */
void state_add_object(struct state *state, struct python *python, const char *key, uint64_t object);
void state_add_item(struct state *state, const char *key, struct item item);

/* Adds one entry of a dict that is open, whose key is a Python object. */
void state_add_entry(struct state *state, struct python *python, const char *key, uint64_t name,
                     uint64_t value);

/* What state_add_object does for these two, which are in modules.c and optimizers.c. */
void state_add_module(struct state *state, struct python *python, const char *key, uint64_t module);
void state_add_optimizer(struct state *state, struct python *python, const char *key,
                         uint64_t optimizer);

/* What state_add_item does for a dict, an object or a module of C++'s, in keyed.c. */
void state_add_keyed(struct state *state, const char *key, const struct keyed *keyed);

#define STATE_BROKEN "it is damaged, or was being changed"
