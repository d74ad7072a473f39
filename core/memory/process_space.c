#include "memory/process_space.h"

#include "base/cleanup.h"
#include "memory/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/uio.h>

struct process_space {
  struct space space;
  int pid;
  struct space *writer;
};

static int pid_of(const struct space *space) {
  return ((const struct process_space *)space)->pid;
}

static ssize_t copy_from_process(int pid, uint64_t address, void *buffer, size_t size) {
  struct iovec local = {buffer, size};
  struct iovec remote = {(void *)(uintptr_t)address, size};
  return process_vm_readv(pid, &local, 1, &remote, 1, 0);
}

static size_t read_process(struct space *space, struct request *request, uint64_t address,
                           void *buffer, size_t size) {
  (void)request;
  ssize_t count = copy_from_process(pid_of(space), address, buffer, size);
  return count > 0 ? (size_t)count : 0;
}

static bool write_process(struct space *space, struct request *request, uint64_t address,
                          const void *bytes, size_t size) {
  return space_write(((struct process_space *)space)->writer, request, address, bytes, size);
}

static bool is_host_memory(struct space *space, struct request *request, uint64_t address) {
  char byte;
  return read_process(space, request, address, &byte, 1) == 1;
}

/* Shared mappings are left out: they hold data, or a device's registers, which reading can
 * disturb. */
static struct regions list_regions(struct space *space, struct request *request) {
  struct array ranges = array_create(request->arena, sizeof(struct address_range));
  for (const struct process_mapping *mapping = process_mappings(request->arena, pid_of(space));
       mapping; mapping = mapping->next)
    if (mapping->is_readable && mapping->is_writable && mapping->is_private)
      regions_append(&ranges, mapping->start, mapping->end);
  if (ranges.count == 0)
    error_set(&request->error, ERROR_REFUSED, "cannot list the memory of process %d",
              pid_of(space));
  return (struct regions){.items = ranges.items, .count = ranges.count};
}

static bool page_was_written(uint64_t pagemap_entry) {
  const uint64_t of_a_file = UINT64_C(1) << 61;
  const uint64_t swapped = UINT64_C(1) << 62;
  const uint64_t present = UINT64_C(1) << 63;
  return (pagemap_entry & (present | swapped)) && !(pagemap_entry & of_a_file);
}

/* Reading a page that was never touched would make the kernel map it. */
static uint64_t written_pages(struct space *space, uint64_t address) {
  uint64_t page_bytes = (uint64_t)getpagesize();
  uint64_t first_entry = address / page_bytes;
  uint64_t entries[PAGES_AT_ONCE];
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/pagemap", pid_of(space));
  AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
  if (pread(file, entries, sizeof entries, (off_t)(first_entry * sizeof *entries)) !=
      sizeof entries)
    return UINT64_MAX;
  uint64_t written = 0;
  for (uint64_t page = 0; page < PAGES_AT_ONCE; page++) {
    uint64_t entry = (address + page * SMALLEST_PAGE_BYTES) / page_bytes - first_entry;
    if (page_was_written(entries[entry]))
      written |= UINT64_C(1) << page;
  }
  return written;
}

struct space *process_space_create(struct arena *arena, int pid, struct space *writer) {
  static const struct space_operations OPERATIONS = {
      .read = read_process,
      .write = write_process,
      .is_host_memory = is_host_memory,
      .list_regions = list_regions,
      .written_pages = written_pages,
  };
  struct process_space *self = ARENA_NEW(arena, struct process_space, 1);
  self->space = (struct space){.operations = &OPERATIONS,
                               .name = "the process, directly",
                               .is_program_memory = true,
                               .is_direct = true};
  self->pid = pid;
  self->writer = writer;
  return &self->space;
}

/* Why reading address 0 fails, as an errno, or 0 if it does not. */
static int probe_process(int pid) {
  char byte;
  return copy_from_process(pid, 0, &byte, 1) == 1 ? 0 : errno;
}

bool process_is_ours(int pid) {
  long tracer = process_status(pid, "\nTracerPid:");
  if (process_status(tracer, "\nTgid:") != getpid() &&
      process_status(tracer, "\nPPid:") != getpid())
    return false;
  /* A sandbox may forbid the system call, which shows as another error. */
  int fault = probe_process(pid);
  return fault == 0 || fault == EFAULT;
}

bool process_is_gone(int pid) {
  return probe_process(pid) == ESRCH;
}
