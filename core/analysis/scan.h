/* One pass over every element, on several threads. The answer must not depend on how many there
 * are. Sums of reals depend on their order, so each block of elements gets a result of its own, and
 * those are merged in order. Counts and extremes do not, and need only one result for each thread.
 */
#pragma once

#include "analysis/order.h"

/* The most elements in a chunk: few enough to decode on the stack. */
enum { CHUNK_LIMIT = 8192 };

/* Part of a block: `count` consecutive elements of `walk`, from its element number `first` on. */
struct chunk {
  const struct dtype *dtypes[INPUT_LIMIT]; /* for each input; null for one that is absent */
  const void *bytes[INPUT_LIMIT];          /* aligned, and valid only during the visit */
  const struct walk *walk;
  int64_t first;
  size_t count;
};

/* Decodes element `i` of one of the chunk's inputs. */
static inline union number chunk_element(const struct chunk *chunk, int input, size_t i) {
  const struct dtype *dtype = chunk->dtypes[input];
  return dtype_decode(dtype, (const char *)chunk->bytes[input] + i * (size_t)dtype->size);
}

/* Returns the first input's elements as analysis/keys.h takes them: as they are, or for a complex
 * dtype their magnitudes, which are put in `room`. */
const void *chunk_keyed_bytes(const struct chunk *chunk, double room[CHUNK_LIMIT]);

/* Starts going through the chunk's lines. */
static inline void chunk_lines(const struct chunk *chunk, struct lines *lines) {
  lines_start(lines, chunk->walk, chunk->first, (int64_t)chunk->count);
}

/* Returns `count` of the chunk's elements, from number `first` on, as a chunk. */
struct chunk chunk_part(const struct chunk *chunk, size_t first, size_t count);

/* What to do with the elements. */
struct scanner {
  const char *work;   /* names the job in progress reports */
  int threads;        /* at most; 0 for as many as there are processors */
  size_t result_size; /* in bytes */
  bool needs_order;   /* there is a result for each block, and not for each thread */
  /* Prepares a thread's result, with memory that lasts until it has been merged. May be null. */
  void (*start)(void *context, struct arena *arena, void *result);
  /* Adds a chunk to a result, which starts as zeros. Runs on any thread. */
  void (*visit)(void *context, const struct chunk *chunk, void *result);
  /* Takes in a result. Runs on the calling thread, for each in order. May be null. */
  void (*merge)(void *context, void *result);
  void *context;
};

/* Reads the order's inputs and passes all their elements to the scanner. Returns false, with the
 * request's error set, if a read fails or the user interrupts; some results are then not merged. */
bool scan_run(struct request *request, const struct order *order, const struct scanner *scanner);
