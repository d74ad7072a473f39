/* Works out a description's arithmetic on one object. Every number is a signed one of 64 bits,
 * whatever its member's type, so that `-pitch` and `count - 1` mean what they say. */
#pragma once

#include "adapters/described/path.h"
#include "grammar/tree.h"

/* Each takes a tree that syntax_parse has given, and fails as the functions of path.h do.
 * Arithmetic that has no result, such as dividing by zero, makes the object invalid. */

int64_t calculate_number(struct reading *reading, const struct yaml_node *term,
                         const struct node *node);

/* A pointer is true unless it is null. */
bool calculate_truth(struct reading *reading, const struct yaml_node *term,
                     const struct node *node);
