/* From an object of a described type to a descriptor. */
#pragma once

#include "adapters/described/description.h"
#include "tensor/item.h"

struct item described_read(struct target *target, const struct description *description,
                           struct value value);

/* Says what would be wrong with any object of `type`, such as a misspelled member. */
bool described_check(struct target *target, const struct description *description,
                     struct type *type, struct error *misfit);
