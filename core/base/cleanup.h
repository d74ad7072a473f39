/* Declarations that release their resource when they go out of scope. */
#pragma once

#include <unistd.h>

/* Closes `*descriptor` unless it is negative. AUTO_CLOSE calls this. */
static inline void close_if_open(const int *descriptor) {
  if (*descriptor >= 0)
    close(*descriptor);
}

/* `AUTO_CLOSE int file = open(...);` closes the file when its block is left, except by longjmp. */
#define AUTO_CLOSE __attribute__((cleanup(close_if_open)))
