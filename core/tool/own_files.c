#include "tool/own_files.h"

#include "memory/proc.h"

#include <limits.h>
#include <stdlib.h>

const char *own_files_find(struct arena *arena, const char *name, struct error *error) {
  const char *folder = process_own_folder(arena);
  const char *if_installed = arena_format(arena, "%s/%s", folder, name);
  const char *if_in_checkout = arena_format(arena, "%s/../%s", folder, name);
  char path[PATH_MAX];
  if (realpath(if_installed, path) || realpath(if_in_checkout, path))
    return arena_format(arena, "%s", path);
  error_set(error, ERROR_REFUSED, "there is no %s in or beside %s: install tensorloupe again", name,
            folder);
  return NULL;
}
