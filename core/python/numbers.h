/* Python's numbers. */
#pragma once

#include "base/text.h"
#include "python/python.h"

/* Each returns false for an object of another kind. A bool is an integer too. */

/* Also false if it does not fit. */
bool python_integer(struct python *python, uint64_t object, int64_t *integer);
bool python_real(struct python *python, uint64_t object, double *real);
bool python_complex(struct python *python, uint64_t object, double *real, double *imaginary);

/* Adds an integer of any size in decimal, or only how large it is if it has over 500 digits. */
bool python_add_integer(struct python *python, uint64_t object, struct text *text);

/* Whether the object is True. */
bool python_is_true(struct python *python, uint64_t object);
