#include "base/unpacking.h"

#include "base/cleanup.h"
#include "base/disk_room.h"
#include "base/numbers.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 64 << 10 };

static void free_reader(void *reader) {
  archive_read_free(reader);
}

struct archive *unpacking_create_reader(struct request *request) {
  struct archive *reader = archive_read_new();
  if (!reader)
    longjmp(*request->results.out_of_memory, 1);
  request_on_end(request, free_reader, reader);
  return reader;
}

bool unpacking_fail(struct request *request, struct archive *reader, const char *name) {
  const char *why = archive_error_string(reader);
  why = why ? string_trim(request->arena, why, strlen(why)) : "it is damaged or cut short";
  return request_refuse(request, "cannot unpack %s: %s", name,
                        string_printable(request->arena, why));
}

static bool fail_to_write(const struct unpacking *unpacking, const char *why) {
  return request_refuse(unpacking->request,
                        "cannot unpack %s into %s: %s; name another folder in TMPDIR",
                        unpacking->name, unpacking->folder, why);
}

static void close_file(void *unpacking) {
  close_if_open(&((struct unpacking *)unpacking)->file);
}

struct unpacking *unpacking_begin(struct request *request, const char *name) {
  struct arena *arena = &request->results;
  const char *folder = getenv("TMPDIR");
  struct unpacking *unpacking = ARENA_NEW(arena, struct unpacking, 1);
  /* /tmp is often memory, and too small for a core. */
  *unpacking = (struct unpacking){.request = request,
                                  .name = name,
                                  .folder = folder && *folder ? folder : "/var/tmp",
                                  .file = -1};
  request_on_end(request, close_file, unpacking);
  char *path = arena_format(arena, "%s/tensorloupe-XXXXXX", unpacking->folder);
  unpacking->file = mkostemp(path, O_CLOEXEC);
  if (unpacking->file < 0) {
    fail_to_write(unpacking, strerror(errno));
    return NULL;
  }
  unlink(path);
  unpacking->path = arena_format(arena, "/proc/self/fd/%d", unpacking->file);
  return unpacking;
}

bool unpacking_expect(struct unpacking *unpacking, uint64_t size) {
  unpacking->expected_size = size;
  const char *obstacle = disk_why_no_room(unpacking->request->arena, unpacking->file, size);
  return !obstacle || fail_to_write(unpacking, obstacle);
}

static bool add_block(struct unpacking *unpacking, const char *block, size_t size) {
  const char *obstacle = disk_why_over_limit(unpacking->request->arena, unpacking->size + size);
  if (obstacle)
    return fail_to_write(unpacking, obstacle);
  bool is_zeros = block[0] == 0 && memcmp(block, block + 1, size - 1) == 0;
  errno = ENOSPC; /* which is why a write falls short without failing */
  if (!is_zeros && pwrite(unpacking->file, block, size, (off_t)unpacking->size) != (ssize_t)size)
    return fail_to_write(unpacking, strerror(errno));
  unpacking->size += size;
  return true;
}

bool unpacking_continue(struct unpacking *unpacking, struct archive *reader, uint64_t size) {
  struct request *request = unpacking->request;
  char *block = arena_alloc(request->arena, BLOCK_BYTES, 1);
  while (unpacking->size < size) {
    double done =
        (double)unpacking->size / (double)MAX(unpacking->expected_size, unpacking->size + 1);
    if (!request_keep_going(request, "unpacking", done))
      return false;
    la_ssize_t count = archive_read_data(reader, block, BLOCK_BYTES);
    if (count < 0)
      return unpacking_fail(request, reader, unpacking->name);
    if (count == 0)
      break;
    if (!add_block(unpacking, block, (size_t)count))
      return false;
  }
  if (ftruncate(unpacking->file, (off_t)unpacking->size) != 0) /* it may end with zeros */
    return fail_to_write(unpacking, strerror(errno));
  return true;
}
