/* The census knows no framework, so these give it a toy one. */
#include "fake.h"
#include "program/memory.h"
#include "search/taking.h"

#include <string.h>

enum { TOY_VTABLE = 0x7000000, OTHER_VTABLE = 0x8000000 };

struct toy_storage {
  uint64_t references, bytes;
};

/* A tensor of `count` bytes. */
struct toy {
  uint64_t vtable, storage, gradient;
  int64_t count;
  bool is_freed, is_parameter, is_view;
  enum error_kind roles_error; /* what reading its roles fails with */
};

static bool has_vtable(const void *vtable, const unsigned char *object) {
  return memcmp(object, vtable, sizeof(uint64_t)) == 0;
}

static bool recognise_toy(struct program *looked_at, struct object_filter *filter,
                          const char **why_absent) {
  static const uint64_t VTABLE = TOY_VTABLE;
  (void)looked_at, (void)why_absent;
  *filter = (struct object_filter){
      .object_size = sizeof(struct toy), .is_plausible = has_vtable, .context = &VTABLE};
  return true;
}

static bool recognise_other(struct program *looked_at, struct object_filter *filter,
                            const char **why_absent) {
  static const uint64_t VTABLE = OTHER_VTABLE;
  (void)looked_at, (void)why_absent;
  *filter = (struct object_filter){
      .object_size = sizeof(struct toy), .is_plausible = has_vtable, .context = &VTABLE};
  return true;
}

static bool recognise_nothing(struct program *looked_at, struct object_filter *filter,
                              const char **why_absent) {
  (void)looked_at, (void)filter;
  *why_absent = "it is not loaded";
  return false;
}

static struct toy load_toy(struct program *looked_at, uint64_t object) {
  struct toy toy;
  memory_read(looked_at, object, &toy, sizeof toy);
  return toy;
}

static struct tensor *read_toy(struct program *looked_at, uint64_t object) {
  struct toy toy = load_toy(looked_at, object);
  if (!toy.is_freed)
    return tensor_over(request, dtype_named("int8"), looked_at->memory, 0, 1, &toy.count);
  error_set(&request->error, ERROR_INVALID, "the tensor has been freed");
  return tensor_create(request);
}

static uint64_t count_references(struct program *looked_at, uint64_t storage) {
  return memory_word(looked_at, storage + offsetof(struct toy_storage, references));
}

