/* The operators that a program has registered, with their schemas. An operator is known by its
 * `definition`, the address of its c10::Dispatcher::OperatorDef. Everything that is returned is in
 * the request's arena. Each function sets the request's error if the memory makes no sense. */
#pragma once

#include "adapters/torch/fields.h"
#include "base/array.h"

/* What a schema says of the type of a parameter or a result, as far as that matters here. */
enum schema_kind {
  SCHEMA_OTHER,
  SCHEMA_TENSOR,
  SCHEMA_LIST,
  SCHEMA_OPTIONAL,
  SCHEMA_SCALAR,
  SCHEMA_SYM_INT,
};

struct schema_parameter {
  const char *name;
  enum schema_kind kind;
  bool is_keyword_only;
  bool is_aliased, is_written; /* `Tensor(a)` is the first, and `Tensor(a!)` both */
  uint64_t default_value;      /* the address of an IValue, or 0 */
};

struct operator_schema {
  const char *name, *overload;
  const struct schema_parameter *parameters, *results;
  size_t parameter_count, result_count;
};

/* Returns the definitions, as an array of uint64_t. It is empty, with no error, until the program
 * has made its dispatcher. */
struct array dispatcher_list(struct program *program);

/* Returns those of them that are overloads of the operator `name` and have a schema. */
struct array dispatcher_list_overloads(struct program *program, const char *name);

/* Whether a definition with a schema is at `address`. Any address may be tried. */
bool dispatcher_has(struct program *program, uint64_t address);

/* Reads only the names. */
struct operator_schema dispatcher_read_names(struct program *program, uint64_t definition);
struct operator_schema dispatcher_read_schema(struct program *program, uint64_t definition);

/* Whether one of the operator's kernels takes a stack of IValues at `function`. */
bool dispatcher_has_kernel(struct program *program, uint64_t definition, uint64_t function);

/* Whether it has no kernel of its own for the CPU, but one that serves for every device. */
bool dispatcher_is_composite(struct program *program, uint64_t definition);
