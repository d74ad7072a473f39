#include "base/output_file.h"

#include "base/disk_room.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool fail_to_write(const struct output_file *file) {
  return error_set(file->error, ERROR_REFUSED, "cannot write %s: %s", file->path, strerror(errno));
}

bool output_file_open(struct output_file *file, struct arena *arena, const char *path, bool replace,
                      struct error *error) {
  *file = (struct output_file){.arena = arena, .path = path, .error = error};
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
  const char *folder = dirname(arena_format(arena, "%s", file->path));
  int nameless = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  file->is_nameless = nameless >= 0;
  file->stream = file->is_nameless ? fdopen(nameless, "w") : fopen(file->temporary, "wxe");
  if (!file->stream)
    return fail_to_write(file);
  if (exists)
    fchmod(fileno(file->stream), existing.st_mode & ACCESSPERMS);
  return true;
}

static bool refuse_if(const struct output_file *file, const char *obstacle) {
  return !obstacle ||
         error_set(file->error, ERROR_REFUSED, "cannot write %s: %s", file->path, obstacle);
}

bool output_file_write(struct output_file *file, const void *bytes, size_t size) {
  file->size += size;
  if (!refuse_if(file, disk_why_over_limit(file->arena, file->size)))
    return false;
  if (fwrite(bytes, 1, size, file->stream) != size)
    return fail_to_write(file);
  return true;
}

bool output_file_set_size(struct output_file *file, int64_t size) {
  if (!refuse_if(file, disk_why_no_room(file->arena, fileno(file->stream), (uint64_t)size)))
    return false;
  file->size = (uint64_t)size;
  /* Having the blocks at once makes the writes quicker. Where that fails, they still work. */
  (void)fallocate(fileno(file->stream), 0, 0, size);
  return true;
}

bool output_file_write_at(const struct output_file *file, uint64_t offset, const void *bytes,
                          size_t size, struct error *error) {
  for (size_t done = 0; done < size;) {
    ssize_t count = pwrite(fileno(file->stream), (const char *)bytes + done, size - done,
                           (off_t)(offset + done));
    if (count < 0 && errno != EINTR)
      return error_set(error, ERROR_REFUSED, "cannot write %s: %s", file->path, strerror(errno));
    done += count > 0 ? (size_t)count : 0;
  }
  return true;
}

/* A link cannot replace a file, so it gets the temporary name first. */
static bool give_name(const struct output_file *file) {
  char own[64];
  snprintf(own, sizeof own, "/proc/self/fd/%d", fileno(file->stream));
  return linkat(AT_FDCWD, own, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0;
}

bool output_file_close(struct output_file *file) {
  if (file->error->kind != ERROR_NONE) {
    output_file_abandon(file);
    return false;
  }
  if (fflush(file->stream) != 0 || (file->is_nameless && !give_name(file)))
    fail_to_write(file);
  if (fclose(file->stream) != 0)
    fail_to_write(file);
  file->stream = NULL;
  if (file->error->kind == ERROR_NONE && rename(file->temporary, file->path) == 0)
    return true;
  fail_to_write(file);
  unlink(file->temporary);
  return false;
}

void output_file_abandon(void *file) {
  struct output_file *self = file;
  if (!self->stream)
    return;
  fclose(self->stream);
  self->stream = NULL;
  if (!self->is_nameless)
    unlink(self->temporary);
}
