/* x86-64 Linux, with the System V calling convention. */
#pragma once

#include "arch/architecture.h"

extern const struct architecture x86_64_architecture;
