#include "tool/hold.h"

#include "target/process.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* A thread that is stuck in a driver stops only when it comes out, and until then changes nothing.
 */
enum { PATIENCE_MILLISECONDS = 2000 };

/* Leaves the report with the kernel, which then keeps a pending signal even if we are killed. */
static bool has_reported(int id, siginfo_t *report) {
  *report = (siginfo_t){0};
  return waitid(P_PID, (id_t)id, report, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) != 0 ||
         report->si_pid;
}

/* Unlike attaching, seizing sends no signal. */
static bool seize(struct hold *hold, struct arena *arena, int id) {
  struct thread **end = &hold->threads;
  for (; *end; end = &(*end)->next)
    if ((*end)->id == id)
      return false;
  if (ptrace(PTRACE_SEIZE, id, NULL, NULL) != 0)
    return false;
  *end = ARENA_NEW(arena, struct thread, 1);
  (*end)->id = id;
  ptrace(PTRACE_INTERRUPT, id, NULL, NULL);
  return true;
}

/* Returns whether there were any that were not held yet. */
static bool seize_others(struct hold *hold, struct arena *arena, int pid) {
  DIR *folder = opendir(arena_format(arena, "/proc/%d/task", pid));
  bool found = false;
  for (const struct dirent *entry; folder && (entry = readdir(folder));)
    found |= *entry->d_name != '.' && seize(hold, arena, (int)strtol(entry->d_name, NULL, 10));
  if (folder)
    closedir(folder);
  return found;
}

static bool explain(int pid, int fault, struct error *error) {
  long tracer = process_status(pid, "\nTracerPid:");
  if (tracer)
    return error_set(error, ERROR_REFUSED, "process %d is being debugged by %ld: use that debugger",
                     pid, tracer);
  if (fault == ESRCH || (process_status(pid, "\nTgid:") && !process_status(pid, "\nVmSize:")))
    return error_set(error, ERROR_REFUSED, "there is no process %d", pid);
  return error_set(error, ERROR_REFUSED,
                   "cannot read process %d: %s; it takes root, CAP_SYS_PTRACE, or your own process "
                   "and kernel.yama.ptrace_scope=0",
                   pid, strerror(fault));
}

bool hold_begin(struct hold *hold, struct arena *arena, int pid, struct error *error) {
  *hold = (struct hold){0};
  if (!seize(hold, arena, pid))
    return explain(pid, errno, error);
  int patience = PATIENCE_MILLISECONDS;
  for (bool are_more = true; are_more;) {
    siginfo_t report;
    for (struct thread *thread = hold->threads; thread; thread = thread->next) {
      while (!has_reported(thread->id, &report) && patience-- > 0)
        usleep(1000);
      ptrace(PTRACE_GETREGSET, thread->id, NT_PRSTATUS,
             &(struct iovec){thread->registers, sizeof thread->registers});
    }
    are_more = seize_others(hold, arena, pid);
  }
  return true;
}

void hold_end(const struct hold *hold) {
  for (const struct thread *thread = hold->threads; thread; thread = thread->next) {
    siginfo_t report;
    /* Any other stop has an event in its upper bits. */
    bool is_signal = has_reported(thread->id, &report) && report.si_code == CLD_TRAPPED &&
                     report.si_status < NSIG;
    ptrace(PTRACE_DETACH, thread->id, NULL, (uintptr_t)(is_signal ? report.si_status : 0));
  }
}
