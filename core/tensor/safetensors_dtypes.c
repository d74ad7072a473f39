#include "tensor/safetensors_dtypes.h"

#include "base/numbers.h"
#include "base/text.h"

static const char FLOAT4[] = "float4_e2m1fn_x2";

static const struct {
  const char *ours;
  const char *theirs;
} NAMES[] = {
    {.ours = "bool", .theirs = "BOOL"},
    {.ours = "uint8", .theirs = "U8"},
    {.ours = "int8", .theirs = "I8"},
    {.ours = "uint16", .theirs = "U16"},
    {.ours = "int16", .theirs = "I16"},
    {.ours = "uint32", .theirs = "U32"},
    {.ours = "int32", .theirs = "I32"},
    {.ours = "uint64", .theirs = "U64"},
    {.ours = "int64", .theirs = "I64"},
    {.ours = "float16", .theirs = "F16"},
    {.ours = "bfloat16", .theirs = "BF16"},
    {.ours = "float32", .theirs = "F32"},
    {.ours = "float64", .theirs = "F64"},
    {.ours = "complex64", .theirs = "C64"},
    {.ours = "float8_e5m2", .theirs = "F8_E5M2"},
    {.ours = "float8_e4m3fn", .theirs = "F8_E4M3"},
    {.ours = "float8_e8m0fnu", .theirs = "F8_E8M0"},
    {.ours = "float8_e4m3fnuz", .theirs = "F8_E4M3FNUZ"},
    {.ours = "float8_e5m2fnuz", .theirs = "F8_E5M2FNUZ"},
    {.ours = FLOAT4, .theirs = "F4"},
};

const char *safetensors_name_of(const struct dtype *dtype) {
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    if (string_equals(dtype->name, NAMES[i].ours))
      return NAMES[i].theirs;
  return NULL;
}

const struct dtype *safetensors_dtype_named(const char *name) {
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    if (string_equals(name, NAMES[i].theirs))
      return dtype_named(NAMES[i].ours);
  return NULL;
}

int safetensors_elements_in_one(const struct dtype *dtype) {
  return string_equals(dtype->name, FLOAT4) ? 2 : 1;
}
