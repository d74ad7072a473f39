/* The bytes are those that GCC and Clang made of ggml's function that returns "CPU". */
#include "arch/x86_64/x86_64.h"
#include "base/numbers.h"
#include "fake.h"

enum { START = 0x1000, NOT_FOUND = 0 };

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

void add_machine_code_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_returned_literal_is_found_with_or_without_pie, 0,
                      COUNT_OF(FUNCTIONS));
}
