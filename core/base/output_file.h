/* A file that appears complete or not at all: it is written under a temporary name, and renamed at
 * the end. Each function that fails returns false and sets the error that the file was opened with.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

struct output_file {
  FILE *stream;
  const char *path;
  char *temporary;
  struct error *error;
};

/* Starts a file that will become `path`. Fails if something exists there, unless `replace` is true
 * and it is a regular, writable file. On success output_file_close must follow, and `arena`, `path`
 * and `error` must last until then. */
bool output_file_open(struct output_file *file, struct arena *arena, const char *path, bool replace,
                      struct error *error);

/* Fails if the disk has less than `size` bytes free, so that a hopeless write does not fill it
 * first. No space is actually set aside. */
bool output_file_require_room(struct output_file *file, int64_t size);

/* Appends `size` bytes. */
bool output_file_write(struct output_file *file, const void *bytes, size_t size);

/* Puts the file in place, and returns true, if the error is not set for any reason. Otherwise it
 * discards what was written, and leaves any older file as it was. */
bool output_file_close(struct output_file *file);
