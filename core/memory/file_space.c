#include "memory/file_space.h"

#include "base/cleanup.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

struct file_space {
  struct space space;
  int descriptor;
};

static size_t read_file(struct space *space, struct request *request, uint64_t address,
                        void *buffer, size_t size) {
  (void)request;
  const struct file_space *self = (const struct file_space *)space;
  ssize_t count = pread(self->descriptor, buffer, size, (off_t)address);
  return count > 0 ? (size_t)count : 0;
}

static void close_file(void *resource) {
  const struct file_space *self = resource;
  close_if_open(&self->descriptor);
}

struct space *file_space_open(struct request *request, const char *path, uint64_t *size) {
  static const struct space_operations OPERATIONS = {.read = read_file};
  struct file_space *self = ARENA_NEW(&request->results, struct file_space, 1);
  self->space = (struct space){
      .operations = &OPERATIONS,
      .name = string_printable(&request->results, path),
      .is_direct = true,
      .why_read_only = "it cannot be set: it is a file",
  };
  self->descriptor = -1;
  request_on_end(request, close_file, self);
  self->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (self->descriptor < 0) {
    error_set(&request->error, ERROR_REFUSED, "cannot open %s: %s", self->space.name,
              strerror(errno));
    return NULL;
  }
  struct stat status;
  bool is_regular = fstat(self->descriptor, &status) == 0 && S_ISREG(status.st_mode);
  *size = is_regular ? (uint64_t)status.st_size : 0;
  return &self->space;
}
