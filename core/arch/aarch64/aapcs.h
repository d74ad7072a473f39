/* The calling convention of aarch64 on Linux: Arm's Procedure Call Standard. */
#pragma once

#include "arch/convention.h"

extern const struct convention aapcs_convention;
