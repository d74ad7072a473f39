#include "base/numbers.h"
#include "fake.h"
#include "memory/buffer_space.h"
#include "memory/file_space.h"
#include "program/memory.h"
#include "render/repr.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct space *space_maker(const void *bytes, size_t size);

static struct space *make_buffer(const void *bytes, size_t size) {
  return buffer_space_create(request->arena, bytes, size);
}

static struct space *make_file(const void *bytes, size_t size) {
  int file = memfd_create("space", 0);
  ck_assert_int_eq(write(file, bytes, size), (ssize_t)size);
  uint64_t length;
  struct space *space =
      file_space_open(request, arena_format(request->arena, "/proc/self/fd/%d", file), &length);
  close(file);
  ck_assert_uint_eq(length, size);
  return space;
}

static space_maker *const MAKERS[] = {make_buffer, make_file};

START_TEST(a_read_past_the_end_gives_zeros_and_names_the_offset) {
  struct space *space = MAKERS[_i]("\1\2\3\4\5", 5);
  char bytes[8];
  ck_assert_uint_eq(space_read_unsigned(space, request, 3, 2), 0x0504);
  ck_assert_uint_eq(space_read_some(space, request, 3, bytes, sizeof bytes), 2);
  ck_assert_uint_eq(space_read_some(space, request, UINT64_MAX, bytes, sizeof bytes), 0);
  ck_assert(request_ok(request));
  ck_assert_uint_eq(space_read_unsigned(space, request, 3, 4), 0);
  ck_assert_int_eq(request->error.kind, ERROR_UNMAPPED);
  assert_contains(request->error.message, "cannot read 4 bytes at offset 3 of ");
}
END_TEST

START_TEST(a_tensor_outside_the_program_prints_without_reading_it) {
  static const int16_t NUMBERS[] = {9, 1, -2, 3};
  struct tensor *tensor =
      tensor_over(request, dtype_named("int16"), MAKERS[_i](NUMBERS, sizeof NUMBERS),
                  sizeof *NUMBERS, 1, &(int64_t){3});
  struct print_options options = default_options();
  ck_assert_str_eq(repr_render(request, tensor, &options),
                   "tensor([ 1, -2,  3], dtype=torch.int16)");
  ck_assert_uint_eq(fake.bytes_read, 0);
}
END_TEST

START_TEST(only_a_program_can_be_written) {
  ck_assert(!space_write(MAKERS[_i]("a", 1), request, 0, "b", 1));
  assert_contains(request->error.message, "it cannot be set");
}
END_TEST

START_TEST(a_file_is_closed_when_the_request_ends) {
  int lowest_free = dup(STDERR_FILENO);
  close(lowest_free);
  uint64_t size;
  {
    WITH_SCRATCH(request);
    ck_assert_ptr_nonnull(file_space_open(request, "/dev/null", &size));
  }
  ck_assert_int_ne(fcntl(lowest_free, F_GETFD), -1);
  next_request();
  ck_assert_int_eq(fcntl(lowest_free, F_GETFD), -1);
}
END_TEST

START_TEST(a_missing_file_is_named) {
  uint64_t size;
  ck_assert_ptr_null(file_space_open(request, "/dev/null/absent", &size));
  assert_contains(request->error.message, "cannot open /dev/null/absent: ");
}
END_TEST

START_TEST(a_copied_pointer_leads_into_the_program) {
  uint64_t address = fake_put(&(int16_t){-5}, sizeof(int16_t));
  struct type *type =
      type_pointer_to(test_program, type_create(test_program, TL_TYPE_SIGNED, 2, "short"));
  struct value pointer = value_from_bytes(test_program, type, &address, sizeof address);
  ck_assert_int_eq(value_integer(test_program, value_target(test_program, pointer)), -5);
  ck_assert_uint_eq(value_require_address(test_program, pointer), 0);
  assert_contains(request->error.message, "is not a live object");
}
END_TEST

START_TEST(neighbours_share_a_read_within_one_request_only) {
  uint64_t pair = fake_put((uint64_t[]){1, 2}, 2 * sizeof pair);
  ck_assert_uint_eq(memory_word(test_program, pair), 1);
  ck_assert_uint_eq(memory_word(test_program, pair + sizeof pair), 2);
  ck_assert_uint_eq(fake.bytes_read, CACHE_LINE_BYTES);
  *(uint64_t *)fake_at(pair) = 3;
  next_request();
  ck_assert_uint_eq(memory_word(test_program, pair), 3);
}
END_TEST

void add_space_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_read_past_the_end_gives_zeros_and_names_the_offset, 0,
                      COUNT_OF(MAKERS));
  tcase_add_loop_test(tests, a_tensor_outside_the_program_prints_without_reading_it, 0,
                      COUNT_OF(MAKERS));
  tcase_add_loop_test(tests, only_a_program_can_be_written, 0, COUNT_OF(MAKERS));
  tcase_add_test(tests, a_file_is_closed_when_the_request_ends);
  tcase_add_test(tests, a_missing_file_is_named);
  tcase_add_test(tests, a_copied_pointer_leads_into_the_program);
  tcase_add_test(tests, neighbours_share_a_read_within_one_request_only);
}
