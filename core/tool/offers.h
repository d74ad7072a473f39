/* What could come next on the executable's command line, whichever shell asks. */
#pragma once

#include "base/array.h"

struct offer {
  const char *word;    /* the whole of it, including what has been typed */
  const char *meaning; /* null if there is none to give */
};

/* Returns each `struct offer` for the last of `count` words, which follow the program's name. There
 * is at least one word. No offer means that the shell should complete a file's name. To offer a
 * program's names, it reads the first core, or pauses the first process for a moment. */
struct array offers_for(struct arena *arena, char *const *words, size_t count);
