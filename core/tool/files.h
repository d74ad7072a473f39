/* Whole files and folders. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Makes the folders above `path` too. The file is replaced in one step. */
bool files_write(struct arena *arena, const char *path, const char *content, struct error *error);

/* Null if it cannot be read. */
const char *files_read(struct arena *arena, const char *path);

void files_remove_tree(const char *folder);
