#include "base/notes.h"

#include "base/text.h"

void notes_add(struct notes *notes, struct arena *arena, const char *note) {
  if (!note || notes->count == NOTE_LIMIT)
    return;
  for (int i = 0; i < notes->count; i++)
    if (string_equals(notes->items[i], note))
      return;
  if (notes->count == NOTE_LIMIT - 1)
    note = "there are more doubts than these: ask about one tensor at a time";
  const char *copy = arena_format(arena, "%s", note);
  notes->items[notes->count++] = copy;
}

void notes_add_all(struct notes *notes, struct arena *arena, const struct notes *more) {
  for (int i = 0; i < more->count; i++)
    notes_add(notes, arena, more->items[i]);
}
