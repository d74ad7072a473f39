#include "base/host.h"

#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

bool host_prepare_call(const struct tl_host *host, const struct error *error, struct tl_call *call,
                       bool has_callback) {
  call->context = host->context;
  call->status = TL_INTERRUPTED;
  snprintf(call->message, sizeof call->message, "%s", "this needs a debugger");
  return has_callback && error->kind != ERROR_INTERRUPTED;
}

bool host_finish_call(struct error *error, struct tl_call *call) {
  call->message[sizeof call->message - 1] = '\0';
  if (call->status == TL_INTERRUPTED)
    error_set(error, ERROR_INTERRUPTED, "interrupted");
  return call->status == TL_OK;
}

struct tl_host host_copy(const struct tl_host *given) {
  struct tl_host copy = {0};
  memcpy(&copy, given, MIN(given->size, sizeof copy));
  return copy;
}
