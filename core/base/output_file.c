#include "base/output_file.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

static bool fail_to_write(const struct output_file *file) {
  return error_set(file->error, ERROR_REFUSED, "cannot write %s: %s", file->path, strerror(errno));
}

bool output_file_open(struct output_file *file, struct arena *arena, const char *path, bool replace,
                      struct error *error) {
  *file = (struct output_file){.path = path, .error = error};
  struct stat existing;
  bool exists = stat(path, &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode))
    return error_set(error, ERROR_REFUSED, "%s exists and is not a regular file", path);
  if (!replace && lstat(path, &existing) == 0)
    return error_set(error, ERROR_REFUSED, "%s exists: add --force to replace it", path);
  if (exists && access(path, W_OK) != 0)
    return fail_to_write(file);
  /* A link stays a link, and a file keeps its permissions. */
  const char *real = realpath(path, arena_alloc(arena, PATH_MAX, 1));
  file->path = real ? real : path;
  file->temporary =
      arena_format(arena, "%s.%d-%lx.partial", file->path, getpid(), (long)time(NULL));
  file->stream = fopen(file->temporary, "wxe");
  if (!file->stream)
    return fail_to_write(file);
  if (exists)
    fchmod(fileno(file->stream), existing.st_mode & ACCESSPERMS);
  return true;
}

bool output_file_require_room(struct output_file *file, int64_t size) {
  struct statvfs disk;
  bool is_known =
      fstatvfs(fileno(file->stream), &disk) == 0 && disk.f_blocks > 0 && disk.f_frsize > 0;
  if (is_known && (uint64_t)size / disk.f_frsize > disk.f_bfree)
    return error_set(file->error, ERROR_REFUSED,
                     "cannot write %s: the disk has no space for %" PRId64 " bytes", file->path,
                     size);
  return true;
}

bool output_file_write(struct output_file *file, const void *bytes, size_t size) {
  if (fwrite(bytes, 1, size, file->stream) != size)
    return fail_to_write(file);
  return true;
}

bool output_file_close(struct output_file *file) {
  if (fclose(file->stream) != 0)
    fail_to_write(file);
  if (file->error->kind == ERROR_NONE && rename(file->temporary, file->path) == 0)
    return true;
  fail_to_write(file);
  unlink(file->temporary);
  return false;
}
