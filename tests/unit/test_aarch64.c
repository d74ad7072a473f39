/* Reading aarch64's code, which works on any machine. The words are those of GNU's assembler. */
#include "arch/aarch64/aarch64.h"
#include "arch/supported.h"
#include "base/numbers.h"
#include "fake.h"
#include "memory/core_open.h"
#include "program/frames.h"
#include "program/lifecycle.h"
#include "program/memory.h"
#include "tool/plain_host.h"

enum { START = 0x401000, FAR = 0x59ad68, NOT_FOUND = 0, WORD_LIMIT = 16 };
#define RET 0xd65f03c0

static struct machine_code code_of(const uint32_t words[WORD_LIMIT]) {
  size_t count = 0;
  while (count < WORD_LIMIT && words[count])
    count++;
  return (struct machine_code){START, (const unsigned char *)words, count * sizeof *words};
}

static const struct {
  uint32_t code[WORD_LIMIT];
  uint64_t constant;
} FUNCTIONS[] = {
    {{0xd2e04100, RET}, 0x0208000000000000},             /* the release, in PyTorch 2.8 */
    {{0xd2c02000, 0xf2e040e0, RET}, 0x0207010000000000}, /* and in 2.7, with movk */
    {{0xd503245f, 0xb2009fe0, RET}, 0x00ff00ff00ff00ff}, /* bti, and orr of a pattern */
    {{0x12800020, RET}, 0xfffffffe},                     /* mov w0, -2 */
    {{0xb0000cc0, 0x9135a000, RET}, FAR},                /* adrp and add */
    {{0xd10043ff, 0xf90007e0, 0xb0000cc0, 0x9135a000, 0x910043ff, RET}, FAR}, /* the same at -O0 */
    {{0xf9401c00, RET, 0xd2801000, RET}, NOT_FOUND}, /* a member, and then the next function */
    {{0xd28000a0, 0xb4000041, 0xd28000c0, RET}, NOT_FOUND}, /* 5 or 6 */
    {{0xd2e04100}, NOT_FOUND},                              /* it is cut short */
};

START_TEST(a_returned_constant_is_put_together) {
  uint64_t constant;
  if (!aarch64_architecture.find_returned_int64(code_of(FUNCTIONS[_i].code), &constant))
    constant = NOT_FOUND;
  ck_assert_uint_eq(constant, FUNCTIONS[_i].constant);
}
END_TEST

static bool follow(const uint32_t words[WORD_LIMIT], struct prologue *prologue) {
  struct machine_code code = code_of(words);
  return aarch64_architecture.convention->follow_prologue(code.bytes, code.size, prologue);
}

static void assert_place(struct word_place place, struct word_place expected) {
  ck_assert_int_eq(place.kind, expected.kind);
  ck_assert_int_eq(place.number, expected.number);
}

START_TEST(arguments_are_followed_through_a_prologue) {
  static const uint32_t CODE[WORD_LIMIT] = {
      0xd503233f, /* paciasp */
      0xa9b47bfd, /* stp x29, x30, [sp, -192]! */
      0x910003fd, /* mov x29, sp */
      0xa90153f3, /* stp x19, x20, [sp, 16] */
      0xb0000cd4, /* adrp x20, FAR */
      0xaa0803f3, /* mov x19, x8 */
      0xaa0003f5, /* mov x21, x0 */
      0xf90017e1, /* str x1, [sp, 40] */
      0x9130e280, /* add x0, x20, 0xc38 */
      0xd28000e1, /* mov x1, 7 */
      0x2a0203f6, /* mov w22, w2, which is only half of it */
      0xd2800002, /* mov x2, 0 */
      0x6d0327e8, /* stp d8, d9, [sp, 48] */
  };
  struct prologue prologue = {0};
  ck_assert(follow(CODE, &prologue));
  ck_assert_int_eq(prologue.grown_bytes, 192);
  assert_place(prologue.registers[0], (struct word_place){IN_GENERAL_REGISTER, 21});
  assert_place(prologue.registers[1], (struct word_place){ON_STACK, 40 - 192});
  assert_place(prologue.registers[2], (struct word_place){.kind = NOWHERE});
  assert_place(prologue.registers[8], (struct word_place){IN_GENERAL_REGISTER, 8});
}
END_TEST

static const uint32_t NO_PROLOGUES[][WORD_LIMIT] = {
    {0xf9000001}, /* str x1, [x0] */
    {0xf90007e1}, /* str x1, [sp, 8], which is the caller's */
    {0x927ae53f}, /* and sp, x9, -64 */
    {0x9b017c00}, /* mul x0, x0, x1 */
    {0x94000002}, /* bl */
};

START_TEST(anything_else_ends_a_prologue) {
  ck_assert(!follow(NO_PROLOGUES[_i], &(struct prologue){0}));
}
END_TEST

START_TEST(a_stub_is_known_at_each_of_its_instructions) {
  /* bti c; adrp x16; ldr x17; add x16; autia1716; br x17 */
  static const uint32_t STUB[WORD_LIMIT] = {0xd503245f, 0xb0000cd0, 0xf9400611,
                                            0x91002210, 0xd503219f, 0xd61f0220};
  const struct convention *convention = aarch64_architecture.convention;
  for (size_t i = 0; STUB[i]; i++)
    ck_assert(convention->is_stub_jump((const unsigned char *)&STUB[i]));
  ck_assert(!convention->is_stub_jump((const unsigned char *)FUNCTIONS[4].code));
}
END_TEST

