/* A file that appears complete or not at all. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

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
bool output_file_write(struct output_file *file, const void *bytes, size_t size);

/* Puts the file in place if there has been no error of any kind, and else discards it. */
bool output_file_close(struct output_file *file);
