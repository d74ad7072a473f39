/* C's operations on pointers, arrays and containers. They are done here because a debugger would
 * call the program's own operator[], or map memory into it.
 *
 * Each replaces `operand` with the result, or fails with an error that says what is wrong. */
#pragma once

#include "expr/operand.h"

/* `*operand`. It also looks through a smart pointer or an optional. */
bool pointer_dereference(const struct scope *scope, struct operand *operand);

/* `&operand`, of an object in the program's memory or of one element of a tensor. */
bool pointer_take_address(const struct scope *scope, struct operand *operand);

/* `operand[position]`, of a pointer, a container or a list. A negative position counts from the end
 * of one whose length is known. */
bool pointer_subscript(const struct scope *scope, struct operand *operand, struct scalar position);

/* Sets the error for an operand that takes no subscript here, such as a map. Returns false. */
bool pointer_refuse_subscript(const struct scope *scope, const struct operand *operand);

/* `operand + count`, of a pointer, or of a container taken as a pointer to its start. */
bool pointer_advance(const struct scope *scope, struct operand *operand, int64_t count);

/* `operand - other`, of two such, in elements. */
bool pointer_subtract(const struct scope *scope, struct operand *operand, struct operand *other);

/* GDB's `operand@count`: an array that starts with that object. */
bool pointer_repeat(const struct scope *scope, struct operand *operand, int64_t count);

/* Makes it a pointer to that type, at that address of the program. This cannot fail. */
void pointer_become(const struct scope *scope, struct operand *operand, struct type *pointee,
                    uint64_t address);

/* The address that a pointer holds, at which a container's elements start, or that an integer is.
 */
bool operand_to_address(const struct scope *scope, struct operand *operand, uint64_t *address);
