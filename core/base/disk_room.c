#include "base/disk_room.h"

#include <inttypes.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

const char *disk_why_over_limit(struct arena *arena, uint64_t size) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
    return NULL;
  return arena_format(arena,
                      "%" PRIu64 " bytes are too large for the limit of %" PRIu64 " (ulimit -f)",
                      size, (uint64_t)limit.rlim_cur);
}

const char *disk_why_no_room(struct arena *arena, int file, uint64_t size) {
  struct statvfs disk;
  bool is_known = fstatvfs(file, &disk) == 0 && disk.f_blocks > 0 && disk.f_frsize > 0;
  if (is_known && size / disk.f_frsize > disk.f_bavail)
    return arena_format(arena, "the disk has no space for %" PRIu64 " bytes, only for %" PRIu64,
                        size, (uint64_t)disk.f_bavail * disk.f_frsize);
  return disk_why_over_limit(arena, size);
}
