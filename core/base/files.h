/* Whole files and folders. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Makes the folders above `path` too. The file is replaced in one step. */
bool files_write(struct arena *arena, const char *path, const char *content, struct error *error);

/* For a path that the target gave: merely opening a device can have effects. -1 on failure. */
int files_open_regular(const char *path);
/* A regular file of at most `limit` bytes, with a terminator added. `size` may be null. */
const char *files_read(struct arena *arena, const char *path, size_t limit, size_t *size,
                       struct error *error);

/* `rest` under the folder that an XDG variable names, or else under `fallback` in the home folder.
 * Null if there is neither. */
const char *files_user_path(struct arena *arena, const char *variable, const char *fallback,
                            const char *rest);

void files_remove_tree(const char *folder);
