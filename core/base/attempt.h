/* The way to try something that is allowed to fail, such as following a word that may not be a
 * pointer:
 *
 *     struct attempt attempt = attempt_begin(request);
 *     uint64_t word = memory_word(program, address);
 *     if (!attempt_end(attempt, ERRORS_OF_A_WILD_POINTER))
 *       return NULL;
 *
 * Only an error that arose during the attempt is ever forgiven. One that stood before it stays. */
#pragma once

#include "base/request.h"

struct attempt {
  struct request *request;
  bool began_with_error;
};

static inline struct attempt attempt_begin(struct request *request) {
  return (struct attempt){.request = request, .began_with_error = !request_ok(request)};
}

/* Returns whether the attempt succeeded. If it failed with one of the `forgiven` kinds, the request
 * goes on with no error. Any other failure stands. */
static inline bool attempt_end(struct attempt attempt, error_kinds forgiven) {
  if (request_ok(attempt.request))
    return true;
  if (!attempt.began_with_error && error_is(&attempt.request->error, forgiven))
    attempt.request->error.kind = ERROR_NONE;
  return false;
}

/* As attempt_end, and `failure` receives the error that was forgiven, or else ERROR_NONE. */
static inline bool attempt_end_keeping(struct attempt attempt, error_kinds forgiven,
                                       struct error *failure) {
  failure->kind = ERROR_NONE;
  if (!attempt.began_with_error && error_is(&attempt.request->error, forgiven))
    *failure = attempt.request->error;
  return attempt_end(attempt, forgiven);
}

/* Makes a failure that was forgiven the request's error after all. Returns false. */
static inline bool attempt_restore(struct request *request, const struct error *failure) {
  if (failure->kind != ERROR_NONE)
    error_set(&request->error, failure->kind, "%s", failure->message);
  return false;
}
