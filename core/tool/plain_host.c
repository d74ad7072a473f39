#include "tool/plain_host.h"

#include "base/text.h"
#include "memory/proc.h"

#include <poll.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

volatile sig_atomic_t plain_host_interruption;

static void note_interruption(int number) {
  plain_host_interruption = number;
}

void plain_host_catch_interruptions(void) {
  for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *number; number++)
    sigaction(*number,
              &(struct sigaction){.sa_handler = note_interruption, .sa_flags = (int)SA_RESETHAND},
              NULL);
}

static void answer(struct tl_call *call, bool succeeded) {
  call->status = succeeded ? TL_OK : TL_FAILED;
}

static void identify(struct tl_call *call, struct tl_target *target) {
  *target = ((const struct plain_host *)call->context)->identity;
  answer(call, true);
}

/* They are asked for in order, and a data set may have mapped tens of thousands of files. */
static void describe_module(struct tl_call *call, uint32_t index, struct tl_module *module) {
  struct plain_host *host = call->context;
  const struct process_mapping *mapping = index == 0 ? host->mappings : host->next_mapping;
  while (mapping && (mapping->offset || *mapping->path != '/'))
    mapping = mapping->next;
  answer(call, mapping);
  host->next_mapping = mapping ? mapping->next : NULL;
  module->base = mapping ? mapping->start : 0;
  snprintf(module->path, sizeof module->path, "%s", mapping ? mapping->path : "");
}

static void evaluate(struct tl_call *call, const char *name, struct tl_value *value) {
  (void)value;
  snprintf(call->message, sizeof call->message,
           "%.200s needs a debugger if it is a variable of C or C++: give a name or an address "
           "that \"list\" shows",
           name);
  answer(call, false);
}

static void poll_interruption(struct tl_call *call) {
  call->status = plain_host_interruption ? TL_INTERRUPTED : TL_OK;
}

static void show_progress(struct tl_call *call, const char *line) {
  /* Waiting for a pager to take the line would keep the process stopped. */
  struct pollfd stream = {.fd = STDERR_FILENO, .events = POLLOUT};
  answer(call, poll(&stream, 1, 0) == 1 && fprintf(stderr, "%s\n", line) > 0);
}

static void write_memory(struct tl_call *call, uint64_t address, const void *bytes, uint64_t size) {
  struct iovec local = {(void *)bytes, size}, remote = {(void *)(uintptr_t)address, size};
  int pid = ((const struct plain_host *)call->context)->identity.pid;
  answer(call, process_vm_writev(pid, &local, 1, &remote, 1, 0) == (ssize_t)size);
}

/* Only the innermost frame's are at hand. The core unwinds the others by itself. */
static bool find_register(const struct plain_host *host, uint32_t level, int number,
                          uint64_t *value) {
  if (!host->thread || level > 0 || !(host->thread->registers.known & register_bit(number)))
    return false;
  *value = host->thread->registers.values[number];
  return true;
}

static void read_register(struct tl_call *call, uint32_t level, const char *name, uint64_t *value) {
  const struct plain_host *host = call->context;
  answer(call, false);
  for (int i = 0; i < host->architecture->register_count; i++)
    if (string_equals(host->architecture->register_names[i], name))
      answer(call, find_register(host, level, i, value));
  if (!host->thread || level > 0 || !host->thread->has_float_registers)
    return;
  for (int i = 0; i < FLOAT_ARGUMENT_LIMIT; i++) {
    if (string_equals(host->architecture->convention->float_register_names[i], name)) {
      *value = host->thread->float_registers[i];
      answer(call, true);
    }
  }
}

static void describe_frame(struct tl_call *call, uint32_t level, struct tl_frame *frame) {
  const struct plain_host *host = call->context;
  answer(call, find_register(host, level, host->architecture->program_counter, &frame->pc) &&
                   find_register(host, level, host->architecture->stack_pointer, &frame->sp) &&
                   frame->sp);
}

struct tl_host plain_host_callbacks(struct plain_host *host) {
  return (struct tl_host){.size = sizeof(struct tl_host),
                          .context = host,
                          .identify = identify,
                          .describe_module = describe_module,
                          .evaluate = evaluate,
                          .poll = poll_interruption,
                          .show_progress = show_progress,
                          .write_memory = write_memory,
                          .describe_frame = describe_frame,
                          .read_register = read_register};
}
