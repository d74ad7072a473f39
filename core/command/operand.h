/* A value on its way from an expression to an item, and the steps that can be taken from it. */
#pragma once

#include "target/containers.h"
#include "tensor/encode.h"
#include "tensor/item.h"

struct operand {
  enum { OPERAND_VALUE, OPERAND_INTEGER, OPERAND_ITEM } kind;
  struct value value;
  int64_t integer;
  struct item item;
  const char *text; /* as the user wrote it, for messages */
};

/* These three set no error when the answer is no. */
bool operand_span(struct target *target, const struct operand *operand, struct span *span);
bool operand_as_number(struct target *target, struct operand *operand, struct typed_number *number);
bool operand_holds_tensors(struct target *target, const struct operand *operand);

/* Whether brackets after it are PyTorch's rather than C++'s. */
bool operand_is_tensor(struct target *target, struct operand *operand);

/* These replace the operand, or fail with an error that says what it is instead. */
bool operand_to_item(struct target *target, struct operand *operand);
bool operand_to_integer(struct target *target, struct operand *operand);
bool operand_dereference(struct target *target, struct operand *operand);
bool operand_select(struct target *target, struct operand *operand, const char *member);
bool operand_subscript(struct target *target, struct operand *operand, int64_t position);
