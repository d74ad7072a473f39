/* The attributes that an object stores. No property or __getattr__ is ever run. */
#pragma once

#include "python/python.h"

/* `name` lasts for the request, and is not yet printable. Returns whether to go on. */
typedef bool python_attribute_visitor(void *context, const char *name, uint64_t value);

/* Visits the object's slots, and then what its __dict__ has under strings. Returns false if the
 * visitor stopped it. */
bool python_each_attribute(struct python *python, uint64_t object, python_attribute_visitor *visit,
                           void *context);

/* Returns the one of those that has this name, or 0. */
uint64_t python_stored(struct python *python, uint64_t object, const char *name);

/* Returns the object's __dict__, or 0. From 3.11, most objects keep their attributes without one.
 */
uint64_t python_instance_dict(struct python *python, uint64_t object);

/* Returns the tuple of a named tuple's field names, or 0 for any other object. */
uint64_t python_field_names(struct python *python, uint64_t object);

/* Returns the dict or list that a UserDict or a UserList stands for, or 0 for any other object. */
uint64_t python_contents_of(struct python *python, uint64_t object);

/* The same, but for any other object it returns that object. */
uint64_t python_container_in(struct python *python, uint64_t object);

/* Returns the class whose attribute `name` the instances of `type` get, such as the one that
 * defines a method; or null if none has it. */
const struct python_type *python_class_defining(struct python *python,
                                                const struct python_type *type, const char *name);

/* Returns a function's __qualname__, which is not yet printable; null for any other object. */
const char *python_function_name(struct python *python, uint64_t function);

enum python_lookup {
  LOOKUP_FOUND,
  LOOKUP_ABSENT,   /* only a __getattr__ could still give one */
  LOOKUP_COMPUTED, /* it is a property or a method */
};

/* Does what `object.name` would, as far as that takes no code: slots, a named tuple's fields, the
 * __dict__, and then plain values of the class. Sets `value` on LOOKUP_FOUND. */
enum python_lookup python_look_up(struct python *python, uint64_t object, const char *name,
                                  uint64_t *value);
