/* Reading PyTorch's objects by the names in schema.h. A name that the layout lacks is an error. */
#pragma once

#include "adapters/torch/schema.h"
#include "layout/build.h"
#include "target/memory.h"
#include "target/rtti.h"
#include "tensor/item.h"

#include <inttypes.h>

#define torch_invalid(target, ...) error_set(&(target)->error, ERROR_INVALID, __VA_ARGS__)

#define torch_has(target, field) build_has(target, &torch_framework, field)
#define torch_field(target, field) build_field(target, &torch_framework, field)
#define torch_read(target, object, field) build_read(target, &torch_framework, object, field)
#define torch_address(target, object, field) build_address(target, &torch_framework, object, field)
#define torch_enum(target, type) build_type(target, &torch_framework, type)
#define torch_size_of(target, type) (torch_enum(target, type)->size)
#define torch_enum_name(target, type, value) build_enumerator(target, &torch_framework, type, value)

/* A field of a debugger's value, whose own type is preferred if it is complete. */
uint64_t torch_value_read(struct target *target, struct value value, enum torch_field field);
uint64_t torch_value_address(struct target *target, struct value value, enum torch_field field);

/* The elements of a std::vector. */
struct sequence torch_vector(struct target *target, uint64_t vector, uint64_t element_size);

/* A reference count beyond this is a pointer or an allocator's key, left by freeing. */
enum { REFERENCE_LIMIT = 1 << 27 };

/* The reference count of an intrusive_ptr_target. It is an error if the object cannot be live. */
uint32_t torch_require_live(struct target *target, uint64_t object, const char *what);

/* A SymInt that is not a plain number holds a tagged pointer. */
static inline bool torch_is_symbolic(uint64_t sym_int) {
  return sym_int >> 62 == 2;
}
