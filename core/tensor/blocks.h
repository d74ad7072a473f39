/* A dense tensor's values in bounded pieces, each a run in row-major order. */
#pragma once

#include "tensor/box.h"

enum { BLOCK_ALIGNMENT = 64 };

struct partition {
  const struct tensor *tensor;
  int split;              /* the dimension that blocks divide; -1 if one block holds everything */
  int64_t rows, per_row;  /* of that dimension in a block, and the elements in each */
  int64_t count, largest; /* of blocks, and of the elements in one */
};

struct block {
  struct box box;
  int64_t first, count; /* in row-major order */
};

struct partition partition_create(const struct tensor *tensor, int64_t most_elements);
void partition_block(const struct partition *partition, int64_t number, struct block *block);

/* The dtype of a block's bytes: the tensor's own, or float32 if it is quantized. */
const struct dtype *blocks_dtype(const struct tensor *tensor);

/* Aligned room for the largest block of `tensor`. */
void *blocks_buffer(struct arena *arena, const struct partition *partition,
                    const struct tensor *tensor);

/* Gives the values that a repr would show: dequantized, with any conjugate or negative bit applied.
 */
bool blocks_read(struct target *target, const struct tensor *tensor, const struct block *block,
                 void *bytes);

/* Calls `consume` with each block in order, until it fails. `work` names it in progress reports. */
typedef bool block_consumer(void *context, const struct block *block, void *bytes);
bool blocks_for_each(struct target *target, const struct tensor *tensor, const char *work,
                     block_consumer *consume, void *context);
