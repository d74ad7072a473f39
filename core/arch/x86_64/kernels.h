/* The vector kernels. They exist only when tensorloupe itself is built for x86-64. */
#pragma once

#include "arch/kernel.h"

extern const struct kernels kernels_avx2, kernels_avx512;

/* These wait for memory even with AVX2, so the version for AVX-512 shares them. */
extern const struct real_kernels real_kernels_avx2;
extern const struct key_kernels key_kernels_avx2[KEY_WIDTH_COUNT];
