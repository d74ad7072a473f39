#include "target/process.h"

#include "base/cleanup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

static long status_number(long pid, const char *label) {
  char path[64], status[4096] = "";
  snprintf(path, sizeof path, "/proc/%ld/status", pid);
  AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
  const char *line = read(file, status, sizeof status - 1) > 0 ? strstr(status, label) : NULL;
  return line ? strtol(line + strlen(label), NULL, 10) : 0;
}

bool process_is_ours(int pid) {
  long tracer = status_number(pid, "\nTracerPid:");
  if (status_number(tracer, "\nTgid:") != getpid() && status_number(tracer, "\nPPid:") != getpid())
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
