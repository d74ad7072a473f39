/* A thread that has not stopped yet cannot be detached from, and would stop later. But the kernel
 * lets everything go when the tracer ends. So the tracer is a thread that lasts only for the hold.
 */
#include "tool/hold.h"

#include "memory/proc.h"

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
enum { PATIENCE_MILLISECONDS = 2000, MICROSECONDS_PER_MILLISECOND = 1000 };

/* Leaves the report with the kernel, which then keeps a pending signal even if we are killed. */
static bool has_reported(int id, siginfo_t *report) {
  *report = (siginfo_t){0};
  if (waitid(P_PID, (id_t)id, report, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) != 0)
    return true; /* there is nothing to wait for */
  return report->si_pid != 0;
}

/* Returns whether the thread is newly held. Unlike attaching, seizing sends no signal. */
static bool seize(struct hold *hold, int id) {
  struct thread **end = &hold->threads;
  for (; *end; end = &(*end)->next)
    if ((*end)->id == id)
      return false;
  if (ptrace(PTRACE_SEIZE, id, NULL, NULL) != 0)
    return false;
  *end = ARENA_NEW(&hold->arena, struct thread, 1);
  (*end)->id = id;
  ptrace(PTRACE_INTERRUPT, id, NULL, NULL);
  return true;
}

/* Returns whether there were any that were not held yet. */
static bool seize_others(struct hold *hold) {
  DIR *folder = opendir(arena_format(&hold->arena, "/proc/%d/task", hold->pid));
  if (!folder)
    return false;
  bool found = false;
  for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
    if (entry->d_name[0] == '.')
      continue;
    if (seize(hold, (int)strtol(entry->d_name, NULL, 10)))
      found = true;
  }
  closedir(folder);
  return found;
}

static bool explain_refusal(int pid, int fault, struct error *error) {
  long tracer = process_status(process_status(pid, "\nTracerPid:"), "\nTgid:");
  if (tracer)
    return error_set(error, ERROR_REFUSED, "process %d is being debugged by %ld: use that debugger",
                     pid, tracer);
  bool has_no_memory = process_status(pid, "\nTgid:") && !process_status(pid, "\nVmSize:");
  if (fault == ESRCH || has_no_memory)
    return error_set(error, ERROR_REFUSED, "there is no process %d", pid);
  return error_set(error, ERROR_REFUSED,
                   "cannot read process %d: %s; it takes root, CAP_SYS_PTRACE, or your own process "
                   "and kernel.yama.ptrace_scope=0",
                   pid, strerror(fault));
}

/* All threads share the `*patience` that is left, in milliseconds. */
static void wait_for_stop(const struct thread *thread, int *patience) {
  siginfo_t report;
  while (!has_reported(thread->id, &report) && *patience > 0) {
    usleep(MICROSECONDS_PER_MILLISECOND);
    *patience -= 1;
  }
}

static void read_registers(struct thread *thread, const struct architecture *architecture) {
  unsigned char saved[ARCHITECTURE_BYTES_LIMIT] = {0};
  struct iovec wanted = {.iov_base = saved, .iov_len = architecture->saved_registers_bytes};
  if (ptrace(PTRACE_GETREGSET, thread->id, NT_PRSTATUS, &wanted) == 0)
    thread->registers = architecture->unpack_saved_registers(saved);
}

static void stop_threads(struct hold *hold) {
  if (!seize(hold, hold->pid)) {
    explain_refusal(hold->pid, errno, hold->error);
    return;
  }
  int patience = PATIENCE_MILLISECONDS;
  /* A thread may start another before it stops, so look again until there are no new ones. */
  do {
    for (struct thread *thread = hold->threads; thread; thread = thread->next) {
      wait_for_stop(thread, &patience);
      read_registers(thread, hold->architecture);
    }
  } while (seize_others(hold));
}

static void release_threads(const struct hold *hold) {
  for (const struct thread *thread = hold->threads; thread; thread = thread->next) {
    siginfo_t report;
    /* Any other stop has an event in its upper bits. */
    bool is_signal = has_reported(thread->id, &report) && report.si_code == CLD_TRAPPED &&
                     report.si_status < NSIG;
    ptrace(PTRACE_DETACH, thread->id, NULL, (uintptr_t)(is_signal ? report.si_status : 0));
  }
}

static void wait_for(sem_t *event) {
  while (sem_wait(event) != 0) /* a signal has interrupted it */
    continue;
}

static void *trace(void *context) {
  struct hold *hold = context;
  jmp_buf out_of_memory;
  hold->arena.out_of_memory = &out_of_memory;
  if (setjmp(out_of_memory))
    error_set(hold->error, ERROR_REFUSED, "out of memory");
  else
    stop_threads(hold);
  sem_post(&hold->has_stopped);
  wait_for(&hold->may_go_on);
  release_threads(hold);
  return NULL;
}

void hold_start(struct hold *hold, int pid, const struct architecture *architecture,
                struct error *error) {
  *hold = (struct hold){.pid = pid, .architecture = architecture, .error = error};
  sem_init(&hold->has_stopped, 0, 0);
  sem_init(&hold->may_go_on, 0, 0);
  int fault = pthread_create(&hold->tracer, NULL, trace, hold);
  hold->has_tracer = fault == 0;
  if (fault)
    error_set(error, ERROR_REFUSED, "cannot start a thread: %s", strerror(fault));
}

bool hold_wait(struct hold *hold) {
  if (hold->has_tracer)
    wait_for(&hold->has_stopped);
  return hold->error->kind == ERROR_NONE;
}

void hold_end(struct hold *hold) {
  sem_post(&hold->may_go_on);
  if (hold->has_tracer)
    pthread_join(hold->tracer, NULL);
  arena_clear(&hold->arena);
  hold->threads = NULL;
}
