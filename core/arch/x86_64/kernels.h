/* The vector kernels. They exist only when tensorloupe itself is built for x86-64. */
#pragma once

#include "arch/kernel.h"

kernel kernel_avx2, kernel_avx512;
