/* How functions are called on x86-64 Linux. */
#pragma once

#include "arch/convention.h"

extern const struct convention system_v_convention;
