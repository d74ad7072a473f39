/* The architectures that tensorloupe can read. */
#pragma once

#include "arch/architecture.h"
#include "base/error.h"

#include <elf.h>

/* The one that tensorloupe itself was built for, if that is supported. A program is taken to have
 * it until its core or its executable says otherwise. */
const struct architecture *architecture_default(void);

/* Whether it is x86-64, which a layout that names no architecture is for. */
bool architecture_is_implied(const struct architecture *architecture);

/* By the first bytes of an ELF file, of any class and byte order. If it is not supported, returns
 * null and sets an error that names both the machine and `file`, which the header came from. */
const struct architecture *architecture_require(const Elf64_Ehdr *header, const char *file,
                                                struct error *error);

/* The same, by the number in a minidump's system information. */
const struct architecture *architecture_require_of_minidump(uint16_t machine, const char *file,
                                                            struct error *error);
