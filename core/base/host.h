/* Calling the host: the debugger, or whatever else filled in `struct tl_host`. Only base/, memory/
 * and program/ do so, and never from a worker thread. */
#pragma once

#include "base/error.h"
#include "tensorloupe.h"

/* Calls `host->callback` with `call` and the remaining arguments, and is true if it succeeded. If
 * not, `call->message` says why. A callback that the host lacks fails. Failing sets no error, since
 * only the caller knows what it means, except that an interrupt is recorded in `error`. */
#define HOST_CALL(host, error, call, callback, ...)                                                \
  (host_prepare_call(host, error, call, (host)->callback) &&                                       \
   ((host)->callback(call, __VA_ARGS__), host_finish_call(error, call)))

/* The two halves of HOST_CALL. The first returns whether the callback may be called. */
bool host_prepare_call(const struct tl_host *host, const struct error *error, struct tl_call *call,
                       bool has_callback);
bool host_finish_call(struct error *error, struct tl_call *call);

/* Copies a caller's table, which is shorter if it was built for an older release. The callbacks
 * that it lacks are null in the copy. */
struct tl_host host_copy(const struct tl_host *given);
