/* An object as text, as repr() would give it, but from memory and within a limit. */
#pragma once

#include "base/text.h"
#include "python/python.h"

struct python_repr {
  struct python *python;
  size_t room; /* after about so many bytes, `...` stands for the rest */
  /* May write an object in its own way, and returns whether it did. It may be null. */
  bool (*add_special)(void *context, uint64_t object, struct text *text);
  void *context;
};

/* Returns printable text on one line, in the request's arena. A class's own __repr__ is not run, so
 * its instances are `<Name object>`. What is damaged says so between angle brackets. */
const char *python_repr(const struct python_repr *options, uint64_t object);

/* Returns what str() gives for an exception whose class does not define its own. */
const char *python_exception_message(struct python *python, uint64_t exception);
