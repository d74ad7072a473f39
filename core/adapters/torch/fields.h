/* Reading PyTorch's objects by the names in schema.h. A name that the layout lacks is an error. */
#pragma once

#include "adapters/torch/schema.h"
#include "layout/layout.h"
#include "target/memory.h"
#include "target/rtti.h"
#include "tensor/item.h"

#include <inttypes.h>

#define torch_invalid(target, ...) error_set(&(target)->error, ERROR_INVALID, __VA_ARGS__)

/* Whether this release has the field. No error if not. */
bool torch_has(struct target *target, enum torch_field field);
struct layout_field torch_field(struct target *target, enum torch_field field);
uint64_t torch_read(struct target *target, uint64_t object, enum torch_field field);
uint64_t torch_address(struct target *target, uint64_t object, enum torch_field field);

/* The same for a debugger's value, whose own type is preferred if it is complete. */
uint64_t torch_value_read(struct target *target, struct value value, enum torch_field field);
uint64_t torch_value_address(struct target *target, struct value value, enum torch_field field);

/* Never 0, so that it can divide. */
uint64_t torch_size_of(struct target *target, enum torch_type type);
const struct layout_type *torch_enum(struct target *target, enum torch_type type);

/* It is an error, and the name is empty, if the enum has no such value. */
const char *torch_enum_name(struct target *target, enum torch_type type, uint64_t value);

/* The elements of a std::vector. */
struct sequence torch_vector(struct target *target, uint64_t vector, uint64_t element_size);

/* The reference count of an intrusive_ptr_target. It is an error if the object cannot be live. */
uint32_t torch_require_live(struct target *target, uint64_t object, const char *what);

/* A SymInt that is not a plain number holds a tagged pointer. */
static inline bool torch_is_symbolic(uint64_t sym_int) {
  return sym_int >> 62 == 2;
}
