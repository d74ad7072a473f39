#include "base/numbers.h"
#include "fake.h"
#include "memory/pagemap.h"
#include "search/sweep.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const uint64_t PAGE = SMALLEST_PAGE_BYTES;
static const uint64_t BLOCK = 256 << 10;

/* Only its last word tells it from any other polymorphic object. */
static const uint64_t OBJECT[] = {0x7f0012345678, 0, 0, 0, 0, 0xfeedfacecafebeef};

static bool ends_as_the_object(const void *context, const unsigned char *object) {
  return memcmp(object + sizeof *OBJECT, (const uint64_t *)context + 1,
                sizeof OBJECT - sizeof *OBJECT) == 0;
}

static const struct object_filter FILTER = {
    .object_size = sizeof OBJECT, .is_plausible = ends_as_the_object, .context = OBJECT};
static const int THREADS[] = {1, 2, 7};

static struct candidates sweep(const struct regions *regions, int threads) {
  struct sweep_plan plan = {.regions = regions, .filter = &FILTER, .threads = threads};
  return sweep_run(test_program, &plan, request->arena);
}

/* Memory of this process, which the program is made to read directly. */
static char *map_blocks(size_t count) {
  char *bytes =
      mmap(NULL, count * BLOCK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ck_assert_ptr_ne(bytes, MAP_FAILED);
  test_program->memory = own_memory();
  return bytes;
}

START_TEST(objects_are_found_once_across_every_edge) {
  char *bytes = map_blocks(12);
  uint64_t base = (uintptr_t)bytes;
  struct address_range ranges[] = {{base, base + 3 * BLOCK + PAGE},
                                   {base + 3 * BLOCK + PAGE, base + 5 * BLOCK},
                                   {base + 6 * BLOCK, base + 11 * BLOCK}};
  const uint64_t found[] = {
      0,
      PAGE - 16,                 /* across two pages */
      BLOCK - sizeof OBJECT,     /* the last of a block */
      BLOCK,                     /* the first of the next */
      2 * BLOCK - 32,            /* across two blocks */
      3 * BLOCK + PAGE - 16,     /* across two regions */
      5 * BLOCK - sizeof OBJECT, /* the last of a region */
      6 * BLOCK,
      9 * BLOCK + 63 * PAGE, /* after pages that were never written */
  };
  const uint64_t ignored[] = {
      2 * PAGE + 8,     /* no allocator would put it there */
      5 * BLOCK + PAGE, /* between the regions */
      11 * BLOCK - 16,  /* its end is unreadable */
  };
  for (size_t i = 0; i < COUNT_OF(found); i++)
    memcpy(bytes + found[i], OBJECT, sizeof OBJECT);
  for (size_t i = 0; i < COUNT_OF(ignored); i++)
    memcpy(bytes + ignored[i], OBJECT, sizeof OBJECT);
  ck_assert_int_eq(mprotect(bytes + 11 * BLOCK, BLOCK, PROT_NONE), 0);

  struct regions regions = {.items = ranges, .count = COUNT_OF(ranges)};
  struct candidates candidates = sweep(&regions, THREADS[_i]);
  ck_assert(request_ok(request));
  ck_assert_uint_eq(candidates.unread_bytes, 0);
  ck_assert_uint_eq(candidates.count, COUNT_OF(found));
  for (size_t i = 0; i < COUNT_OF(found); i++)
    ck_assert_uint_eq(candidates.addresses[i] - base, found[i]);
}
END_TEST

/* The objects touch, and their size does not divide a block, so every sort of overlap occurs. */
START_TEST(the_workers_findings_come_in_order) {
  enum { BLOCKS = 40 };
  char *bytes = map_blocks(BLOCKS);
  size_t count = BLOCKS * BLOCK / sizeof OBJECT;
  for (size_t i = 0; i < count; i++)
    memcpy(bytes + i * sizeof OBJECT, OBJECT, sizeof OBJECT);
  struct address_range range = {(uintptr_t)bytes, (uintptr_t)bytes + BLOCKS * BLOCK};
  struct candidates candidates = sweep(&(struct regions){.items = &range, .count = 1}, THREADS[_i]);
  ck_assert_uint_eq(candidates.count, count);
  size_t misplaced = 0;
  for (size_t i = 0; i < count; i++)
    misplaced += candidates.addresses[i] != range.start + i * sizeof OBJECT;
  ck_assert_uint_eq(misplaced, 0);
}
END_TEST

static struct candidates sweep_fake(uint64_t size) {
  struct address_range range = {FAKE_BASE, FAKE_BASE + size};
  return sweep(&(struct regions){.items = &range, .count = 1}, 0);
}

START_TEST(the_first_word_must_be_able_to_point_to_a_vtable) {
  const uint64_t impossible[] = {0, 0x1000, OBJECT[0] + 1, OBJECT[0] | UINT64_C(1) << 55};
  for (size_t i = 0; i < COUNT_OF(impossible); i++)
    *(uint64_t *)fake_at(fake_put(OBJECT, sizeof OBJECT)) = impossible[i];
  uint64_t real = fake_put(OBJECT, sizeof OBJECT);
  struct candidates candidates = sweep_fake(FAKE_SIZE);
  ck_assert_uint_eq(candidates.count, 1);
  ck_assert_uint_eq(candidates.addresses[0], real);
}
END_TEST

START_TEST(unreadable_memory_is_counted_and_is_no_error) {
  fake_put(OBJECT, sizeof OBJECT);
  struct candidates candidates = sweep_fake(FAKE_SIZE + BLOCK + PAGE);
  ck_assert(request_ok(request));
  ck_assert_uint_eq(candidates.count, 1);
  ck_assert_uint_eq(candidates.unread_bytes, BLOCK + PAGE);
}
END_TEST

START_TEST(an_interrupt_ends_the_sweep) {
  fake.interrupt = true;
  sweep_fake(FAKE_SIZE);
  ck_assert_int_eq(request->error.kind, ERROR_INTERRUPTED);
}
END_TEST

/* Each object comes after its data, as glibc leaves them, so only the last is near an end. */
enum { DATA_BYTES = 1 << 20, PAIR_BYTES = DATA_BYTES + 4096, PAIR_COUNT = 64 };

static bool is_always_large(const void *context, const unsigned char *object, uint64_t count) {
  (void)context, (void)object, (void)count;
  return true;
}

static struct address_range data_before(void *context, uint64_t candidate) {
  (void)context;
  return (struct address_range){candidate - DATA_BYTES, candidate};
}

START_TEST(known_data_is_passed_over) {
  char *bytes = map_blocks((size_t)PAIR_COUNT * PAIR_BYTES / BLOCK + 1);
  struct address_range range = {(uintptr_t)bytes,
                                (uintptr_t)bytes + (size_t)PAIR_COUNT * PAIR_BYTES};
  memset(bytes, 0xff, range.end - range.start);
  for (size_t i = 0; i < PAIR_COUNT; i++) {
    memcpy(bytes + i * PAIR_BYTES + DATA_BYTES, OBJECT, sizeof OBJECT);
    memcpy(bytes + i * PAIR_BYTES + DATA_BYTES / 2 + 3 * PAGE, OBJECT, sizeof OBJECT); /* a decoy */
  }
  struct object_filter filter = FILTER;
  filter.is_as_large_as = is_always_large;
  struct sweep_plan plan = {.regions = &(struct regions){.items = &range, .count = 1},
                            .filter = &filter,
                            .threads = THREADS[_i],
                            .data_of = data_before};
  struct candidates candidates = sweep_run(test_program, &plan, request->arena);
  ck_assert_uint_eq(candidates.count, PAIR_COUNT);
  for (size_t i = 0; i < PAIR_COUNT; i++)
    ck_assert_uint_eq(candidates.addresses[i], range.start + i * PAIR_BYTES + DATA_BYTES);
}
END_TEST

START_TEST(objects_deep_in_what_looks_like_data_are_found) {
  enum { BLOCKS = 200, COUNT = 9 };
  char *bytes = map_blocks(BLOCKS);
  struct address_range range = {(uintptr_t)bytes, (uintptr_t)bytes + BLOCKS * BLOCK};
  memset(bytes, 0xff, BLOCKS * BLOCK);
  uint64_t places[COUNT];
  for (uint64_t i = 0; i < COUNT; i++) {
    places[i] = (20 * i + 7) * BLOCK + 16 * (uint64_t)random_below((int64_t)BLOCK);
    memcpy(bytes + places[i], OBJECT, sizeof OBJECT);
  }
  struct candidates candidates = sweep(&(struct regions){.items = &range, .count = 1}, THREADS[_i]);
  ck_assert_uint_eq(candidates.count, COUNT);
  for (size_t i = 0; i < COUNT; i++)
    ck_assert_uint_eq(candidates.addresses[i] - range.start, places[i]);
}
END_TEST

/* With `asks`, as the process's space does; otherwise as it does on an older kernel. */
static struct address_range first_written(struct address_range range, bool asks) {
  struct address_range found = {range.start, range.start};
  while (found.start == found.end && found.end < range.end) {
    struct address_range rest = {found.end, range.end};
    found = asks ? space_next_written(own_memory(), request, rest, BLOCK)
                 : pagemap_read(request, getpid(), rest, BLOCK);
    ck_assert_uint_gt(found.end, rest.start);
  }
  return found;
}

START_TEST(written_pages_are_found_in_a_vast_mapping) {
  const uint64_t size = UINT64_C(40) << 30;
  const uint64_t page = (uint64_t)getpagesize();
  char *bytes =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ck_assert_ptr_ne(bytes, MAP_FAILED);
  madvise(bytes, size, MADV_NOHUGEPAGE); /* it fails where the kernel has none anyway */
  /* This keeps it from being joined to a neighbour. */
  ck_assert_int_eq(madvise(bytes, size, MADV_DONTFORK), 0);
  struct address_range range = {(uintptr_t)bytes, (uintptr_t)bytes + size};
  ck_assert_uint_eq(first_written(range, _i).start, range.end);
  bytes[size / 2 + 5] = bytes[size / 2 + page] = bytes[size - 1] = 1;
  struct address_range found = first_written(range, _i);
  ck_assert_uint_eq(found.start - range.start, size / 2);
  ck_assert_uint_eq(found.end - found.start, 2 * page);
  found = first_written((struct address_range){found.end, range.end}, _i);
  ck_assert_uint_eq(found.start, range.end - page);
}
END_TEST

void add_sweep_tests(TCase *tests) {
  tcase_add_loop_test(tests, objects_are_found_once_across_every_edge, 0, COUNT_OF(THREADS));
  tcase_add_loop_test(tests, the_workers_findings_come_in_order, 0, COUNT_OF(THREADS));
  tcase_add_loop_test(tests, known_data_is_passed_over, 0, COUNT_OF(THREADS));
  tcase_add_loop_test(tests, objects_deep_in_what_looks_like_data_are_found, 0, COUNT_OF(THREADS));
  tcase_add_loop_test(tests, written_pages_are_found_in_a_vast_mapping, 0, 2);
  tcase_add_test(tests, the_first_word_must_be_able_to_point_to_a_vtable);
  tcase_add_test(tests, unreadable_memory_is_counted_and_is_no_error);
  tcase_add_test(tests, an_interrupt_ends_the_sweep);
}
