/* What a command's EXPR stands for, with --dtype, --shape and --strides taken into account. Those
 * make a tensor of a pointer, an array or an address, and brackets at the end then index that. */
#pragma once

#include "expr/evaluate.h"

/* The text of each option, or null if it was not given. */
struct raw_options {
  const char *dtype, *shape, *strides;
};

static inline bool raw_options_are_given(const struct raw_options *options) {
  return options->dtype || options->shape || options->strides;
}

/* Evaluates `node`, and applies the options unless it is a tensor already or holds some.
 * `used_options` receives whether they were applied. Fails if the program cannot be read now. */
bool subject_evaluate(const struct scope *scope, const struct node *node,
                      const struct raw_options *options, struct operand *operand,
                      bool *used_options);
