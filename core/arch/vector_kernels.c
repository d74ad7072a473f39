#include "arch/aarch64/kernels.h"
#include "arch/kernel.h"
#include "arch/x86_64/kernels.h"

int vector_kernels_available(const struct kernels *kernels[VECTOR_KERNEL_LIMIT]) {
  int count = 0;
#ifdef __x86_64__
  /* Every processor that has these two has F16C too. */
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
    return 0;
  if (__builtin_cpu_supports("avx512f"))
    kernels[count++] = &kernels_avx512;
  kernels[count++] = &kernels_avx2;
#elif defined(__aarch64__)
  kernels[count++] = &kernels_neon;
#else
  (void)kernels;
#endif
  return count;
}
