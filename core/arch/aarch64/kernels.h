/* The vector kernels. They exist only when tensorloupe itself is built for aarch64. */
#pragma once

#include "arch/kernel.h"

extern const struct kernels kernels_neon;
