#include "tool/plain_host.h"

#include "base/numbers.h"
#include "base/text.h"
#include "target/process.h"

#include <stdio.h>
#include <sys/uio.h>

volatile sig_atomic_t plain_host_interruption;

static void answer(struct tl_call *call, bool succeeded) {
  call->status = succeeded ? TL_OK : TL_FAILED;
}

static void identify(struct tl_call *call, struct tl_target *target) {
  *target = ((const struct plain_host *)call->context)->identity;
  answer(call, true);
}

static void describe_module(struct tl_call *call, uint32_t index, struct tl_module *module) {
  const struct process_mapping *mapping = ((const struct plain_host *)call->context)->mappings;
  while (mapping && (mapping->offset || *mapping->path != '/' || index-- > 0))
    mapping = mapping->next;
  answer(call, mapping);
  module->base = mapping ? mapping->start : 0;
  snprintf(module->path, sizeof module->path, "%s", mapping ? mapping->path : "");
}

static void evaluate(struct tl_call *call, const char *expression, struct tl_value *value) {
  (void)value;
  snprintf(call->message, sizeof call->message,
           "%.200s needs a debugger: give an address that \"list\" shows", expression);
  answer(call, false);
}

static void poll_interruption(struct tl_call *call) {
  call->status = plain_host_interruption ? TL_INTERRUPTED : TL_OK;
}

static void show_progress(struct tl_call *call, const char *line) {
  answer(call, fprintf(stderr, "%s\n", line) > 0);
}

static void write_memory(struct tl_call *call, uint64_t address, const void *bytes, uint64_t size) {
  struct iovec local = {(void *)bytes, size}, remote = {(void *)(uintptr_t)address, size};
  int pid = ((const struct plain_host *)call->context)->identity.pid;
  answer(call, process_vm_writev(pid, &local, 1, &remote, 1, 0) == (ssize_t)size);
}

static void read_register(struct tl_call *call, uint32_t level, const char *name, uint64_t *value) {
  /* As an x86-64 kernel saves them. */
  static const char *const NAMES[] = {"r15", "r14",      "r13", "r12", "rbp",    "rbx", "r11",
                                      "r10", "r9",       "r8",  "rax", "rcx",    "rdx", "rsi",
                                      "rdi", "orig_rax", "rip", "cs",  "eflags", "rsp"};
  const struct thread *thread = ((const struct plain_host *)call->context)->thread;
  answer(call, false);
  for (size_t i = 0; thread && level == 0 && i < COUNT_OF(NAMES); i++)
    if (string_equals(NAMES[i], name)) {
      *value = thread->registers[i];
      answer(call, true);
    }
}

static void describe_frame(struct tl_call *call, uint32_t level, struct tl_frame *frame) {
  read_register(call, level, "rip", &frame->pc);
  read_register(call, level, "rsp", &frame->sp);
  answer(call, call->status == TL_OK && frame->sp);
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
