/* The functions through which C++ calls PyTorch's own operators, such as
 * `at::_ops::add_Tensor::call`. Stripped libraries export them. The list belongs to the program. */
#pragma once

#include "adapters/torch/fields.h"

struct entry_point {
  uint64_t address;
  const char *symbol;
  const char *stem;    /* `add_Tensor`: the operator's name, and any overload's */
  bool is_redispatch;  /* it passes on a call that has begun, and first takes a set of keys */
  uint64_t definition; /* see entry_point_definition */
};

struct entry_points {
  struct entry_point *items; /* in order of address */
  size_t count;
};

/* There are none if libtorch is not loaded. */
struct entry_points entry_points_of(struct program *program);

/* Returns the last that starts at or before `address`, or null. */
struct entry_point *entry_point_before(struct program *program, uint64_t address);

/* Returns the one that a demangled name starts with, or null. */
struct entry_point *entry_point_named(struct program *program, const char *function);

/* Returns its operator, as adapters/torch/dispatcher.h knows it; or 0 if that is not registered
 * yet. The dispatcher is looked through at most once in a request. */
uint64_t entry_point_definition(struct program *program, struct entry_point *entry_point);
