/* A child of the test notes its own return addresses and waits. It is then held and unwound as
 * `tensorloupe pid` would, so that every frame but the first is the unwinder's own work. */
#include "arch/supported.h"
#include "base/numbers.h"
#include "fake.h"
#include "memory/proc.h"
#include "program/dwarf_expression.h"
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
struct descent {
  uint64_t return_addresses[DEPTH];
  uint64_t stack_addresses[DEPTH]; /* one inside each frame */
};

static struct descent *descent;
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
  descent->return_addresses[level] = (uintptr_t)__builtin_return_address(0);
  descent->stack_addresses[level] = (uintptr_t)room;
  if (level > 0)
    descend(level - 1, faults);
  else if (faults)
    *forbidden = 1;
  else
    wait_for_ever(0);
  *room = 0; /* so that none of those is a tail call */
}

static void descend_and_wait(void) {
  descend(DEPTH - 1, false);
}

static void descend_and_fault(void) {
  descend(DEPTH - 1, true);
}

static void start_child(void (*work)(void)) {
  descent = mmap(NULL, sizeof *descent, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ck_assert_int_eq(pipe(ready), 0);
  int pid = fork();
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGSEGV, wait_for_ever);
    work();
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
  hold_start(&hold, pid, host.architecture, &request->error);
  ck_assert_msg(hold_wait(&hold), "%s", request->error.message);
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
         frame_pc(test_program, &frames->items[caller]) != descent->return_addresses[0])
    caller++;
  ck_assert_int_le(caller + DEPTH, frames->count);
  const struct frame *innermost = &frames->items[caller - 1];
  for (int level = 0; level < DEPTH; level++) {
    ck_assert_uint_eq(frame_pc(test_program, &innermost[level + 1]),
                      descent->return_addresses[level]);
    ck_assert(range_contains(innermost[level].slots, descent->stack_addresses[level]));
  }
  return innermost;
}

START_TEST(a_real_stack_is_unwound_to_its_end_by_the_tables) {
  start_child(descend_and_wait);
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
  start_child(descend_and_fault);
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
  start_child(descend_and_wait);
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

/* An aligned variable beside one of unknown size makes the compiler find the caller's frame with an
 * expression. */
__attribute__((noinline, no_sanitize("address"))) static void realign(void) {
  _Alignas(64) volatile char aligned[64];
  volatile char *room = alloca((size_t)getpid() % 64 + 1);
  descent->return_addresses[0] = (uintptr_t)__builtin_return_address(0);
  *room = aligned[0] = 0;
  wait_for_ever(0);
}

START_TEST(a_frame_that_an_expression_describes_is_unwound) {
  start_child(realign);
  hold_child();
  struct frames frames = list_frames();
  frames_name(test_program, &frames);
  int level = 0;
  while (level + 1 < frames.count && !strstr(frames.items[level].function, "realign"))
    level++;
  ck_assert_int_lt(level + 1, frames.count); /* only .symtab names a static function */
  ck_assert_uint_eq(frame_pc(test_program, &frames.items[level + 1]), descent->return_addresses[0]);
  ck_assert(!frames.items[frames.count - 1].is_guess);
  end_child();
}
END_TEST

static const struct {
  const char *code;
  size_t size;
  bool succeeds;
  uint64_t result;
} EXPRESSIONS[] = {
    /* What linkers write for a PLT: sp + 8, and 8 more once the stub has pushed its number. */
    {"\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22", 11, true, 0x1000 + 16},
    {"\x09\xfe\x23\x05", 4, true, 3},         /* -2 + 5 */
    {"\x31\x28\x01\x00\x32\x33", 6, true, 3}, /* a branch that is taken */
    {"\x31\x32\x16\x1c", 4, true, 1},         /* swapped, then subtracted */
    {"\x2f\xfd\xff", 3, false, 0},            /* an endless loop */
    {"\x2f\x10\x00", 3, false, 0},            /* a jump out of the code */
    {"\x22", 1, false, 0},                    /* nothing to add */
    {"\x70\x00", 2, false, 0},                /* a register that is not known */
    {"\x31\x31\x9c", 3, false, 0},            /* not for unwind tables */
};

START_TEST(an_expression_gives_its_value_or_fails) {
  struct registers registers = {.values = {[7] = 0x1000, [16] = 0x40c},
                                .known = register_bit(7) | register_bit(16)};
  const unsigned char *code = (const unsigned char *)EXPRESSIONS[_i].code;
  uint64_t result = 0;
  bool succeeded = dwarf_expression_run(
      test_program, (struct cursor){code, code + EXPRESSIONS[_i].size}, &registers, NULL, &result);
  ck_assert_int_eq(succeeded, EXPRESSIONS[_i].succeeds);
  if (succeeded)
    ck_assert_uint_eq(result, EXPRESSIONS[_i].result);
}
END_TEST

void add_unwinding_tests(TCase *tests) {
  tcase_add_test(tests, a_real_stack_is_unwound_to_its_end_by_the_tables);
  tcase_add_test(tests, a_signal_handler_is_crossed_and_gives_the_fault);
  tcase_add_test(tests, callers_of_code_with_no_tables_are_guessed);
  tcase_add_test(tests, a_frame_that_an_expression_describes_is_unwound);
  tcase_add_loop_test(tests, an_expression_gives_its_value_or_fails, 0, COUNT_OF(EXPRESSIONS));
  tcase_add_test(tests, unreadable_or_senseless_tables_are_no_error);
}
