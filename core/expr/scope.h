/* Where an expression is evaluated: in which program, and what its names mean there. */
#pragma once

#include "adapters/registry.h"
#include "program/program.h"

struct scope;
struct operand;

/* One source of names, such as the debugger's variables. It fills in `operand` and returns true if
 * it knows `name`, with an error if it has no value to give. If not, it may say why in an error of
 * kind ERROR_REFUSED, and the next resolver is still tried. When none knows the name, those errors
 * are reported together. */
typedef bool resolver(const struct scope *scope, const char *name, struct operand *operand);

struct scope {
  struct program *program;
  struct registry *registry;  /* the types that can be read as tensors */
  resolver *const *resolvers; /* in the order that they are tried; ends with null */
};

static inline struct request *scope_request(const struct scope *scope) {
  return scope->program->request;
}
