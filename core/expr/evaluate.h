/* From a tree to an operand. Evaluating reads memory, and changes and runs nothing. The debugger is
 * asked only what a name or a type is, so an expression means the same in every host.
 *
 * Each function returns false, with an error, if the expression cannot be evaluated. */
#pragma once

#include "expr/operand.h"
#include "grammar/parser.h"

/* The grammar as this scope's names decide it. The scope must outlive it. */
struct grammar evaluate_grammar(const struct scope *scope);

bool evaluate(const struct scope *scope, const struct node *node, struct operand *operand);

/* The same where a tensor or another object is expected. There, a word such as `nan` is the
 * program's variable of that name, if it has one. */
bool evaluate_object(const struct scope *scope, const struct node *node, struct operand *operand);

/* Applies a NODE_SUBSCRIPT, NODE_MEMBER or NODE_METHOD to `operand`, in place of its own subject.
 */
bool evaluate_step(const struct scope *scope, const struct node *step, struct operand *operand);

/* Whether `name`, as an expression, is a variable of Python's. It is not if the debugger has one of
 * that name, or if it is a word of the grammar. This sets no error. */
bool evaluate_leaves_to_python(const struct scope *scope, const char *name);
