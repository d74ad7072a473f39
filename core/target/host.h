/* Calling the host. Nothing outside this folder does. */
#pragma once

#include "target/target.h"

/* Prepares `call`, and says whether the callback can be called. */
bool host_prepare(struct target *target, struct tl_call *call, bool has_callback);
/* Whether the call succeeded. Only an interrupt becomes the target's error. */
bool host_answered(struct target *target, struct tl_call *call);

#define HOST_CALL(target, call, callback, ...)                                                     \
  (host_prepare(target, call, (target)->host.callback) &&                                          \
   ((target)->host.callback(call, __VA_ARGS__), host_answered(target, call)))
