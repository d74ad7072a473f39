/* The selected thread's frames: the debugger's for as long as they make sense, then our own. */
#pragma once

#include "target/regions.h"
#include "target/unwind.h"

enum { FRAME_LIMIT = 1024 };

extern const char *const REGISTER_NAMES[REGISTER_COUNT];

struct frame {
  struct registers registers;
  struct address_range slots; /* its part of the stack */
  const char *function;       /* or else its library and offset, or its address */
  bool is_guess;              /* it, or one below it, was found by looking for a return address */
  bool was_interrupted;       /* rather than making a call */
};

struct frames {
  struct frame *items; /* from the innermost */
  int count;
  uint64_t fault; /* the address of a fault whose handler is on the stack, or 0 */
};

struct frames frames_list(struct target *target, const struct regions *regions);
/* Gives each frame its `function`. */
void frames_name(struct target *target, struct frames *frames);
