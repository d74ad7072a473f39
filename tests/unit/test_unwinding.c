/* A child of the test notes its own return addresses and waits. It is then held and unwound as
 * `tensorloupe pid` would, so that every frame but the first is the unwinder's own work. */
#include "arch/supported.h"
#include "base/numbers.h"
#include "fake.h"
#include "memory/proc.h"
#include "program/frame_names.h"
#include "program/lifecycle.h"
#include "program/unwind.h"
#include "tool/hold.h"
#include "tool/plain_host.h"

#include <alloca.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEPTH = 5 };

/* It is shared with the child. Both arrays start from the innermost call. */
struct notes {
  uint64_t return_addresses[DEPTH];
  uint64_t stack_addresses[DEPTH]; /* one inside each frame */
};

static struct notes *notes;
static volatile char *forbidden;
static int ready[2];
static struct plain_host host;
static struct hold hold;

static void wait_for_ever(int signal_number) {
  (void)signal_number;
  if (write(ready[1], "", 1) == 1)
    pause();
  _exit(1);
}

/* Frames of different sizes can be unwound only through a register that callees have saved. */
__attribute__((noinline)) static void descend(int level, bool faults) {
  volatile char *room = alloca((size_t)(level + 1) * 100);
  notes->return_addresses[level] = (uintptr_t)__builtin_return_address(0);
  notes->stack_addresses[level] = (uintptr_t)room;
  if (level > 0)
    descend(level - 1, faults);
  else if (faults)
    *forbidden = 1;
  else
    wait_for_ever(0);
  *room = 0; /* so that none of those is a tail call */
}

static void start_child(bool faults) {
  notes = mmap(NULL, sizeof *notes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ck_assert_int_eq(pipe(ready), 0);
  int pid = fork();
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGSEGV, wait_for_ever);
    descend(DEPTH - 1, faults);
    _exit(1);
  }
  ck_assert_int_gt(pid, 0);
  close(ready[1]);
  ck_assert_int_eq(read(ready[0], &(char){0}, 1), 1);
  close(ready[0]);
  host = (struct plain_host){.identity = {.kind = TL_TARGET_PROCESS, .pid = pid},
                             .architecture = architecture_default()};
}

static void hold_child(void) {
  int pid = host.identity.pid;
  ck_assert_msg(hold_begin(&hold, pid, host.architecture, &request->error), "%s",
                request->error.message);
  host.mappings = process_mappings(request->arena, pid);
  host.thread = hold.threads;
  struct tl_host callbacks = plain_host_callbacks(&host);
  program_deinit(test_program);
  program_init(test_program, &callbacks, request->results.out_of_memory);
  program_join_request(test_program, request);
}

static void end_child(void) {
  hold_end(&hold);
  kill(host.identity.pid, SIGKILL);
  waitpid(host.identity.pid, NULL, 0);
}

static struct frames list_frames(void) {
  struct regions regions = space_list_regions(test_program->memory, request);
  struct frames frames = frames_list(test_program, &regions);
  ck_assert_msg(request_ok(request), "%s", request->error.message);
  return frames;
}

/* Returns the frame of the innermost call of descend. */
static const struct frame *assert_has_descent(const struct frames *frames) {
  int caller = 1;
  while (caller < frames->count &&
         frame_pc(test_program, &frames->items[caller]) != notes->return_addresses[0])
    caller++;
  ck_assert_int_le(caller + DEPTH, frames->count);
  const struct frame *innermost = &frames->items[caller - 1];
  for (int level = 0; level < DEPTH; level++) {
    ck_assert_uint_eq(frame_pc(test_program, &innermost[level + 1]),
                      notes->return_addresses[level]);
    ck_assert(range_contains(innermost[level].slots, notes->stack_addresses[level]));
  }
  return innermost;
}

START_TEST(a_real_stack_is_unwound_to_its_end_by_the_tables) {
  start_child(false);
  hold_child();
  struct frames frames = list_frames();
  ck_assert(!assert_has_descent(&frames)->was_interrupted);
  ck_assert(!frames.items[frames.count - 1].is_guess);
  ck_assert_uint_eq(frames.fault, 0);
  frames_name(test_program, &frames);
  assert_contains(frames.items[frames.count - 2].function, "__libc_start_main");
  end_child();
}
END_TEST

START_TEST(a_signal_handler_is_crossed_and_gives_the_fault) {
  start_child(true);
  hold_child();
  struct frames frames = list_frames();
  const struct frame *faulted = assert_has_descent(&frames);
  ck_assert(faulted->was_interrupted);
  ck_assert_uint_eq(faulted->registers.known, architecture_all_registers(host.architecture));
  ck_assert(!frames.items[frames.count - 1].is_guess);
  ck_assert_uint_eq(frames.fault, (uintptr_t)forbidden);
  end_child();
}
END_TEST

START_TEST(callers_of_code_with_no_tables_are_guessed) {
  start_child(false);
  hold_child();
  struct frames real = list_frames();
  /* As if the innermost call of descend had been made by generated code. */
  struct registers *registers = &hold.threads->registers;
  registers->values[host.architecture->stack_pointer] =
      frame_sp(test_program, assert_has_descent(&real));
  registers->values[host.architecture->program_counter] = (uintptr_t)forbidden;

  struct frames guessed = list_frames();
  ck_assert_int_gt(guessed.count, DEPTH);
  ck_assert(guessed.items[1].is_guess);
  ck_assert_uint_eq(frame_pc(test_program, &guessed.items[guessed.count - 1]),
                    frame_pc(test_program, &real.items[real.count - 1]));
  end_child();
}
END_TEST

START_TEST(unreadable_or_senseless_tables_are_no_error) {
  struct registers registers = {.known = architecture_all_registers(test_program->architecture)};
  for (size_t i = 0; i < FAKE_SIZE; i++)
    fake.memory[i] = (unsigned char)random_below(256);
  const uint64_t indices[] = {0, 8, FAKE_BASE, FAKE_BASE + FAKE_SIZE - 2};
  for (size_t i = 0; i < COUNT_OF(indices); i++)
    ck_assert_int_eq(unwind_step(test_program, indices[i], FAKE_BASE, &registers), NOT_UNWOUND);
  ck_assert(request_ok(request));
}
END_TEST

void add_unwinding_tests(TCase *tests) {
  tcase_add_test(tests, a_real_stack_is_unwound_to_its_end_by_the_tables);
  tcase_add_test(tests, a_signal_handler_is_crossed_and_gives_the_fault);
  tcase_add_test(tests, callers_of_code_with_no_tables_are_guessed);
  tcase_add_test(tests, unreadable_or_senseless_tables_are_no_error);
}