static void read_storage(struct program *looked_at, uint64_t object, struct storage_facts *facts) {
  facts->object = load_toy(looked_at, object).storage;
  facts->bytes = memory_word(looked_at, facts->object + offsetof(struct toy_storage, bytes));
  if (count_references(looked_at, facts->object) == 0)
    error_set(&request->error, ERROR_INVALID, "the storage has been freed");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is the family's */
static void read_roles(struct program *looked_at, uint64_t object, uint64_t *memo,
                       struct roles *roles) {
  (void)memo;
  struct toy toy = load_toy(looked_at, object);
  *roles = (struct roles){
      .gradient = toy.gradient, .is_parameter = toy.is_parameter, .is_view = toy.is_view};
  if (toy.roles_error)
    error_set(&request->error, toy.roles_error, "its roles are out of reach");
}

static const struct family TOY = {.recognise = recognise_toy,
                                  .read = read_toy,
                                  .read_storage = read_storage,
                                  .count_storage_references = count_references,
                                  .read_roles = read_roles};
static const struct family ABSENT = {.recognise = recognise_nothing};

static uint64_t put_storage(uint64_t references, uint64_t bytes) {
  return fake_put(&(struct toy_storage){references, bytes}, sizeof(struct toy_storage));
}

/* By default it is of the toy family, and has a storage of its own. */
static uint64_t put_toy(struct toy toy) {
  if (!toy.vtable)
    toy.vtable = TOY_VTABLE;
  if (!toy.storage)
    toy.storage = put_storage(1, (uint64_t)toy.count);
  return fake_put(&toy, sizeof toy);
}

static struct census take_census(void) {
  static const struct family *const ONLY_TOY[] = {&TOY, NULL};
  struct census census;
  ck_assert_msg(census_take(test_program, ONLY_TOY, (struct search_means){0}, &census), "%s",
                request->error.message);
  return census;
}

START_TEST(what_is_freed_or_wild_is_left_out_without_complaint) {
  uint64_t first = put_toy((struct toy){.count = 3});
  uint64_t freed = put_toy((struct toy){.count = 4, .is_freed = true});
  put_toy((struct toy){.count = 5, .storage = put_storage(0, 5)});
  put_toy((struct toy){.count = 6, .storage = 8});
  uint64_t last = put_toy((struct toy){.count = 7});

  struct census census = take_census();
  ck_assert_uint_eq(census.count, 2);
  ck_assert_uint_eq(census.entries[0].address, first);
  ck_assert_uint_eq(census.entries[1].address, last);
  ck_assert_uint_eq(census.entries[1].storage.bytes, 7);
  ck_assert_str_eq(census.entries[1].device, "cpu");
  ck_assert_int_eq(census_read(&census, &census.entries[1])->sizes[0], 7);
  ck_assert_ptr_null(census_find(&census, freed));
  ck_assert_ptr_null(census.why_incomplete);
  ck_assert(!request->is_partial);
}
END_TEST

START_TEST(a_shared_storage_is_named_by_its_best_claimant) {
  uint64_t storage = put_storage(4, 12);
  const uint64_t worst_first[] = {
      put_toy((struct toy){.storage = storage, .count = 2, .is_view = true}),
      put_toy((struct toy){.storage = storage, .count = 12, .is_view = true}),
      put_toy((struct toy){.storage = storage, .count = 12}),
      put_toy((struct toy){.storage = storage, .count = 4, .is_view = true, .is_parameter = true}),
  };
  struct census census = take_census();
  ck_assert_uint_eq(census.count, 4);
  for (size_t i = 1; i < sizeof worst_first / sizeof *worst_first; i++) {
    const struct census_entry *worse = census_find(&census, worst_first[i - 1]);
    const struct census_entry *better = census_find(&census, worst_first[i]);
    ck_assert_uint_eq(better->storage.object, storage);
    ck_assert_int_lt(census_compare_claims(better, worse), 0);
    ck_assert_int_gt(census_compare_claims(worse, better), 0);
  }
}
END_TEST

START_TEST(a_user_that_its_storage_does_not_count_is_stale) {
  uint64_t reused = put_storage(1, 12);
  uint64_t stale = put_toy((struct toy){.storage = reused, .count = 5});
  uint64_t owner = put_toy((struct toy){.storage = reused, .count = 12});
  uint64_t shared = put_storage(2, 12);
  uint64_t shrunk = put_toy((struct toy){.storage = shared, .count = 5});
  put_toy((struct toy){.storage = shared, .count = 12});

  struct census census = take_census();
  ck_assert_uint_eq(census.count, 3);
  ck_assert_ptr_null(census_find(&census, stale));
  ck_assert_ptr_nonnull(census_find(&census, owner));
  ck_assert_ptr_nonnull(census_find(&census, shrunk));
}
END_TEST

START_TEST(a_gradient_knows_whose_it_is) {
  uint64_t gradient = put_toy((struct toy){.count = 2});
  uint64_t weight = put_toy((struct toy){.count = 2, .gradient = gradient});
  struct census census = take_census();
  ck_assert_uint_eq(census_find(&census, gradient)->gradient_of, weight);
  ck_assert_uint_eq(census_find(&census, weight)->gradient_of, 0);
}
END_TEST

START_TEST(a_part_that_a_core_lacks_makes_the_answer_partial) {
  put_toy((struct toy){.count = 2, .roles_error = ERROR_NOT_IN_CORE});
  put_toy((struct toy){.count = 3});
  struct census census = take_census();
  ck_assert_uint_eq(census.count, 2);
  ck_assert_str_eq(census.why_incomplete, "its roles are out of reach");
  ck_assert(request->is_partial);
}
END_TEST

START_TEST(several_families_merge_in_order_of_address) {
  struct family other = TOY;
  other.recognise = recognise_other;
  for (int64_t i = 0; i < 6; i++)
    put_toy((struct toy){.vtable = i % 2 ? TOY_VTABLE : OTHER_VTABLE, .count = i});
  struct census census;
  const struct family *const families[] = {&TOY, &ABSENT, &other, NULL};
  ck_assert(census_take(test_program, families, (struct search_means){0}, &census));
  ck_assert_uint_eq(census.count, 6);
  for (int64_t i = 0; i < 6; i++) {
    ck_assert_int_eq(census.entries[i].count, i);
    ck_assert_ptr_eq(families[census.entries[i].family], i % 2 ? &TOY : &other);
  }
}
END_TEST

START_TEST(a_program_with_no_framework_says_why) {
  struct census census;
  ck_assert(!census_take(test_program, (const struct family *const[]){&ABSENT, NULL},
                         (struct search_means){0}, &census));
  ck_assert_str_eq(request->error.message, "it is not loaded");
}
END_TEST

static uint64_t stop_number;

static void identify_stop(struct tl_call *call, uint64_t *number) {
  *number = stop_number;
  call->status = stop_number ? TL_OK : TL_FAILED;
}

static size_t count_in_next_request(void) {
  next_request();
  fake.bytes_read = 0;
  return take_census().count;
}

START_TEST(a_search_is_kept_only_while_the_host_vouches_for_the_stop) {
  test_program->host.identify_stop = identify_stop;
  stop_number = 1;
  put_toy((struct toy){.count = 3});
  ck_assert_uint_eq(count_in_next_request(), 1);
  ck_assert_uint_eq(count_in_next_request(), 1);
  ck_assert_uint_eq(fake.bytes_read, 0);
  for (size_t count = 2; count <= 4; count++) {
    put_toy((struct toy){.count = 4});
    stop_number = count == 2 ? 2 : 0;
    ck_assert_uint_eq(count_in_next_request(), count);
  }
}
END_TEST

START_TEST(an_interrupted_search_is_not_kept) {
  static const struct family *const ONLY_TOY[] = {&TOY, NULL};
  test_program->host.identify_stop = identify_stop;
  stop_number = 1;
  put_toy((struct toy){.count = 3});
  struct census census;
  fake.interrupt = true;
  ck_assert(!census_take(test_program, ONLY_TOY, (struct search_means){0}, &census));
  fake.interrupt = false;
  ck_assert_uint_eq(count_in_next_request(), 1);
}
END_TEST

void add_census_tests(TCase *tests) {
  tcase_add_test(tests, a_search_is_kept_only_while_the_host_vouches_for_the_stop);
  tcase_add_test(tests, an_interrupted_search_is_not_kept);
  tcase_add_test(tests, what_is_freed_or_wild_is_left_out_without_complaint);
  tcase_add_test(tests, a_shared_storage_is_named_by_its_best_claimant);
  tcase_add_test(tests, a_user_that_its_storage_does_not_count_is_stale);
  tcase_add_test(tests, a_gradient_knows_whose_it_is);
  tcase_add_test(tests, a_part_that_a_core_lacks_makes_the_answer_partial);
  tcase_add_test(tests, several_families_merge_in_order_of_address);
  tcase_add_test(tests, a_program_with_no_framework_says_why);
}
