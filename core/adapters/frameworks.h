/* The frameworks that have layout tables. */
#pragma once

#include "layout/framework.h"

/* Ends with null. PyTorch comes first. */
extern const struct framework *const FRAMEWORKS[];
