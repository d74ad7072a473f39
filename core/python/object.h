/* Recognises CPython's objects and names their types, without its headers or debug information. */
#pragma once

#include "program/program.h"

struct python_object {
  uint64_t type; /* the address of its type object */
  uint64_t body; /* the address at which its own members start */
  uint64_t head; /* sizeof(PyObject) in this interpreter */
};

/* Fills in `object` if there is a Python object at `address`. Any address may be tried: one that
 * holds none gives false without setting an error. The request's error is set only if the answer
 * cannot be known, as when a core lacks the memory. */
bool python_object_at(struct program *program, uint64_t address, struct python_object *object);

/* Whether the object's type, or one of its bases, has exactly this `tp_name`, such as
 * "numpy.ndarray". A failed read sets the request's error and gives false. */
bool python_is_a(struct program *program, const struct python_object *object, const char *name);

/* Returns the name, without its module, of the type object at `type`. `head` is that of any
 * python_object. The name is in the request's arena. A failed read sets the request's error. */
const char *python_type_name(struct program *program, uint64_t type, uint64_t head);

/* Returns `type(object).__name__`, in the request's arena. The low three bits of `object` are
 * ignored, because PyTorch keeps flags in them. If there is no Python object there, sets the
 * request's error and returns "". */
const char *python_class_name(struct program *program, uint64_t object);

/* Whether the object at `address` is of exactly the class at `type`, which may be 0 for none. It
 * uses no program, so any thread may ask. A read that fails sets the request's error. */
bool python_object_has_type(struct space *memory, struct request *request, uint64_t address,
                            uint64_t type);
