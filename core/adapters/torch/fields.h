/* Reads PyTorch's objects by the names in schema.h. If there is no layout, or it lacks the name,
 * everything here sets the request's error to ERROR_UNKNOWN_LAYOUT. */
#pragma once

#include "adapters/torch/schema.h"
#include "layout/build.h"
#include "program/memory.h"
#include "program/rtti.h"
#include "tensor/item.h"

#include <inttypes.h>

/* Sets the request's error to say that the memory is not what it should be. Evaluates to false. */
#define torch_invalid(program, ...)                                                                \
  error_set(&(program)->request->error, ERROR_INVALID, __VA_ARGS__)

/* The functions of layout/build.h, for PyTorch. Their contracts are there. */
#define torch_has(program, field) build_has(program, &torch_framework, (int)(field))
#define torch_field(program, field) build_field(program, &torch_framework, (int)(field))
#define torch_read(program, object, field)                                                         \
  build_read(program, &torch_framework, object, (int)(field))
#define torch_address(program, object, field)                                                      \
  build_address(program, &torch_framework, object, (int)(field))
#define torch_type(program, type) build_type(program, &torch_framework, (int)(type))
#define torch_size_of(program, type) (torch_type(program, type)->size)
#define torch_enum_name(program, type, value)                                                      \
  build_enumerator(program, &torch_framework, (int)(type), value)

/* torch_read and torch_address for a value, in its own space. If the value's type has the field,
 * its offset is taken from there, and no layout is needed. The member is untyped. */
uint64_t torch_value_read(struct program *program, struct value value, enum torch_field field);
struct value torch_value_member(struct program *program, struct value value,
                                enum torch_field field);

/* Returns where the elements of the std::vector at `vector` are; `read_element` is left null. If
 * the vector is damaged or unreadable, sets the request's error and gives a count of 0. */
struct sequence torch_vector(struct program *program, uint64_t vector, uint64_t element_size);

/* The same for a vector in any space. Its elements are in the program's memory. */
struct sequence torch_vector_value(struct program *program, struct value vector,
                                   uint64_t element_size);

/* A reference count beyond this is a pointer or an allocator's key, left by freeing. */
enum { REFERENCE_LIMIT = 1 << 27 };

/* For what F_REFCOUNT holds. From 2.10 on, its upper half is the weak count, under a flag. */
static inline bool torch_counts_are_live(uint64_t counts) {
  uint32_t strong = (uint32_t)counts;
  uint32_t weak = (uint32_t)(counts >> 32) & INT32_MAX;
  return strong > 0 && strong < REFERENCE_LIMIT && weak < REFERENCE_LIMIT;
}

/* Returns the reference count of the intrusive_ptr_target at `object`. If no live object could have
 * that count, sets the request's error to say that the `what` ("tensor", say) has been freed. */
uint32_t torch_require_live(struct program *program, uint64_t object, const char *what);

/* Whether the TensorImpl at `impl` is the one that every undefined tensor points to. This needs no
 * layout. Sets the request's error if there is no C++ object there. */
bool torch_is_undefined(struct program *program, uint64_t impl);

/* Whether the bits of a SymInt are a pointer to an expression rather than a plain number. Such a
 * pointer is tagged by having binary 10 as its top two bits. */
static inline bool torch_is_symbolic(uint64_t sym_int) {
  return sym_int >> 62 == 2;
}

/* The low bits of a pointer to a Python object, in which PyTorch keeps flags. */
static const uint64_t TORCH_TAG_BITS = 7;
