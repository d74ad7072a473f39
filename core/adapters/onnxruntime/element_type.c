#include "adapters/onnxruntime/element_type.h"

#include "adapters/raw.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/memory.h"
#include "program/rtti.h"

#include <inttypes.h>
#include <string.h>

static const char BASE_CLASS[] = "onnxruntime::PrimitiveDataTypeBase";

/* The members of that class. */
enum { SIZE_AT = 16, NUMBER_AT = 24 };

/* By the numbers of ONNX's file format, which the library keeps. Its C interface has other numbers
 * for the last three. */
static const struct known_type {
  const char *name;
  const char *cpp_type; /* or only the template's name */
  bool is_opaque;
} TYPES[] = {
    [1] = {.name = "float32", .cpp_type = "float"},
    [2] = {.name = "uint8", .cpp_type = "unsigned char"},
    [3] = {.name = "int8", .cpp_type = "signed char"},
    [4] = {.name = "uint16", .cpp_type = "unsigned short"},
    [5] = {.name = "int16", .cpp_type = "short"},
    [6] = {.name = "int32", .cpp_type = "int"},
    [7] = {.name = "int64", .cpp_type = "long"},
    [8] = {.name = "string", .cpp_type = "std::__cxx11::basic_string", .is_opaque = true},
    [9] = {.name = "bool", .cpp_type = "bool"},
    [10] = {.name = "float16", .cpp_type = "onnxruntime::MLFloat16"},
    [11] = {.name = "float64", .cpp_type = "double"},
    [12] = {.name = "uint32", .cpp_type = "unsigned int"},
    [13] = {.name = "uint64", .cpp_type = "unsigned long"},
    [16] = {.name = "bfloat16", .cpp_type = "onnxruntime::BFloat16"},
    [17] = {.name = "float8_e4m3fn", .cpp_type = "onnxruntime::Float8E4M3FN"},
    [18] = {.name = "float8_e4m3fnuz", .cpp_type = "onnxruntime::Float8E4M3FNUZ"},
    [19] = {.name = "float8_e5m2", .cpp_type = "onnxruntime::Float8E5M2"},
    [20] = {.name = "float8_e5m2fnuz", .cpp_type = "onnxruntime::Float8E5M2FNUZ"},
    [21] = {.name = "uint4", .cpp_type = "onnxruntime::Int4x2Base<false>", .is_opaque = true},
    [22] = {.name = "int4", .cpp_type = "onnxruntime::Int4x2Base<true>", .is_opaque = true},
    [23] = {.name = "float4_e2m1fn", .cpp_type = "onnxruntime::Float4E2M1x2", .is_opaque = true},
    [24] = {.name = "float8_e8m0fnu", .cpp_type = "onnxruntime::Float8E8M0"},
    [25] = {.name = "uint2", .cpp_type = "onnxruntime::Int2x4Base<false>", .is_opaque = true},
    [26] = {.name = "int2", .cpp_type = "onnxruntime::Int2x4Base<true>", .is_opaque = true},
};

bool onnxruntime_is_element_type(struct program *program, uint64_t address) {
  return rtti_is_a(program, address, BASE_CLASS);
}

/* Whether the class is onnxruntime::PrimitiveDataType<cpp_type>. */
static bool is_class_for(struct arena *arena, const char *found_class, const char *cpp_type) {
  const char *start = arena_format(arena, "onnxruntime::PrimitiveDataType<%s", cpp_type);
  return string_starts_with(found_class, start) && strspn(found_class + strlen(start), "<> ") > 0;
}

struct onnxruntime_element_type onnxruntime_read_element_type(struct program *program,
                                                              uint64_t address) {
  struct request *request = program->request;
  const char *found_class = class_name(rtti_require(program, address, BASE_CLASS));
  uint64_t size = memory_word(program, address + SIZE_AT);
  uint64_t number = memory_unsigned(program, address + NUMBER_AT, sizeof(int32_t));
  const struct known_type *known = number < COUNT_OF(TYPES) ? &TYPES[number] : NULL;
  if (!known || !known->name || !is_class_for(request->arena, found_class, known->cpp_type)) {
    error_set(&request->error, ERROR_INVALID, "element type %" PRIu64 " is not a %.200s", number,
              found_class);
    return (struct onnxruntime_element_type){.dtype = raw_dtype_unknown(request, "")};
  }
  if (known->is_opaque)
    return (struct onnxruntime_element_type){.dtype = raw_dtype_unknown(request, known->name)};

  const struct dtype *dtype = dtype_named(known->name);
  if (size != (uint64_t)dtype->size)
    error_set(&request->error, ERROR_INVALID, "%s elements of %" PRIu64 " bytes", known->name,
              size);
  return (struct onnxruntime_element_type){.dtype = dtype, .is_decoded = true};
}
