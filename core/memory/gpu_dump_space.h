/* The GPU's memory, as a CUDA core dump holds it. For an address that it lacks, the error says why.
 */
#pragma once

#include "memory/gpu_dump.h"
#include "memory/space.h"

/* The space is allocated in `arena`, and `dump` must outlive it. */
struct space *gpu_dump_space_create(struct arena *arena, const struct gpu_dump *dump);
