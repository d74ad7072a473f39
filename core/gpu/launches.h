/* What the GPUs of a dump were doing, as far as its small tables say. This is quick enough to work
 * out for each request: no block, warp or code is read. */
#pragma once

#include "gpu/dump_rows.h"
#include "memory/gpu_dump.h"

/* A kernel that was on a GPU. */
struct launch {
  struct gpu_row device;
  struct grid_row grid;
  const char *parameters; /* null if the dump lacks them */
  size_t parameter_bytes;
};

/* All of it is in the arena that launches_read was given. */
struct launches {
  struct array items;        /* of struct launch */
  struct array host_threads; /* of uint32_t: those that made a context or launched a kernel */
};

struct launches launches_read(const struct gpu_dump *dump, struct arena *arena);

/* Returns whether work may have been waiting behind what the dump's GPUs were doing. */
bool launches_may_have_queue(const struct launches *launches, const struct gpu_dump *dump);

/* Returns whether any of these kernels may have been given an address in `range`. */
bool launches_point_into(const struct launches *launches, struct address_range range);
