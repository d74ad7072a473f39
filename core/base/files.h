/* Whole files and folders. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Writes `content` to `path`, making any missing folders above it. An existing file is replaced in
 * one step. Returns false, with `error` set, if it cannot, or if `error` was set already. */
bool files_write(struct arena *arena, const char *path, const char *content, struct error *error);

/* Opens a file for reading, but only if it is a regular one. Use it for a path that came from the
 * program, because merely opening a device can have effects. Returns a descriptor, which the caller
 * closes, or -1. */
int files_open_regular(const char *path);

/* Returns a file's content, in `arena` and with a terminator added, and stores its length in
 * `*size` unless that is null. Returns null, with `error` set, if it cannot be read, is not a
 * regular file, or has more than `limit` bytes. */
const char *files_read(struct arena *arena, const char *path, size_t limit, size_t *size,
                       struct error *error);

/* Returns the path of one of the user's files, in `arena`. It is `$variable/rest` if that XDG
 * variable holds an absolute path, or else `$HOME/fallback/rest`, or null if HOME is not set. */
const char *files_user_path(struct arena *arena, const char *variable, const char *fallback,
                            const char *rest);

/* Removes a folder and all that is in it, without following links. It stops silently at the first
 * thing that cannot be removed. */
void files_remove_tree(const char *folder);
