#include "base/numbers.h"
#include "fake.h"
#include "memory/core_open.h"
#include "memory/core_space.h"
#include "program/memory.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, WHOLE = 0x1000, HALF_DUMPED = 0x2000, CUT_OFF = 0x9000 };

/* Two neighbouring segments, of which the second is half dumped, then one that a cut may reach. */
static struct {
  Elf64_Ehdr file;
  Elf64_Phdr segments[3];
  char bytes[3][PAGE];
} image;

static const char *find_no_library(void *context, const struct core_mapping *mapping) {
  (void)context, (void)mapping;
  return NULL;
}

static bool open_image(size_t size, int pid) {
  int file = memfd_create("core", 0);
  char path[64];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  ck_assert_int_eq(write(file, &image, size), (ssize_t)size);
  next_request();
  core_file_close(test_program->core);
  test_program->core = core_file_open(&test_program->lasting, path, pid, &request->error);
  close(file);
  if (test_program->core)
    test_program->memory = core_space_create(&test_program->lasting, test_program->core, "",
                                             (struct library_finder){.find = find_no_library});
  return test_program->core;
}

static void make_image(void) {
  image.file =
      (Elf64_Ehdr){{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   ET_CORE,
                   EM_X86_64,
                   EV_CURRENT,
                   .e_phoff = sizeof image.file,
                   .e_ehsize = sizeof image.file,
                   .e_phentsize = sizeof(Elf64_Phdr),
                   .e_phnum = 3};
  const uint64_t addresses[] = {WHOLE, HALF_DUMPED, CUT_OFF};
  for (size_t i = 0; i < 3; i++) {
    image.segments[i] =
        (Elf64_Phdr){PT_LOAD,      PF_R | PF_W,      (uint64_t)(image.bytes[i] - (char *)&image),
                     addresses[i], .p_filesz = PAGE, .p_memsz = i == 1 ? 2 * PAGE : PAGE};
    memset(image.bytes[i], (int)i + 1, PAGE);
  }
}

static const char *why_not(uint64_t address) {
  char bytes[4];
  ck_assert(!space_read(test_program->memory, request, READ_DATA, address, bytes, sizeof bytes));
  return reason_from_error(request);
}

START_TEST(a_read_may_span_segments_but_not_holes) {
  make_image();
  ck_assert(open_image(sizeof image - 100, 0));
  ck_assert_uint_eq(memory_unsigned(test_program, HALF_DUMPED - 1, 2), 0x0201);
  ck_assert_uint_eq(memory_unsigned(test_program, CUT_OFF, 1), 3);
  ck_assert_str_eq(why_not(HALF_DUMPED + PAGE - 2),
                   "<not in core: the pages at 0x3000 were not dumped>");
  ck_assert_str_eq(why_not(CUT_OFF + PAGE - 102),
                   "<not in core: the core is cut short before 0x9f9c>");
  ck_assert_str_eq(why_not(0x7000), "<not in core: nothing was dumped at 0x7000>");
  memory_word(test_program, 0x7000);
  ck_assert_str_eq(reason_from_error(request), "<invalid: 0x7000 is not mapped>");
}
END_TEST

START_TEST(a_gap_in_a_mapped_file_is_not_read_from_it) {
  make_image();
  image.segments[0].p_flags = 0;
  image.segments[0].p_filesz = 0;
  ck_assert(open_image(sizeof image, 0));
  test_program->core->mappings = &(struct core_mapping){WHOLE, PAGE, 0, "/proc/self/exe"};
  test_program->core->mapping_count = 1;
  request->from_disk = true;
  ck_assert_str_eq(why_not(WHOLE), "<invalid: 0x1000 is not mapped>");
}
END_TEST

START_TEST(other_files_are_refused) {
  make_image();
  ck_assert(!open_image(sizeof image, 1234));
  assert_contains(request->error.message, "no longer the core that the debugger opened");
  image.file.e_type = ET_DYN;
  ck_assert(!open_image(sizeof image, 0));
  assert_contains(request->error.message, "is not an ELF core file");
}
END_TEST

static const struct {
  uint16_t machine;
  const char *complaint;
} FOREIGN[] = {
    {EM_PPC64, "is for ppc64, and tensorloupe reads only x86-64 and aarch64"},
    {EM_RISCV, "is for RISC-V"},
    {12345, "is for ELF machine 12345"},
};

START_TEST(a_core_of_another_architecture_is_refused_by_name) {
  make_image();
  ck_assert(open_image(sizeof image, 0));
  image.file.e_machine = FOREIGN[_i].machine;
  ck_assert(!open_image(sizeof image, 0));
  ck_assert_int_eq(request->error.kind, ERROR_REFUSED);
  assert_contains(request->error.message, FOREIGN[_i].complaint);
}
END_TEST

START_TEST(a_cut_anywhere_never_gives_wrong_bytes) {
  make_image();
  for (size_t size = 0; size < sizeof image; size += size < 400 ? 1 : 509) {
    uint64_t byte = open_image(size, 0) ? memory_unsigned(test_program, CUT_OFF, 1) : 0;
    ck_assert_int_eq(request_ok(request), size > sizeof image - PAGE);
    ck_assert(!request_ok(request) || byte == 3);
  }
}
END_TEST

void add_core_tests(TCase *tests) {
  tcase_add_test(tests, a_read_may_span_segments_but_not_holes);
  tcase_add_test(tests, a_gap_in_a_mapped_file_is_not_read_from_it);
  tcase_add_test(tests, other_files_are_refused);
  tcase_add_loop_test(tests, a_core_of_another_architecture_is_refused_by_name, 0,
                      COUNT_OF(FOREIGN));
  tcase_add_test(tests, a_cut_anywhere_never_gives_wrong_bytes);
}
