/* Reads PyTorch's objects by the names in schema.h. If there is no layout, or it lacks the name,
 * everything here sets the request's error to ERROR_UNKNOWN_LAYOUT. */
#pragma once

#include "adapters/torch/schema.h"
#include "layout/build.h"
#include "target/memory.h"
#include "target/rtti.h"
#include "tensor/item.h"

#include <inttypes.h>

/* Sets the request's error to say that the memory is not what it should be. Evaluates to false. */
#define torch_invalid(target, ...) error_set(&(target)->error, ERROR_INVALID, __VA_ARGS__)

/* The functions of layout/build.h, for PyTorch. Their contracts are there. */
#define torch_has(target, field) build_has(target, &torch_framework, field)
#define torch_field(target, field) build_field(target, &torch_framework, field)
#define torch_read(target, object, field) build_read(target, &torch_framework, object, field)
#define torch_address(target, object, field) build_address(target, &torch_framework, object, field)
#define torch_enum(target, type) build_type(target, &torch_framework, type)
#define torch_size_of(target, type) (torch_enum(target, type)->size)
#define torch_enum_name(target, type, value) build_enumerator(target, &torch_framework, type, value)

/* torch_read and torch_address for one of the debugger's values. If the value's own type has the
 * field, its offset is taken from there, and no layout is needed. */
uint64_t torch_value_read(struct target *target, struct value value, enum torch_field field);
uint64_t torch_value_address(struct target *target, struct value value, enum torch_field field);

/* Returns where the elements of the std::vector at `vector` are; `read_element` is left null. If
 * the vector is damaged or unreadable, sets the request's error and gives a count of 0. */
struct sequence torch_vector(struct target *target, uint64_t vector, uint64_t element_size);

/* A reference count beyond this is a pointer or an allocator's key, left by freeing. */
enum { REFERENCE_LIMIT = 1 << 27 };

/* Returns the reference count of the intrusive_ptr_target at `object`. If no live object could have
 * that count, sets the request's error to say that the `what` ("tensor", say) has been freed. */
uint32_t torch_require_live(struct target *target, uint64_t object, const char *what);

/* Whether the TensorImpl at `impl` is the one that every undefined tensor points to. This needs no
 * layout. Sets the request's error if there is no C++ object there. */
bool torch_is_undefined(struct target *target, uint64_t impl);

/* Whether the bits of a SymInt are a pointer to an expression rather than a plain number. Such a
 * pointer is tagged by having binary 10 as its top two bits. */
static inline bool torch_is_symbolic(uint64_t sym_int) {
  return sym_int >> 62 == 2;
}
