/* A file that appears complete or not at all. It has no name until the end, so even a process that
 * is killed leaves nothing. Where the file system cannot do that, as NFS cannot, it has a temporary
 * name. Each function that fails returns false and sets the error that the file was opened with. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

struct output_file {
  FILE *stream; /* null once it is closed */
  struct arena *arena;
  const char *path;
  char *temporary;
  bool is_nameless; /* `temporary` is not its name yet */
  uint64_t size;
  struct error *error;
};

/* Starts a file that will become `path`. Fails if something exists there, unless `replace` is true
 * and it is a regular, writable file. On success output_file_close must follow, and `arena`, `path`
 * and `error` must last until then. */
bool output_file_open(struct output_file *file, struct arena *arena, const char *path, bool replace,
                      struct error *error);

/* Appends `size` bytes. */
bool output_file_write(struct output_file *file, const void *bytes, size_t size);

/* For a file whose parts are written in any order. The first gives it its whole size, or fails as
 * disk_why_no_room says. Any thread may then call the second, with an error of its own. */
bool output_file_set_size(struct output_file *file, int64_t size);
bool output_file_write_at(const struct output_file *file, uint64_t offset, const void *bytes,
                          size_t size, struct error *error);

/* Puts the file in place, and returns true, if the error is not set for any reason. Otherwise it
 * discards what was written, and leaves any older file as it was. */
bool output_file_close(struct output_file *file);

/* Discards what was written, unless the file is closed already. `file` is a struct output_file, so
 * that this suits request_on_end, for when running out of memory skips output_file_close. */
void output_file_abandon(void *file);
