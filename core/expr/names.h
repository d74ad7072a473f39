/* What the names in an expression stand for. To give names another meaning, write a resolver and
 * add it to STANDARD_RESOLVERS. */
#pragma once

#include "expr/operand.h"

/* `$op`; then the debugger's variables, registers and `$` results; then enumerators that come with
 * their type, such as `Color::Red`, which LLDB does not count as variables; then Python's
 * variables. */
extern resolver *const STANDARD_RESOLVERS[];

/* Asks each of the scope's resolvers in turn, and fails if none knows the name. */
bool name_resolve(const struct scope *scope, const char *name, struct operand *operand);

/* The same for a name that may well mean nothing. False, with no error, if it is unknown or is only
 * that of a function, a class or a module. */
bool name_try_variable(const struct scope *scope, const char *name, struct operand *operand);
