/* The dots and brackets after a dict, an object or a module of C++'s. Each function replaces
 * `operand`, which stands for `keyed`, with what the step leads to. It returns false, with an error
 * that lists the keys, if there is no such thing. */
#pragma once

#include "expr/accessors.h"

/* A name that is registered, or one of the few methods that can be worked out from memory. */
bool keyed_select(const struct scope *scope, const struct keyed *keyed,
                  const struct selection *selection, struct operand *operand);

/* Returns the text of an index that is written as a string, or else null. That includes `'w'`,
 * which is a number to C. */
const char *keyed_string_in(const struct scope *scope, const struct operand *index);

/* A string or an integer. A module also takes a path, as in `['fc1.weight']`. */
bool keyed_subscript(const struct scope *scope, const struct keyed *keyed, struct operand *index,
                     struct operand *operand);
