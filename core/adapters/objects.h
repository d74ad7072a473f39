/* Which of Python's objects are tensors, of whichever family. Nothing here sets an error for memory
 * that is missing or makes no sense. */
#pragma once

#include "adapters/family.h"

/* A whole tensor. `object` is 0 if there is none. */
struct tensor_identity {
  uint64_t object;
  uint8_t family; /* its place in FAMILIES */
};

/* Whether instances of this type may be tensors. */
bool objects_may_be_tensors(const struct python_type *type);

/* Returns the tensor that the Python object is. */
struct tensor_identity objects_find_tensor(struct python *python, uint64_t python_object);

/* Returns its descriptor, in the request's arena, or null if the object is no tensor. One that
 * cannot be read has a reason. */
struct tensor *objects_read_tensor(struct python *python, uint64_t python_object);

/* Returns which tensor a descriptor is the whole of. A slice, or raw memory, is none. */
struct tensor_identity objects_identify(struct program *program, const struct tensor *tensor);

/* Returns the Python object of a tensor, or 0 if it has none. */
uint64_t objects_python_object_of(struct python *python, struct tensor_identity tensor);
