/* The kernels that are on a program's GPUs, and the fault that one of them has had. */
#pragma once

#include "gpu/cubin.h"
#include "gpu/gpu.h"

/* The thread that has faulted; or for a live GPU, the one that is selected. */
struct kernel_thread {
  uint32_t block[3], thread[3];
  /* A fault is known only of a whole warp. So many of its threads, from this one on, were at the
   * instruction, and any of them may be the cause. */
  uint32_t count;
};

/* All of it is in the request's arena. */
struct kernel {
  uint32_t device;
  const char *device_name; /* null if it is not known */
  struct cubin_code code;  /* with no `kernel` if the code is not at hand */

  uint32_t exception; /* 0 for none */
  bool is_trapped;    /* it has run a trap instruction, which is how some asserts fail */
  uint64_t pc;        /* of either; 0 if it is not known */
  const struct kernel_thread *thread; /* null if there is none, or its warp has ended */

  const struct grid_row *grid; /* null if the launch is not known */
  const char *parameters;      /* the bytes that code.parameters describes; null if they are lost */
  size_t parameter_bytes;
  const char *why_no_parameters;
};

/* Fills `kernels` with struct kernel. One that has faulted comes first. Returns false, with the
 * request's error, if they cannot be listed. */
bool kernels_of_dump(struct request *request, const struct gpu *gpu, struct array *kernels);

/* The same for a GPU that the debugger reads. It gives only the kernel that is selected. */
bool kernels_of_debugger(struct program *program, struct array *kernels);

/* Returns cuda-gdb's name for what has stopped the kernel, in `arena`; or null if nothing has. */
const char *kernel_fault_name(struct arena *arena, const struct kernel *kernel);
