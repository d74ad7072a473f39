/* Reads an object of a type that the user has described. */
#pragma once

#include "adapters/described/description.h"
#include "tensor/item.h"

/* Returns `value` as a tensor in the request's arena. On failure sets the request's error: to
 * ERROR_DESCRIPTION if the description does not fit the type, and otherwise to what is wrong with
 * this object. */
struct item described_read(struct program *program, const struct description *description,
                           struct value value);

/* Tries `description` on `type` without an object, to find what would be wrong with every object,
 * such as a misspelled member. Returns false, with the complaint in `misfit`, if it finds anything.
 * Sets no error but an interrupt. */
bool described_check(struct program *program, const struct description *description,
                     struct type *type, struct error *misfit);
