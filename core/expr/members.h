/* What follows a dot: a struct's member, one of the few methods of the standard containers that can
 * be worked out from memory, or a tensor's accessor. */
#pragma once

#include "expr/accessors.h"

/* Replaces `operand` with what the selection gives, or fails and says what it has instead. A
 * pointer is looked through, as debuggers allow. */
bool member_select(const struct scope *scope, const struct selection *selection,
                   struct operand *operand);
