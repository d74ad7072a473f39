#include "expect.h"

#include <dlpack/dlpack.h>

static void scene() {
  float ramp[24];
  for (int i = 0; i < 24; i++)
    ramp[i] = float(i);
  int64_t shape[] = {2, 3}, steps[] = {1, 4};
  DLTensor compact{ramp, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, 0};
  DLTensor strided = compact, lanes = compact, scalar = compact, pinned = compact;
  strided.strides = steps;
  strided.byte_offset = 8;
  lanes.dtype.lanes = 4;
  scalar.ndim = 0;
  scalar.byte_offset = 20;
  pinned.device = {kDLCUDAHost, 0};
  DLManagedTensor managed{strided, nullptr, nullptr};
  for (const char *name : {"compact", "pinned"})
    expect(name, {2, 3}, [&](auto i) { return ramp[3 * i[0] + i[1]]; });
  for (const char *name : {"strided", "managed"})
    expect(name, {2, 3}, [&](auto i) { return ramp[2 + i[0] + 4 * i[1]]; });
  expect("lanes", {2, 3, 4}, [&](auto i) { return ramp[12 * i[0] + 4 * i[1] + i[2]]; });
  expect("scalar", {}, [&](auto) { return ramp[5]; });

  DLTensor on_gpu = compact, nibbles = compact; // its pointer is readable, and still not read
  on_gpu.device = {kDLCUDA, 1};
  DLTensor unified = compact, on_rocm = compact;
  unified.device = {kDLCUDAManaged, 0};
  on_rocm.device = {kDLROCM, 0};
  nibbles.dtype = {kDLInt, 4, 1};
#ifdef DLPACK_MAJOR_VERSION
  DLManagedTensorVersioned versioned{
      {DLPACK_MAJOR_VERSION, 0}, nullptr, nullptr, DLPACK_FLAG_BITMASK_READ_ONLY, compact};
  DLManagedTensorVersioned from_the_future = versioned;
  from_the_future.version.major = 2;
  expect("versioned", {2, 3}, [&](auto i) { return ramp[3 * i[0] + i[1]]; });
#endif
  DLTensor &unconstructed = garbage<DLTensor>();
  std::raise(SIGABRT);
}
