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
  for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
    mkdir(arena_copy(arena, path, (size_t)(slash - path)), 0777); /* opening reports any failure */
  struct output_file file;
  if (!output_file_open(&file, arena, path, true, error))
    return false;
  output_file_write(&file, content, strlen(content));
  return output_file_close(&file);
}

int files_open_regular(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode)
             ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
             : -1;
}

const char *files_read(struct arena *arena, const char *path, size_t limit, size_t *size,
                       struct error *error) {
  AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status = {0};
  const char *fault = file < 0 || fstat(file, &status) != 0 ? strerror(errno)
                      : !S_ISREG(status.st_mode)            ? "it is not a regular file"
                      : (size_t)status.st_size > limit
                          ? arena_format(arena, "it is over the limit of %zu KiB", limit >> 10)
                          : NULL;
  char *bytes = arena_alloc(arena, fault ? 1 : (size_t)status.st_size + 1, 1);
  ssize_t count = fault ? 0 : read(file, bytes, (size_t)status.st_size);
  if (size)
    *size = (size_t)count;
  if (!fault && count >= 0)
    return bytes;
  error_set(error, ERROR_REFUSED, "cannot read %s: %s", string_printable(arena, path),
            fault ? fault : strerror(errno));
  return NULL;
}

const char *files_user_path(struct arena *arena, const char *variable, const char *fallback,
                            const char *rest) {
  const char *folder = getenv(variable), *home = getenv("HOME");
  if (folder && *folder == '/')
    return arena_format(arena, "%s/%s", folder, rest);
  return home ? arena_format(arena, "%s/%s/%s", home, fallback, rest) : NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

void files_remove_tree(const char *folder) {
  nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