START_TEST(only_a_call_comes_before_a_return_address) {
  static const uint32_t CALLS[] = {0x94000002, 0xd63f0060, 0xd73f0864};  /* bl, blr, blraa */
  static const uint32_t OTHERS[] = {0x14000002, 0xd61f0060, 0xd65f0bff}; /* b, br, retaa */
  for (size_t i = 0; i < COUNT_OF(CALLS); i++) {
    ck_assert(aarch64_architecture.ends_with_call((const unsigned char *)&CALLS[i]));
    ck_assert(!aarch64_architecture.ends_with_call((const unsigned char *)&OTHERS[i]));
  }
}
END_TEST

START_TEST(an_argument_that_does_not_fit_uses_up_the_registers) {
  const struct convention *convention = aarch64_architecture.convention;
  struct placing placing = {.general_registers = 5};
  struct word_place places[PASSED_WORD_LIMIT];
  /* std::optional<double> */
  convention->place_argument(&placing, (struct passed_type){.words = 2, .float_words = 1}, places);
  assert_place(places[0], (struct word_place){IN_GENERAL_REGISTER, 5});
  convention->place_argument(&placing, (struct passed_type){.words = 2}, places);
  assert_place(places[1], (struct word_place){ON_STACK, 8});
  convention->place_argument(&placing, (struct passed_type){.words = 1}, places);
  assert_place(places[0], (struct word_place){ON_STACK, 16});
  convention->place_argument(&placing, (struct passed_type){.words = 1, .float_words = 1}, places);
  assert_place(places[0], (struct word_place){IN_FLOAT_REGISTER, 0});
}
END_TEST

static const struct {
  unsigned char class, order;
  uint16_t stored_machine;
  const char *complaint;
} LOOKALIKES[] = {
    {ELFCLASS64, ELFDATA2MSB, EM_AARCH64 << 8, "it is for big-endian aarch64, and"},
    {ELFCLASS32, ELFDATA2LSB, EM_X86_64, "it is for 32-bit x86-64, and"},
    {ELFCLASS64, ELFDATA2MSB, EM_S390 << 8, "it is for s390, and"},
};

START_TEST(another_width_or_byte_order_is_refused_by_name) {
  Elf64_Ehdr header = {
      .e_ident = {[EI_CLASS] = LOOKALIKES[_i].class, [EI_DATA] = LOOKALIKES[_i].order},
      .e_machine = LOOKALIKES[_i].stored_machine};
  ck_assert(!architecture_require(&header, "it", &request->error));
  assert_contains(request->error.message, LOOKALIKES[_i].complaint);
}
END_TEST

/* tests/fuzz/tiny.cpp has made four calls of one function, which signs its return address. */
START_TEST(a_real_core_is_unwound_through_signed_frames) {
  struct plain_host host = {
      .identity = {.kind = TL_TARGET_CORE, .core_path = "tests/fuzz/tiny-aarch64.core"},
      .architecture = &aarch64_architecture};
  struct core_file *core =
      core_file_open(request->arena, host.identity.core_path, 0, &request->error);
  ck_assert_msg(core, "%s", request->error.message);
  core_file_close(core);
  host.thread = core->threads;
  struct tl_host callbacks = plain_host_callbacks(&host);
  program_deinit(test_program);
  program_init(test_program, &callbacks, request->results.out_of_memory);
  program_join_request(test_program, request);

  struct regions regions = space_list_regions(test_program->memory, request);
  struct frames frames = frames_list(test_program, &regions);
  ck_assert_int_eq(frames.count, 5);
  ck_assert(!frames.items[4].is_guess);
  uint64_t inner_call = frame_pc(test_program, &frames.items[1]);
  ck_assert_uint_eq(frame_pc(test_program, &frames.items[3]), inner_call);
  uint64_t saved = memory_word(test_program, frame_sp(test_program, &frames.items[1]) + 8);
  ck_assert_uint_ne(saved, inner_call);
  ck_assert_uint_eq(code_without_signature(test_program, saved), inner_call);
}
END_TEST

void add_aarch64_tests(TCase *tests) {
  tcase_add_test(tests, a_real_core_is_unwound_through_signed_frames);
  tcase_add_loop_test(tests, a_returned_constant_is_put_together, 0, COUNT_OF(FUNCTIONS));
  tcase_add_test(tests, arguments_are_followed_through_a_prologue);
  tcase_add_loop_test(tests, anything_else_ends_a_prologue, 0, COUNT_OF(NO_PROLOGUES));
  tcase_add_test(tests, a_stub_is_known_at_each_of_its_instructions);
  tcase_add_test(tests, only_a_call_comes_before_a_return_address);
  tcase_add_test(tests, an_argument_that_does_not_fit_uses_up_the_registers);
  tcase_add_loop_test(tests, another_width_or_byte_order_is_refused_by_name, 0,
                      COUNT_OF(LOOKALIKES));
}
