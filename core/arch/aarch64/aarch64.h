/* 64-bit Arm, as Linux runs it. */
#pragma once

#include "arch/architecture.h"

extern const struct architecture aarch64_architecture;
