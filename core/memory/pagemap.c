#include "memory/pagemap.h"

#include "base/cleanup.h"
#include "base/numbers.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

static int open_pagemap(int pid) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/pagemap", pid);
  return open(path, O_RDONLY | O_CLOEXEC);
}

static struct address_range clip(struct address_range range, uint64_t start, uint64_t end) {
  start = MIN(MAX(start, range.start), range.end);
  return (struct address_range){.start = start, .end = MIN(MAX(end, start), range.end)};
}

/* ---- Asking. These are the kernel's PAGEMAP_SCAN and its structs, which older headers lack. */

struct scan_question {
  uint64_t size, flags, start, end, walk_end, answers, answer_count, most_pages;
  uint64_t inverted, required, any_of, reported;
};

struct scan_answer {
  uint64_t start, end, categories;
};

enum { IS_OF_A_FILE = 1 << 2, IS_PRESENT = 1 << 3, IS_SWAPPED = 1 << 4, IS_SHARED_ZERO = 1 << 5 };

#define SCAN_PAGES _IOWR('f', 16, struct scan_question)

bool pagemap_ask(int pid, struct address_range range, uint64_t most_bytes,
                 struct address_range *found) {
  uint64_t page_bytes = (uint64_t)getpagesize();
  struct scan_answer answer = {0};
  struct scan_question question = {.size = sizeof question,
                                   .start = range.start - range.start % page_bytes,
                                   .end = range.end + padding_to_multiple(range.end, page_bytes),
                                   .answers = (uintptr_t)&answer,
                                   .answer_count = 1,
                                   .most_pages = (most_bytes - 1) / page_bytes + 1,
                                   .inverted = IS_OF_A_FILE | IS_SHARED_ZERO,
                                   .required = IS_OF_A_FILE | IS_SHARED_ZERO,
                                   .any_of = IS_PRESENT | IS_SWAPPED};
  AUTO_CLOSE int file = open_pagemap(pid);
  int count = ioctl(file, SCAN_PAGES, &question);
  *found = count > 0 ? clip(range, answer.start, answer.end) : clip(range, range.end, range.end);
  return count > 0 || (count == 0 && question.walk_end >= range.end);
}

/* ---- Reading */

static bool page_was_written(uint64_t entry) {
  const uint64_t of_a_file = UINT64_C(1) << 61;
  const uint64_t swapped = UINT64_C(1) << 62;
  const uint64_t present = UINT64_C(1) << 63;
  return (entry & (present | swapped)) && !(entry & of_a_file);
}

/* Gives an empty range at the end if there is no written page. */
static struct address_range read_entries(int file, struct address_range range,
                                         uint64_t most_bytes) {
  enum { MOST_ENTRIES = 4096 };
  uint64_t entries[MOST_ENTRIES];
  uint64_t page_bytes = (uint64_t)getpagesize();
  uint64_t wanted = MIN((most_bytes - 1) / page_bytes + 1, MOST_ENTRIES);
  for (uint64_t page = range.start / page_bytes; page * page_bytes < range.end;) {
    ssize_t size = pread(file, entries, wanted * sizeof *entries, (off_t)(page * sizeof *entries));
    if (size < (ssize_t)sizeof *entries)
      return clip(range, page * page_bytes, range.end);
    size_t count = (size_t)size / sizeof *entries;
    size_t first = 0;
    while (first < count && !page_was_written(entries[first]))
      first++;
    size_t end = first;
    while (end < count && page_was_written(entries[end]))
      end++;
    if (first < count)
      return clip(range, (page + first) * page_bytes, (page + end) * page_bytes);
    page += count;
    wanted = MIN(2 * wanted, MOST_ENTRIES);
  }
  return clip(range, range.end, range.end);
}

static bool is_zero_after(const char *details, const char *label) {
  const char *line = strstr(details, label);
  return line && strtol(line + strlen(label), NULL, 10) == 0;
}

/* Whether the range is in one mapping, which has no page of its own in memory or in swap. */
static bool is_untouched(struct request *request, int pid, struct address_range range) {
  WITH_SCRATCH(request);
  AUTO_CLOSE int file =
      open(arena_format(request->arena, "/proc/%d/smaps", pid), O_RDONLY | O_CLOEXEC);
  struct text text = text_create(request->arena);
  text_add_file(&text, file);
  for (char *rest = text.data; rest;) {
    char *line = strsep(&rest, "\n");
    uint64_t start = strtoull(line, &line, 16);
    if (*line == '-' && rest && start <= range.start && range.end <= strtoull(line + 1, NULL, 16))
      return is_zero_after(rest, "\nAnonymous:") && is_zero_after(rest, "\nSwap:") &&
             is_zero_after(rest, "\nPrivate_Hugetlb:") && is_zero_after(rest, "\nShared_Hugetlb:");
  }
  return false;
}

/* The kernel goes through every page of the process to write smaps, so that is a last resort. */
struct address_range pagemap_read(struct request *request, int pid, struct address_range range,
                                  uint64_t most_bytes) {
  const uint64_t first_look = UINT64_C(1) << 30;
  const uint64_t worth_asking = UINT64_C(16) << 30;
  const uint64_t longest_look = UINT64_C(256) << 30;
  AUTO_CLOSE int file = open_pagemap(pid);
  struct address_range found =
      read_entries(file, clip(range, range.start, range.start + first_look), most_bytes);
  if (found.start < found.end || range.end - range.start < worth_asking)
    return found;
  if (is_untouched(request, pid, range))
    return clip(range, range.end, range.end);
  return read_entries(file, clip(range, found.end, found.end + longest_look), most_bytes);
}
