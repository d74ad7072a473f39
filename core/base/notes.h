/* Reasons to doubt an answer whose values could be read, but may not be the right ones. */
#pragma once

#include "base/arena.h"

enum { NOTE_LIMIT = 8 };

/* It starts as zeros. Each note is a sentence without its capital and full stop. */
struct notes {
  const char *items[NOTE_LIMIT];
  int count;
};

/* Adds a copy of `note`, in `arena`, unless it is null or is there already. Past the limit, the
 * last note says that there are more. */
void notes_add(struct notes *notes, struct arena *arena, const char *note);
void notes_add_all(struct notes *notes, struct arena *arena, const struct notes *more);
