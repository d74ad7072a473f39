/* Reading all of a dense tensor with bounded memory. The tensor is cut into blocks. Each block is
 * both a box and a run of consecutive elements in row-major order. */
#pragma once

#include "tensor/box.h"

/* A block's buffer starts at a multiple of this many bytes. */
enum { BLOCK_ALIGNMENT = 64 };

/* How a tensor is cut. A block has one position of each dimension before `split`, up to `rows`
 * positions of `split`, and the whole of each dimension after it. */
struct partition {
  const struct tensor *tensor;
  int split;       /* the dimension that blocks divide; -1 if one block holds everything */
  int64_t rows;    /* the most positions of that dimension in one block */
  int64_t per_row; /* the elements at each of those positions */
  int64_t count;   /* how many blocks there are; 0 for an empty tensor */
  int64_t largest; /* the most elements in one block */
};

struct block {
  struct box box;
  int64_t first; /* the position of its first element, in row-major order */
  int64_t count; /* how many elements it has */
};

/* Plans blocks of at most `most_elements` each, which must be positive. Reads no memory. The result
 * points to `tensor`, which must outlive it. */
struct partition partition_create(const struct tensor *tensor, int64_t most_elements);

/* Fills `block` with the bounds of block `number`, which must be below `partition->count`. */
void partition_block(const struct partition *partition, int64_t number, struct block *block);

/* Returns the dtype of what blocks_read gives: the tensor's own, or float32 if it is quantized. */
const struct dtype *blocks_dtype(const struct tensor *tensor);

/* Allocates, in `arena`, an aligned buffer that can hold any block of `tensor`. */
void *blocks_buffer(struct arena *arena, const struct partition *partition,
                    const struct tensor *tensor);

/* Reads one block into `bytes`, in row-major order. The values are those that a repr would show:
 * dequantized, and with any conjugate or negative bit applied. Returns false, with the request's
 * error set, if they cannot be read. */
bool blocks_read(struct request *request, const struct tensor *tensor, const struct block *block,
                 void *bytes);

/* Receives a block's values, which are valid only during the call. Returns false to stop. */
typedef bool block_consumer(void *context, const struct block *block, void *bytes);

/* Reads each block in order and passes it to `consume`, on the calling thread. `work` names the job
 * in progress reports. Returns false if a read fails or the user interrupts, both of which set the
 * request's error, or if `consume` returns false. */
bool blocks_for_each(struct request *request, const struct tensor *tensor, const char *work,
                     block_consumer *consume, void *context);

/* The same, in blocks of a size that suits the space of `pace`, which `consume` writes to. */
bool blocks_for_each_paced(struct request *request, const struct tensor *tensor,
                           const struct tensor *pace, const char *work, block_consumer *consume,
                           void *context);
