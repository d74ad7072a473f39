#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(struct error *error, enum error_kind kind, const char *format, ...) {
  if (error->kind == ERROR_NONE || kind == ERROR_INTERRUPTED) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->kind = kind;
    error->is_in_file = false;
  }
  return false;
}

bool error_clear(struct error *error) {
  bool had_error = error->kind != ERROR_NONE;
  if (error->kind != ERROR_INTERRUPTED)
    error->kind = ERROR_NONE;
  return had_error;
}

bool error_clear_if_wild(struct error *error) {
  return (error->kind == ERROR_UNMAPPED || error->kind == ERROR_INVALID ||
          (error->kind == ERROR_NOT_IN_CORE && error->is_in_file)) &&
         error_clear(error);
}
