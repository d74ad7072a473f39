/* A value on its way from an expression to an item, and the steps that can be taken from it. */
#pragma once

#include "tensor/item.h"

struct operand {
  enum { OPERAND_VALUE, OPERAND_INTEGER, OPERAND_ITEM } kind;
  struct value value;
  int64_t integer;
  struct item item;
  const char *text; /* as the user wrote it, for messages */
};

/* Whether brackets after it are PyTorch's rather than C++'s. */
bool operand_is_tensor(struct target *target, struct operand *operand);

/* These replace the operand, or fail with an error that says what it is instead. */
bool operand_to_item(struct target *target, struct operand *operand);
bool operand_to_integer(struct target *target, struct operand *operand);
bool operand_dereference(struct target *target, struct operand *operand);
bool operand_select(struct target *target, struct operand *operand, const char *member);
bool operand_subscript(struct target *target, struct operand *operand, int64_t position);
