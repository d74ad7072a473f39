/* Evaluates the terms of a description on one object. Of a term's alternatives, the first that fits
 * the type counts. Each function fails as those of path.h do. */
#pragma once

#include "adapters/described/path.h"

/* Returns the member of the object that the path `term` leads to. */
struct value term_value(struct reading *reading, const struct yaml_node *term);

/* Returns the integer that any kind of term stands for. Unless `enumerator` is null, it receives
 * the number's name if the term has an enum type that names it, and null otherwise. */
int64_t term_number(struct reading *reading, const struct yaml_node *term, const char **enumerator);

/* Whether a condition holds. */
bool term_is_true(struct reading *reading, const struct yaml_node *term);

/* Whether it fits the type as one number, rather than as a container. It records no misfit. */
bool term_is_number(struct reading *reading, const struct yaml_node *term);
