/* Every Paddle class and member that is read. After a change, run scripts/regenerate_layouts.py. */
#pragma once

#include "layout/schema.h"

// clang-format off
#define PADDLE_TYPES(X) \
  X(DENSE, "phi::DenseTensor", "phi", "paddle/phi/core/dense_tensor.h", NULL) \
  X(ALLOCATION, "phi::Allocation", "phi", "paddle/phi/core/dense_tensor.h", NULL) \
  X(DTYPE, "phi::DataType", "phi", "paddle/phi/core/dense_tensor.h", NULL) \
  X(PLACE, "phi::AllocationType", "phi", "paddle/phi/core/dense_tensor.h", NULL) \
  X(LAYOUT, "common::DataLayout", "phi", "paddle/phi/core/dense_tensor.h", NULL) \
  X(LEVEL, "tensorloupe::Level", "phi", "paddle/phi/core/dense_tensor.h", \
    "using Level = std::vector<size_t>;") \
  X(HANDLE, "paddle::Tensor", "phi", "paddle/phi/api/include/tensor.h", NULL)

#define PADDLE_FIELDS(X) \
  X(SIZES, DENSE, "meta_.dims.dim_") \
  X(RANK, DENSE, "meta_.dims.rank_") \
  X(STRIDES, DENSE, "meta_.strides.dim_") \
  X(STRIDE_COUNT, DENSE, "meta_.strides.rank_") \
  X(DTYPE, DENSE, "meta_.dtype") \
  X(LAYOUT, DENSE, "meta_.layout") \
  X(LOD, DENSE, "meta_.legacy_lod|meta_.lod") \
  X(OFFSET, DENSE, "meta_.offset") \
  X(HOLDER, DENSE, "holder_") \
  X(DATA, ALLOCATION, "ptr_") \
  X(BYTES, ALLOCATION, "size_") \
  X(PLACE, ALLOCATION, "place_.alloc_type_") \
  X(DEVICE, ALLOCATION, "place_.device") \
  X(BEGIN, LEVEL, "~_M_start") \
  X(END, LEVEL, "~_M_finish") \
  X(OWNERS, HANDLE, "impl_.~_M_pi") \
  X(NAME, HANDLE, "name_._M_dataplus._M_p")
// clang-format on

enum { PADDLE_TYPES(SCHEMA_TYPE_ID) };
enum { PADDLE_FIELDS(SCHEMA_FIELD_ID) };
