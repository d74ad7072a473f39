#include "tensor/blocks.h"

#include "base/numbers.h"
#include "tensor/dequantize.h"
#include "tensor/elements.h"

#include <string.h>

/* Large enough that a transposed matrix is still read in long runs; small where reads are slow. */
enum { DIRECT_BLOCK_BYTES = 16 << 20, REMOTE_BLOCK_BYTES = 1 << 20 };

/* Within the last byte of a floating-point number. */
enum { SIGN_BIT = 0x80 };

static int64_t blocks_along_split(const struct partition *partition) {
  return (partition->tensor->sizes[partition->split] - 1) / partition->rows + 1;
}

struct partition partition_create(const struct tensor *tensor, int64_t most_elements) {
  struct partition partition = {
      .tensor = tensor,
      .split = tensor->rank - 1,
      .rows = 1,
      .per_row = 1,
      .count = tensor_count(tensor) > 0 ? 1 : 0,
  };
  while (partition.split >= 0 &&
         saturating_product(partition.per_row, tensor->sizes[partition.split]) <= most_elements) {
    partition.per_row *= tensor->sizes[partition.split];
    partition.split--;
  }
  if (partition.split >= 0 && partition.count > 0) {
    partition.rows = most_elements / partition.per_row;
    partition.count = blocks_along_split(&partition);
    for (int d = 0; d < partition.split; d++)
      partition.count = saturating_product(partition.count, tensor->sizes[d]);
  }
  partition.largest = partition.rows * partition.per_row;
  return partition;
}

void partition_block(const struct partition *partition, int64_t number, struct block *block) {
  const struct tensor *tensor = partition->tensor;
  int split = partition->split;
  block->first = 0;
  block->count = partition->per_row;
  if (split >= 0) {
    int64_t size = tensor->sizes[split];
    int64_t along_split = blocks_along_split(partition);
    int64_t outer_position = number / along_split;
    int64_t first_row = number % along_split * partition->rows;
    block->first = (outer_position * size + first_row) * partition->per_row;
    block->count *= MIN(partition->rows, size - first_row);
  }
  elements_index_of(tensor, block->first, block->box.start);
  for (int d = 0; d < tensor->rank; d++) {
    if (d < split)
      block->box.sizes[d] = 1;
    else if (d == split)
      block->box.sizes[d] = block->count / partition->per_row;
    else
      block->box.sizes[d] = tensor->sizes[d];
  }
}

const struct dtype *blocks_dtype(const struct tensor *tensor) {
  return tensor->quantization ? dtype_named("float32") : tensor->dtype;
}

void *blocks_buffer(struct arena *arena, const struct partition *partition,
                    const struct tensor *tensor) {
  char *bytes = arena_alloc(arena, (size_t)partition->largest + BLOCK_ALIGNMENT,
                            (size_t)blocks_dtype(tensor)->size);
  return bytes + padding_to_multiple((uintptr_t)bytes, BLOCK_ALIGNMENT);
}

/* Flips sign bits, which leaves the rest of a NaN as it is. */
static void apply_signs(const struct tensor *tensor, unsigned char *bytes, int64_t count) {
  const struct dtype *dtype = tensor->dtype;
  size_t size = (size_t)dtype->size;
  /* Flipping by a mask, which may be 0, spares the loop a branch for each part. */
  unsigned char real_flip = tensor->negative ? SIGN_BIT : 0;
  unsigned char imag_flip = tensor->negative != tensor->conjugate ? SIGN_BIT : 0;
  for (int64_t i = 0; i < count; i++) {
    unsigned char *element = bytes + (size_t)i * size;
    if (number_is_integer(dtype->kind) && tensor->negative) {
      union number negated = dtype_negate(dtype, dtype_decode(dtype, element));
      memcpy(element, &negated.integer, size);
    } else if (dtype->kind == NUMBER_COMPLEX) {
      element[size / 2 - 1] ^= real_flip;
      element[size - 1] ^= imag_flip;
    } else if (tensor->negative) {
      element[size - 1] ^= SIGN_BIT;
    }
  }
}

bool blocks_read(struct request *request, const struct tensor *tensor, const struct block *block,
                 void *bytes) {
  if (tensor->quantization)
    return dequantize_box(request, tensor, &block->box, block->first, block->count, bytes);
  if (!box_read(request, tensor, &block->box, bytes))
    return false;
  if (tensor->negative || tensor->conjugate)
    apply_signs(tensor, bytes, block->count);
  return true;
}

bool blocks_for_each(struct request *request, const struct tensor *tensor, const char *work,
                     block_consumer *consume, void *context) {
  return blocks_for_each_paced(request, tensor, tensor, work, consume, context);
}

bool blocks_for_each_paced(struct request *request, const struct tensor *tensor,
                           const struct tensor *pace, const char *work, block_consumer *consume,
                           void *context) {
  int64_t block_bytes = tensor_is_direct(pace) ? DIRECT_BLOCK_BYTES : REMOTE_BLOCK_BYTES;
  struct partition partition = partition_create(tensor, block_bytes / blocks_dtype(tensor)->size);
  void *bytes = blocks_buffer(request->arena, &partition, tensor);
  for (int64_t number = 0; number < partition.count; number++) {
    struct block block;
    partition_block(&partition, number, &block);
    if (!request_keep_going(request, work, (double)number / (double)partition.count))
      return false;
    if (!blocks_read(request, tensor, &block, bytes))
      return false;
    if (!consume(context, &block, bytes))
      return false;
  }
  return request_ok(request);
}
