#include "target/process.h"

#include "base/cleanup.h"
#include "base/text.h"
#include "target/target.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

long process_status(long pid, const char *label) {
  char path[64], status[4096] = "";
  snprintf(path, sizeof path, "/proc/%ld/status", pid);
  AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
  const char *line = read(file, status, sizeof status - 1) > 0 ? strstr(status, label) : NULL;
  return line ? strtol(line + strlen(label), NULL, 10) : 0;
}

bool process_is_ours(int pid) {
  long tracer = process_status(pid, "\nTracerPid:");
  if (process_status(tracer, "\nTgid:") != getpid() &&
      process_status(tracer, "\nPPid:") != getpid())
    return false;
  char byte; /* a sandbox may forbid the system call, which shows as another error */
  return process_read(pid, 0, &byte, 1) || errno == EFAULT;
}

bool process_is_gone(int pid) {
  char byte;
  return !process_read(pid, 0, &byte, 1) && errno == ESRCH;
}

bool process_read(int pid, uint64_t address, void *buffer, size_t size) {
  struct iovec local = {buffer, size}, remote = {(void *)(uintptr_t)address, size};
  return process_vm_readv(pid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

uint64_t process_written_pages(int pid, uint64_t address) {
  enum { OF_A_FILE = 61, SWAPPED = 62, PRESENT = 63 };
  char path[64];
  uint64_t entries[PAGES_AT_ONCE], written = 0;
  snprintf(path, sizeof path, "/proc/%d/pagemap", pid);
  AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
  if (pread(file, entries, sizeof entries, (off_t)(address / PAGE_BYTES * sizeof *entries)) !=
      sizeof entries)
    return UINT64_MAX;
  for (int page = 0; page < PAGES_AT_ONCE; page++)
    written |=
        ((entries[page] >> PRESENT | entries[page] >> SWAPPED) & ~entries[page] >> OF_A_FILE & 1)
        << page;
  return written;
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static void parse_mapping(char *line, struct process_mapping *mapping) {
  mapping->start = strtoull(line, &line, 16);
  mapping->end = strtoull(line + 1, &line, 16);
  memcpy(mapping->permissions, line + 1, sizeof mapping->permissions);
  mapping->offset = strtoull(line + 1 + sizeof mapping->permissions, &line, 16);
  mapping->path = line + strcspn(line, "/[");
}

struct process_mapping *process_mappings(struct arena *arena, int pid) {
  AUTO_CLOSE int file = open(arena_format(arena, "/proc/%d/maps", pid), O_RDONLY | O_CLOEXEC);
  struct text text = text_create(arena);
  text_add_file(&text, file);
  struct process_mapping *first = NULL, **end = &first;
  for (char *line, *rest = text.data; (line = strsep(&rest, "\n")) && rest; end = &(*end)->next)
    parse_mapping(line, *end = ARENA_NEW(arena, struct process_mapping, 1));
  return first;
}

const char *process_own_folder(struct arena *arena) {
  static const char HERE = 1;
  const struct process_mapping *mapping = process_mappings(arena, getpid());
  while (mapping && mapping->end <= (uintptr_t)&HERE)
    mapping = mapping->next;
  const char *slash = mapping ? strrchr(mapping->path, '/') : NULL;
  return slash ? arena_copy(arena, mapping->path, (size_t)(slash - mapping->path)) : ".";
}
