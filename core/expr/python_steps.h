/* Attributes and subscripts of Python's objects. Only what is stored is read: no property,
 * __getattr__ or __getitem__ is run. */
#pragma once

#include "expr/accessors.h"

/* Makes the operand that object of the program's Python, which must be readable. */
void operand_become_python(const struct scope *scope, struct operand *operand, uint64_t object);

/* Returns the Python object that the operand is, or else that of the tensor that it is; or 0. */
uint64_t operand_python_object(const struct scope *scope, const struct operand *operand);

enum python_outcome {
  NOT_PYTHONS, /* the step is for a tensor or a value of C++, and nothing has been done */
  PYTHON_TAKEN,
  PYTHON_REFUSED, /* with the request's error set */
};

enum python_outcome python_select(const struct scope *scope, const struct selection *selection,
                                  struct operand *operand);
enum python_outcome python_subscript(const struct scope *scope, struct operand *operand,
                                     struct operand *index);

/* A shell takes the quotes out of `batch['input_ids']`. So if `word` is a key of the dict that the
 * operand is, and means nothing else that could be one, this selects that key and returns true. */
bool python_subscript_by_word(const struct scope *scope, struct operand *operand, const char *word,
                              const struct operand *meaning);
