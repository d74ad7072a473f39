/* The architectures that tensorloupe can read. */
#pragma once

#include "arch/architecture.h"
#include "base/error.h"

/* The one that a live or remote program is taken to have. Its libraries are checked against it. */
const struct architecture *architecture_default(void);

/* By an ELF header's `e_machine`. If it is not supported, returns null and sets an error that names
 * both the machine and `file`, which is what the header came from. */
const struct architecture *architecture_require(uint16_t elf_machine, const char *file,
                                                struct error *error);

/* The same, by the number in a minidump's system information. */
const struct architecture *architecture_require_of_minidump(uint16_t machine, const char *file,
                                                            struct error *error);
