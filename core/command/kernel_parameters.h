/* The parameters of a GPU kernel, and the tensors that the pointers among them lead to. */
#pragma once

#include "gpu/kernel.h"
#include "result/result.h"
#include "search/census.h"

struct parameter_matching {
  struct program *program;
  const struct census *census; /* null if the program's tensors are not known */
  size_t tensor_limit;         /* for each pointer */
};

/* Adds a record to `list` for each parameter of a kernel that has its `parameters`. Returns how
 * many pointers were matched with a tensor. */
size_t kernel_parameters_describe(struct result *list, const struct kernel *kernel,
                                  const struct parameter_matching *matching);
