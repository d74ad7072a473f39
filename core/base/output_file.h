/* A file that appears complete or not at all. */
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

/* Refuses an existing file unless `replace`. On success, output_file_close must follow. */
bool output_file_open(struct output_file *file, struct arena *arena, const char *path, bool replace,
                      struct error *error);

/* Fails at once if the disk has less room than this, rather than fill it first. */
bool output_file_reserve(struct output_file *file, int64_t size);
bool output_file_write(struct output_file *file, const void *bytes, size_t size);

/* Puts the file in place if there has been no error of any kind, and else discards it. */
bool output_file_close(struct output_file *file);
