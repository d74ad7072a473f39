#include "base/files.h"

#include "base/cleanup.h"
#include "base/output_file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool files_write(struct arena *arena, const char *path, const char *content, struct error *error) {
  /* If a folder cannot be made, opening the file will say so. */
  for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
    mkdir(arena_copy(arena, path, (size_t)(slash - path)), ACCESSPERMS);
  struct output_file file;
  if (!output_file_open(&file, arena, path, true, error))
    return false;
  output_file_write(&file, content, strlen(content));
  return output_file_close(&file);
}

int files_open_regular(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return -1;
  return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* Null if nothing is in the way, in which case `*size` is the file's. */
static const char *why_unreadable(struct arena *arena, int file, size_t limit, size_t *size) {
  enum { KIB = 1024 };
  struct stat status;
  if (file < 0 || fstat(file, &status) != 0)
    return strerror(errno);
  if (!S_ISREG(status.st_mode))
    return "it is not a regular file";
  if ((size_t)status.st_size > limit)
    return arena_format(arena, "it is over the limit of %zu KiB", limit / KIB);
  *size = (size_t)status.st_size;
  return NULL;
}

const char *files_read(struct arena *arena, const char *path, size_t limit, size_t *size,
                       struct error *error) {
  if (size)
    *size = 0;
  AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  size_t file_size = 0;
  const char *fault = why_unreadable(arena, file, limit, &file_size);
  if (file >= 0 && !fault) {
    char *bytes = arena_alloc(arena, file_size + 1, 1);
    size_t done = 0;
    ssize_t count = 0;
    while (done < file_size && (count = read(file, bytes + done, file_size - done)) > 0)
      done += (size_t)count;
    if (size)
      *size = done;
    if (count >= 0)
      return bytes;
    fault = strerror(errno);
  }
  error_set(error, ERROR_REFUSED, "cannot read %s: %s", string_printable(arena, path), fault);
  return NULL;
}

const char *files_user_path(struct arena *arena, const char *variable, const char *fallback,
                            const char *rest) {
  const char *folder = getenv(variable);
  if (folder && *folder == '/')
    return arena_format(arena, "%s/%s", folder, rest);
  const char *home = getenv("HOME");
  return home ? arena_format(arena, "%s/%s/%s", home, fallback, rest) : NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status;
  (void)kind;
  (void)walk;
  return remove(path);
}

void files_remove_tree(const char *folder) {
  enum { OPEN_FOLDER_LIMIT = 8 };
  nftw(folder, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
}
