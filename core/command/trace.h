/* Breakpoints that print and go on. */
#pragma once

#include "command/command.h"

/* Its command line is parsed again at each hit, so it follows the settings of that moment. */
struct trace {
  struct trace *next;
  uint32_t id;
  int64_t hits;
  int actions; /* what the latest hit asks of the debugger */
  char line[];
};

void traces_destroy(struct trace *traces);

/* Never fails for a reason of the program's: that is printed instead. Returns the actions. */
int trace_hit(struct request *request, uint32_t id);
