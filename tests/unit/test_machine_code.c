#include "arch/x86_64/registers.h"
#include "arch/x86_64/x86_64.h"
#include "base/numbers.h"
#include "fake.h"

enum { START = 0x1000, NOT_FOUND = 0 };

/* The bytes are those that GCC and Clang made of ggml's function that returns "CPU". */
static const struct {
  unsigned char code[32];
  uint64_t address;
} FUNCTIONS[] = {
    {"\x48\x8d\x05\x10\x00\x00\x00\xc3", START + 7 + 0x10},                     /* PIE */
    {"\xb8\x5a\xdb\x44\x00\xc3", 0x44db5a},                                     /* -O2 */
    {"\xf3\x0f\x1e\xfa\xb8\x69\xd4\x44\x00\xc3", 0x44d469},                     /* with CET */
    {"\x55\x48\x89\xe5\x48\x89\x7d\xf8\xb8\xb8\xe7\x44\x00\x5d\xc3", 0x44e7b8}, /* GCC -O0 */
    {"\x55\x48\x89\xe5\x48\x89\x7d\xf8\x48\xb8\x5a\xdb\x44\0\0\0\0\0\x5d\xc3", 0x44db5a},
    /* One that returns a member, followed by the next function. */
    {"\x48\x8b\x47\x38\xc3\xb8\x80\x00\x00\x00\xc3", NOT_FOUND},
};

START_TEST(a_returned_literal_is_found_with_or_without_pie) {
  struct machine_code function = {
      .address = START, .bytes = FUNCTIONS[_i].code, .size = sizeof FUNCTIONS[_i].code};
  uint64_t address;
  if (!x86_64_architecture.find_returned_address(function, &address))
    address = NOT_FOUND;
  ck_assert_uint_eq(address, FUNCTIONS[_i].address);
}
END_TEST

static const struct {
  unsigned char code[PROLOGUE_BYTES_LIMIT];
  size_t size;
  int grown;
} PROLOGUES[] = {
    {"", 0, 0},
    {"\xf3\x0f\x1e\xfa\x55\x48\x89\xe5", 8, 8},     /* endbr64; push rbp; mov rbp, rsp */
    {"\x41\x57\x53\x48\x83\xec\x28", 7, 16 + 0x28}, /* push r15; push rbx; sub rsp, 0x28 */
    {"\x48\x81\xec\x08\x01\x00\x00", 7, 0x108},     /* sub rsp, 0x108 */
    {"\x55\x48\x89\xf7", 4, -1},                    /* mov rdi, rsi loses an argument */
    {"\x48\x83\xec\x80", 4, -1},                    /* sub rsp, -128 shrinks the stack */
    {"\x55\x48\x89\xe5", 3, -1},                    /* inside an instruction */
};

START_TEST(only_a_prologue_leaves_the_arguments_in_place) {
  const struct convention *convention = x86_64_architecture.convention;
  struct prologue prologue = {0};
  bool is_one = convention->follow_prologue(PROLOGUES[_i].code, PROLOGUES[_i].size, &prologue);
  ck_assert_int_eq(is_one ? prologue.grown_bytes : -1, PROLOGUES[_i].grown);
}
END_TEST

START_TEST(an_argument_that_does_not_fit_leaves_its_register_to_the_next) {
  const struct convention *convention = x86_64_architecture.convention;
  struct placing placing = {.general_registers = 5};
  struct word_place places[PASSED_WORD_LIMIT];
  convention->place_argument(&placing, (struct passed_type){.words = 2}, places);
  ck_assert(places[0].kind == ON_STACK && places[1].kind == ON_STACK && places[1].number == 8);
  convention->place_argument(&placing, (struct passed_type){.words = 2, .float_words = 1}, places);
  ck_assert(places[0].kind == IN_FLOAT_REGISTER && places[0].number == 0);
  ck_assert(places[1].kind == IN_GENERAL_REGISTER && places[1].number == R9);
  convention->place_argument(&placing, (struct passed_type){.words = 1}, places);
  ck_assert(places[0].kind == ON_STACK && places[0].number == 16);
}
END_TEST

void add_machine_code_tests(TCase *tests) {
  tcase_add_loop_test(tests, only_a_prologue_leaves_the_arguments_in_place, 0, COUNT_OF(PROLOGUES));
  tcase_add_test(tests, an_argument_that_does_not_fit_leaves_its_register_to_the_next);
  tcase_add_loop_test(tests, a_returned_literal_is_found_with_or_without_pie, 0,
                      COUNT_OF(FUNCTIONS));
}
