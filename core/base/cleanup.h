/* Declarations that release their resource when they go out of scope. */
#pragma once

#include <unistd.h>

static inline void close_if_open(const int *descriptor) {
  if (*descriptor >= 0)
    close(*descriptor);
}

#define AUTO_CLOSE __attribute__((cleanup(close_if_open)))
