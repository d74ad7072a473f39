/* How the rows of a CUDA core dump's tables start, as far as they are used. The driver only ever
 * adds to the end of a row, and gpu_dump_next_row gives zeros for what an older one lacks. */
#pragma once

#include <stdint.h>

struct device_row {
  uint64_t name, chip, architecture; /* each a position for gpu_dump_string */
  uint32_t id;
};

struct context_row {
  uint64_t handle;
  uint64_t shared_window, local_window, global_window;
  uint32_t device;
  uint32_t host_thread; /* that made it */
};

struct module_row {
  uint64_t handle;
};

struct grid_row {
  uint64_t id; /* unique on its device */
  uint64_t context, function;
  uint64_t entry;  /* the address of the kernel's code */
  uint64_t module; /* the handle of the module that has it */
  uint64_t parent, parameters_at;
  uint32_t kind, origin, status, register_count;
  uint32_t grid_size[3], block_size[3];
  uint32_t is_blocking; /* the host waited for it, as under CUDA_LAUNCH_BLOCKING=1 */
  uint32_t host_thread; /* that launched it */
};

/* Drivers from 555 on keep a fault here too, since its warp may end before it is noticed. */
struct multiprocessor_row {
  uint32_t id, padding;
  uint32_t exception;
  uint32_t has_fault_pc;
  uint64_t fault_pc;
};

struct block_row {
  uint64_t grid;
  uint32_t index[3];
};

struct warp_row {
  uint64_t fault_pc;
  uint32_t id;
  uint32_t valid_lanes, active_lanes; /* a bit for each */
  uint32_t is_trapped;
  uint32_t has_fault_pc;
};

struct lane_row {
  uint64_t pc, pc_in_function;
  uint32_t id;
  uint32_t thread[3];
  uint32_t exception;
};
