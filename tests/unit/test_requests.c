#include "analysis/diff.h"
#include "base/attempt.h"
#include "fake.h"
#include "program/lifecycle.h"
#include "program/memory.h"

#include <sanitizer/asan_interface.h>
#include <string.h>

enum { WILD = 8 };

START_TEST(the_first_error_stands_and_later_reads_touch_nothing) {
  uint64_t word = fake_put(&(uint64_t){7}, sizeof word);
  memory_word(test_program, WILD);
  fake.bytes_read = 0;
  ck_assert(!request_refuse(request, "a later complaint"));
  ck_assert_uint_eq(memory_word(test_program, word), 0);
  ck_assert_uint_eq(fake.bytes_read, 0);
  ck_assert_str_eq(request->error.message, "cannot read 0x8");
}
END_TEST

START_TEST(an_attempt_forgives_only_the_kinds_that_it_names) {
  struct attempt attempt = attempt_begin(request);
  ck_assert(attempt_end(attempt, ERRORS_OF_A_WILD_POINTER));

  memory_word(test_program, WILD);
  ck_assert(!attempt_end(attempt, ERRORS_OF_A_WILD_POINTER));
  ck_assert(request_ok(request));

  memory_word(test_program, WILD);
  ck_assert(!attempt_end(attempt, ERROR_REFUSED));
  ck_assert_int_eq(request->error.kind, ERROR_UNMAPPED);
}
END_TEST

START_TEST(an_attempt_never_forgives_an_earlier_error) {
  struct error failure;
  memory_word(test_program, WILD);
  ck_assert(!attempt_end_keeping(attempt_begin(request), ERRORS_OF_ANY_KIND, &failure));
  ck_assert_int_eq(failure.kind, ERROR_NONE);
  ck_assert_int_eq(request->error.kind, ERROR_UNMAPPED);
}
END_TEST

START_TEST(an_attempt_never_forgives_an_interrupt) {
  struct attempt attempt = attempt_begin(request);
  fake.interrupt = true;
  memory_word(test_program, FAKE_BASE);
  ck_assert(!attempt_end(attempt, ERRORS_OF_ANY_KIND));
  ck_assert_int_eq(request->error.kind, ERROR_INTERRUPTED);
}
END_TEST

START_TEST(a_forgiven_error_can_be_restored) {
  struct error failure;
  struct attempt attempt = attempt_begin(request);
  memory_word(test_program, WILD);
  attempt_end_keeping(attempt, ERROR_UNMAPPED, &failure);
  ck_assert(request_ok(request));
  attempt_restore(request, &failure);
  ck_assert_int_eq(request->error.kind, ERROR_UNMAPPED);
  ck_assert_str_eq(request->error.message, "cannot read 0x8");
}
END_TEST

static bool is_freed(const void *allocation) {
  return __asan_address_is_poisoned(allocation);
}

static const char *allocate_in_scratch(const char **kept) {
  WITH_SCRATCH(request);
  *kept = arena_format(&request->results, "kept");
  return arena_format(request->arena, "inner");
}

START_TEST(each_scratch_block_frees_only_its_own) {
  const char *before = arena_format(request->arena, "before");
  const char *outer, *kept;
  {
    WITH_SCRATCH(request);
    outer = arena_format(request->arena, "outer");
    struct arena *own = request->arena;
    ck_assert(is_freed(allocate_in_scratch(&kept)));
    ck_assert_ptr_eq(request->arena, own);
    ck_assert_str_eq(outer, "outer");
  }
  ck_assert(is_freed(outer));
  ck_assert_ptr_eq(request->arena, &request->results);
  ck_assert_str_eq(before, "before");
  ck_assert_str_eq(kept, "kept");
}
END_TEST

static void count_release(void *count) {
  *(int *)count += 1;
}

/* Jumping out of a block skips its cleanup. */
START_TEST(running_out_of_memory_in_a_scratch_block_leaks_nothing) {
  static jmp_buf out_of_memory;
  static struct request own;
  static const char *allocation;
  static int releases;
  request_begin(&own, NULL, &out_of_memory);
  request_on_end(&own, count_release, &releases);
  if (!setjmp(out_of_memory)) {
    WITH_SCRATCH(&own);
    allocation = arena_format(own.arena, "scratch");
    arena_alloc(own.arena, SIZE_MAX, 2);
    ck_abort_msg("the allocation returned");
  }
  request_end(&own);
  ck_assert(is_freed(allocation));
  request_end(&own);
  ck_assert_int_eq(releases, 1);
}
END_TEST

/* The two have different bytes at the same addresses, which a shared cache could confuse. */
START_TEST(one_request_compares_the_tensors_of_two_programs) {
  static struct fake other_fake;
  struct tensor *ours = RAMP(2, 3);
  other_fake = fake;
  memcpy(other_fake.memory + 4 * sizeof(float), &(float){6.5F}, sizeof(float));
  struct tl_host host = fake_host();
  host.context = &other_fake;
  struct program other;
  program_init(&other, &host, request->results.out_of_memory);
  program_join_request(&other, request);
  struct tensor *theirs = tensor_copy(request, ours);
  theirs->space = other.memory;

  struct difference difference;
  ck_assert(
      diff_run(request, ours, theirs, (struct tolerance){0}, (struct scan_means){0}, &difference));
  ck_assert_int_eq(difference.count, 6);
  ck_assert_int_eq(difference.mismatched, 1);
  ck_assert_int_eq(difference.first_mismatch, 4);
  ck_assert_ldouble_eq(difference.largest, 2.5);

  memory_word(&other, WILD);
  ck_assert_msg(!request_ok(test_program->request), "they share the request's error");
  program_deinit(&other);
}
END_TEST

void add_request_tests(TCase *tests) {
  tcase_add_test(tests, the_first_error_stands_and_later_reads_touch_nothing);
  tcase_add_test(tests, an_attempt_forgives_only_the_kinds_that_it_names);
  tcase_add_test(tests, an_attempt_never_forgives_an_earlier_error);
  tcase_add_test(tests, an_attempt_never_forgives_an_interrupt);
  tcase_add_test(tests, a_forgiven_error_can_be_restored);
  tcase_add_test(tests, each_scratch_block_frees_only_its_own);
  tcase_add_test(tests, running_out_of_memory_in_a_scratch_block_leaks_nothing);
  tcase_add_test(tests, one_request_compares_the_tensors_of_two_programs);
}
