/* One pass over every element, on several threads. The elements are cut into blocks, each of which
 * gets a result of its own. Blocks are cut, and their results merged, in an order that does not
 * depend on how many threads there are, so neither does the answer. */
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

/* What to do with the elements. */
struct scanner {
  const char *work;   /* names the job in progress reports */
  int threads;        /* at most; 0 for as many as there are processors */
  size_t result_size; /* the bytes of one block's result */
  /* Adds a chunk to its block's result, which starts as zeros. Runs on any thread, so it may change
   * the context only if `threads` is 1. */
  void (*visit)(void *context, const struct chunk *chunk, void *result);
  /* Takes in a block's result. Runs on the calling thread, for each block in order. May be null. */
  void (*merge)(void *context, const void *result);
  void *context;
};

/* Reads the order's inputs and passes all their elements to the scanner. Returns false, with the
 * request's error set, if a read fails or the user interrupts; some blocks are then not merged. */
bool scan_run(struct request *request, const struct order *order, const struct scanner *scanner);
