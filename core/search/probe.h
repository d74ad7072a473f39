/* Reading one stretch of memory for search/sweep.h, from both ends inwards, for as long as it seems
 * to hold objects. Objects lie beside the data that was allocated just before or after them, so the
 * ends of a stretch between known data are the places to look. */
#pragma once

#include "adapters/family.h"

enum { PROBE_BYTES = 8 << 10 };

struct stretch {
  struct address_range range;
  /* How much is read from the start whatever it holds. The end gets PROBE_BYTES. */
  uint64_t patience;
  bool start_is_due, end_is_due; /* to be read in this round */
};

/* Those of a thread's findings that were in one block, which are in order. */
struct found_run {
  uint64_t start; /* of the block; it comes first, for compare_words */
  size_t first, count;
};

/* What one thread has of its own. */
struct prober {
  struct space *memory;
  const struct regions *regions;
  const struct object_filter *filter;
  uint64_t impossible_bits; /* no aligned pointer has any of them */

  unsigned char *buffer;
  struct array found; /* of addresses */
  struct array runs;  /* of struct found_run */
  struct array large; /* those of them that may have data worth passing over */
  uint64_t unread_bytes;
};

/* Its arrays grow in `arena`, on the thread that uses it. */
struct prober prober_create(struct program *program, const struct regions *regions,
                            const struct object_filter *filter, struct arena *arena);

/* Searches the ends that are due, and takes what it has searched off the stretch. An end stays due
 * if it was left only to give other threads a share. */
void probe_stretch(struct request *request, struct prober *prober, struct stretch *stretch);
