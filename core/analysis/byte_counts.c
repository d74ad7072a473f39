#include "analysis/byte_counts.h"

#include "analysis/hits.h"
#include "base/numbers.h"
#include "tensor/blocks.h"

#include <limits.h>
#include <string.h>

/* Each byte of a word has a table of its own, so that equal neighbours do not wait for each other.
 */
enum { TABLES = sizeof(uint64_t) };

struct tally {
  int64_t tables[TABLES][BYTE_VALUES + 1]; /* the spare entry staggers them in the cache */
  int64_t first_nan;
};

struct counting {
  struct key_space keys;
  struct key_set nans;
  struct byte_counts *total;
};

static void start_tally(void *context, struct arena *arena, void *result) {
  (void)context;
  (void)arena;
  ((struct tally *)result)->first_nan = INT64_MAX;
}

static void count_chunk(void *context, const struct chunk *chunk, void *result) {
  const struct counting *counting = context;
  struct tally *tally = result;
  const uint8_t *bytes = chunk->bytes[0];
  size_t count = chunk->count;
  size_t done = 0;
  for (; done + TABLES <= count; done += TABLES) {
    uint64_t word;
    memcpy(&word, bytes + done, sizeof word);
#pragma GCC unroll 8
    for (int i = 0; i < TABLES; i++)
      tally->tables[i][(uint8_t)(word >> (CHAR_BIT * i))]++;
  }
  for (; done < count; done++)
    tally->tables[0][bytes[done]]++;
  if (keys_count(&counting->keys, &counting->nans, bytes, count) > 0)
    tally->first_nan = hits_first(chunk, &counting->keys, &counting->nans, tally->first_nan);
}

static void merge_tally(void *context, void *result) {
  struct byte_counts *total = ((struct counting *)context)->total;
  const struct tally *tally = result;
  for (int i = 0; i < TABLES; i++)
    for (int byte = 0; byte < BYTE_VALUES; byte++)
      total->counts[byte] += tally->tables[i][byte];
  total->first_nan = MIN(total->first_nan, tally->first_nan);
}

bool byte_counts_take(struct request *request, const struct order *order, struct scan_means means,
                      struct byte_counts *counts) {
  *counts = (struct byte_counts){.first_nan = INT64_MAX};
  struct counting counting = {
      .keys = keys_of(blocks_dtype(order->inputs[0]), kernels_chosen(means)), .total = counts};
  counting.nans = keys_passing(&counting.keys, (struct element_test){.kind = TEST_NAN});
  struct scanner scanner = {
      .work = "computing",
      .threads = means.threads,
      .result_size = sizeof(struct tally),
      .start = start_tally,
      .visit = count_chunk,
      .merge = merge_tally,
      .context = &counting,
  };
  return scan_run(request, order, &scanner);
}
