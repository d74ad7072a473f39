/* One call of a Python function: where it is, and its variables. */
#pragma once

#include "python/python.h"

struct python_variable {
  const char *name; /* not yet printable */
  uint64_t value;
};

struct python_variables {
  const struct python_variable *items;
  size_t count;
};

/* It lasts for the request. */
struct python_frame {
  uint64_t address;
  const char *function, *file; /* both printable */
  int line;                    /* 0 if it is not known */
  /* An address on the thread's stack, inside the native call of the interpreter that runs it. It is
   * 0 if that is not known, or the frame has been left. */
  uint64_t native_address;
  uint64_t code, globals;
  bool is_module_level; /* its variables are `globals` */
  bool is_library;      /* its file is in the standard library or in an installed package */
  /* Those that are bound. What is only on the operand stack may be dead, and is not read. */
  struct python_variables variables;
};

/* Reads the interpreter's frame at `address`. Returns false for one that is not a call of the
 * program's: the interpreter's own, one that is still being set up, or none at all. */
bool python_read_frame(struct python *python, struct arena *arena, uint64_t address,
                       struct python_frame *frame);

/* Whether it is a frame that the interpreter keeps on the native stack, to mark where it was
 * entered. There are such from 3.12. */
bool python_is_entry_frame(struct python *python, uint64_t address);

/* Returns the frame that called the one at `address`, or 0. */
uint64_t python_caller_of(struct python *python, uint64_t address);

/* Returns what a dict has under strings, in the request's `results`. */
struct python_variables python_variables_in(struct python *python, uint64_t dict);

/* Returns the value of the variable `name`, or 0. */
uint64_t python_variables_find(struct python_variables variables, const char *name);

/* Whether a file is in the standard library or in an installed package. PyTorch counts as one
 * even where it runs from its own sources. */
bool python_is_library_file(struct python *python, const char *file);

/* Whether a compiler or Python itself wrote the frame's code, so that the user never has. */
bool python_frame_is_generated(const struct python_frame *frame);
