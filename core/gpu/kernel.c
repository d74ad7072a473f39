#include "gpu/kernel.h"

#include "base/numbers.h"

#include <inttypes.h>

/* By the driver's numbers. They are worded as cuda-gdb words them, so that they can be looked up.
 */
static const char *const EXCEPTIONS[] = {
    [4] = "Warp Illegal Instruction",
    [5] = "Warp Out of range Address",
    [6] = "Warp Misaligned Address",
    [7] = "Warp Invalid Address Space",
    [8] = "Warp Invalid PC",
    [9] = "Warp Hardware Stack Overflow",
    [10] = "Device Illegal Address",
    [12] = "Warp Assert",
    [14] = "Warp Illegal Address",
    [17] = "Cluster out of range address",
    [18] = "Cluster target block not present",
    [19] = "Warp Stack Canary",
    [20] = "Warp Tensor Memory Access Check",
    [21] = "Warp Tensor Memory Leak",
    [22] = "Warp Call Requires Newer Driver",
    [23] = "Warp Misaligned PC",
    [24] = "Warp PC Overflow",
    [25] = "Warp Misaligned Register",
    [26] = "Warp Illegal Instruction Encoding",
    [27] = "Warp Illegal Instruction Parameter",
    [28] = "Warp Out of Range Register",
    [29] = "Warp Illegal Constant Address Access",
    [30] = "Warp MMU Fault",
    [31] = "Warp Barrier Arrival Mismatch",
    [32] = "Warp Shared Memory Issue",
    [33] = "Warp API Stack Error",
    [34] = "Warp Block Not Present",
    [35] = "Warp User Stack Overflow",
};

const char *kernel_fault_name(struct arena *arena, const struct kernel *kernel) {
  if (kernel->exception == 0)
    return kernel->is_trapped ? "Trap" : NULL;
  if (kernel->exception < COUNT_OF(EXCEPTIONS) && EXCEPTIONS[kernel->exception])
    return EXCEPTIONS[kernel->exception];
  return arena_format(arena, "Unknown Exception %" PRIu32, kernel->exception);
}
