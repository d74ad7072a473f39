/* A tensor's accessors and views, such as `t.size(0)` and `t.T`. They are worked out from its
 * descriptor, so they serve for every framework and run nothing. */
#pragma once

#include "expr/operand.h"

/* One use of a name after a dot. */
struct selection {
  const char *name;
  bool is_call;  /* parentheses follow it */
  bool is_arrow; /* it follows `->`, and so is meant as C++ would take it */
  struct operand *arguments;
  int argument_count;
  struct type *type; /* between angle brackets, as in `data_ptr<float>()`; or null */
};

/* Whether tensors have an accessor or a view of that name. */
bool accessor_exists(const char *name);

/* For going through their names. Returns null past the last. */
const char *accessor_name_at(size_t index);

/* Replaces `operand`, which is or leads to a tensor, with what the selection gives. A name that is
 * not known is refused with advice, and `description` is then what the message calls the operand.
 */
bool accessor_apply(const struct scope *scope, const struct selection *selection,
                    const char *description, struct operand *operand);
