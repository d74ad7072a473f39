/* What kind of object is at an address. */
#pragma once

#include "python/python.h"

/* An instance of a subclass has the kind of its built-in base. */
enum python_kind {
  PYTHON_INVALID, /* there is no live object there */
  PYTHON_OTHER,
  PYTHON_NONE,
  PYTHON_BOOL,
  PYTHON_INT,
  PYTHON_FLOAT,
  PYTHON_COMPLEX,
  PYTHON_STRING,
  PYTHON_BYTES,
  PYTHON_TUPLE,
  PYTHON_LIST,
  PYTHON_DEQUE,
  PYTHON_SET,
  PYTHON_DICT,
  PYTHON_CELL,
  PYTHON_WEAK_REFERENCE,
  PYTHON_FUNCTION,
  PYTHON_GENERATOR, /* or a coroutine */
  PYTHON_CODE,
  PYTHON_FRAME,
  PYTHON_TRACEBACK,
  PYTHON_EXCEPTION,
  PYTHON_MODULE,
  PYTHON_CLASS,
};

/* A member at a fixed place in each instance: one of `__slots__`, or one of a built-in type. */
struct python_slot {
  const char *name;
  uint64_t offset;
};

/* It lasts for the request. */
struct python_type {
  uint64_t address;
  enum python_kind kind;
  const char *whole_name; /* a built-in type's has its module: `numpy.ndarray` */
  const char *name;       /* `ndarray` */
  uint64_t flags;
  uint64_t instance_size; /* without any items */
  bool is_ordered_dict;
  /* Itself and then its bases, in the order in which attributes are looked for. */
  const struct python_type **lineage;
  size_t lineage_count;
  const struct python_slot *slots; /* its own, without those of its bases */
  size_t slot_count;
};

/* Returns the type of the object at `object`, and never null. If there is none there, or it has
 * been freed, the type is of kind PYTHON_INVALID, with an empty name and no lineage. */
const struct python_type *python_type_of(struct python *python, uint64_t object);

/* The same for the type object at `address` itself. */
const struct python_type *python_type_at(struct python *python, uint64_t address);

static inline enum python_kind python_kind_of(struct python *python, uint64_t object) {
  return python_type_of(python, object)->kind;
}

/* Whether the type, or one of its bases, has this `whole_name`. */
bool python_type_is_a(const struct python_type *type, const char *whole_name);

/* Whether an object of this kind is None, a number, a string or bytes. */
static inline bool python_is_scalar(enum python_kind kind) {
  return kind >= PYTHON_NONE && kind <= PYTHON_BYTES;
}

/* Whether an object of this kind is a list, a tuple or a deque. */
static inline bool python_is_sequence(enum python_kind kind) {
  return kind == PYTHON_LIST || kind == PYTHON_TUPLE || kind == PYTHON_DEQUE;
}

/* Whether python_each_item has items for an object of this kind. */
static inline bool python_is_container(enum python_kind kind) {
  return kind >= PYTHON_TUPLE && kind <= PYTHON_DICT;
}

/* Returns where the object's own members start, after the head that all objects have. */
uint64_t python_body_of(const struct python *python, uint64_t object);
