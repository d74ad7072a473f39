/* The frameworks that have layout tables. */
#pragma once

#include "layout/framework.h"

extern const struct framework *const FRAMEWORKS[]; /* ends with null; PyTorch is first */
