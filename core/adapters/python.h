/* The little of CPython that is needed, with no help from its headers. */
#pragma once

#include "target/target.h"

struct python_object {
  uint64_t type;
  uint64_t body; /* where its own members start */
  uint64_t head; /* sizeof(PyObject) in this interpreter */
};

/* False, with no error, if there is no Python object there. */
bool python_object_at(struct target *target, uint64_t address, struct python_object *object);

/* Whether its type, or one of that type's bases, has this whole name. */
bool python_is_a(struct target *target, const struct python_object *object, const char *name);

/* Of a type object, without its module. */
const char *python_type_name(struct target *target, uint64_t type, uint64_t head);

/* `type(object).__name__`. The low bits of `object` are ignored, as PyTorch tags them. */
const char *python_class_name(struct target *target, uint64_t object);
