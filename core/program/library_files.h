/* A core leaves out its libraries' code and constants. The files on this machine may stand in for
 * them only if they are the very ones that the program had loaded. */
#pragma once

#include "memory/core_file.h"
#include "program/program.h"

/* The path of the file to read one of the core's mappings from. Null if the mapping is not of a
 * library. Null, with an error, if the library is missing here or is another build. */
const char *library_file_of(struct program *program, const struct core_mapping *mapping);
