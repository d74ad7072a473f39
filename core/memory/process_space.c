#include "memory/process_space.h"

#include "memory/pagemap.h"
#include "memory/proc.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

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

/* Reading a page that was never touched would make the kernel map it. */
static struct address_range next_written(struct space *space, struct request *request,
                                         struct address_range range, uint64_t most_bytes) {
  struct address_range found;
  if (pagemap_ask(pid_of(space), range, most_bytes, &found))
    return found;
  return pagemap_read(request, pid_of(space), range, most_bytes);
}

struct space *process_space_create(struct arena *arena, int pid, struct space *writer) {
  static const struct space_operations OPERATIONS = {
      .read = read_process,
      .write = write_process,
      .is_host_memory = is_host_memory,
      .list_regions = list_regions,
      .next_written = next_written,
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
