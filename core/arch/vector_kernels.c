#include "arch/kernel.h"
#include "arch/x86_64/kernels.h"

int vector_kernels_available(kernel *kernels[VECTOR_KERNEL_LIMIT]) {
  int count = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    kernels[count++] = kernel_avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) /* all of which have F16C */
    kernels[count++] = kernel_avx2;
#else
  (void)kernels;
#endif
  return count;
}
