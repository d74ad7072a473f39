/* Finding the fault among a dump's warps. */
#pragma once

#include "gpu/kernel.h"

struct dump_fault {
  struct gpu_row device;
  uint32_t exception;
  bool is_trapped;
  uint64_t pc; /* 0 if it is not known */
  /* False if the warp ended before the fault was noticed. The rest is then not known. */
  bool has_warp;
  uint64_t grid; /* its id */
  struct kernel_thread thread;
};

/* Returns whether there is one. If there are several, it takes the first thread that has an
 * exception; failing that, the first exception that has outlived its warp; and then the first trap.
 */
bool dump_find_fault(const struct gpu_dump *dump, struct request *request,
                     struct dump_fault *fault);
