#include "tensor/blocks.h"

#include "base/numbers.h"
#include "tensor/elements.h"

#include <string.h>

/* Large enough that a transposed matrix is still read in long runs; small where reads are slow. */
enum { DIRECT_BYTES = 16 << 20, REMOTE_BYTES = 1 << 20, NUMBERS_AT_ONCE = 1024 };

struct partition partition_create(const struct tensor *tensor, int64_t most_elements) {
  struct partition partition = {tensor, tensor->rank - 1, .rows = 1, .per_row = 1,
                                .count = tensor_count(tensor) > 0};
  while (partition.split >= 0 &&
         saturating_product(partition.per_row, tensor->sizes[partition.split]) <= most_elements)
    partition.per_row *= tensor->sizes[partition.split--];
  if (partition.split >= 0 && partition.count > 0) {
    partition.rows = most_elements / partition.per_row;
    partition.count = (tensor->sizes[partition.split] - 1) / partition.rows + 1;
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
    int64_t size = tensor->sizes[split], pieces = (size - 1) / partition->rows + 1;
    int64_t row = number % pieces * partition->rows;
    block->first = (number / pieces * size + row) * partition->per_row;
    block->count *= MIN(partition->rows, size - row);
  }
  elements_index_of(tensor, block->first, block->box.start);
  for (int d = 0; d < tensor->rank; d++)
    block->box.sizes[d] = d < split    ? 1
                          : d == split ? block->count / partition->per_row
                                       : tensor->sizes[d];
}

const struct dtype *blocks_dtype(const struct tensor *tensor) {
  return tensor->quantization ? dtype_named("float32") : tensor->dtype;
}

void *blocks_buffer(struct arena *arena, const struct partition *partition,
                    const struct tensor *tensor) {
  char *bytes = arena_alloc(arena, (size_t)partition->largest + BLOCK_ALIGNMENT,
                            (size_t)blocks_dtype(tensor)->size);
  return bytes + -(uintptr_t)bytes % BLOCK_ALIGNMENT;
}

static bool read_quantized(struct target *target, const struct tensor *tensor,
                           const struct block *block, float *values) {
  union number numbers[NUMBERS_AT_ONCE];
  for (int64_t done = 0, count; done < block->count; done += count) {
    count = MIN(block->count - done, NUMBERS_AT_ONCE);
    if (!elements_read_flat(target, tensor, block->first + done, count, numbers))
      return false;
    for (int64_t i = 0; i < count; i++)
      values[done + i] = (float)numbers[i].real;
  }
  return true;
}

/* Flips sign bits, which leaves the rest of a NaN as it is. */
static void apply_signs(const struct tensor *tensor, unsigned char *bytes, int64_t count) {
  const struct dtype *dtype = tensor->dtype;
  size_t size = (size_t)dtype->size;
  for (; count > 0; count--, bytes += size) {
    if (number_is_integer(dtype->kind) && tensor->negative) {
      union number negated = dtype_negate(dtype, dtype_decode(dtype, bytes));
      memcpy(bytes, &negated.integer, size);
    } else if (dtype->kind == NUMBER_COMPLEX) {
      bytes[size / 2 - 1] ^= tensor->negative ? 0x80 : 0;
      bytes[size - 1] ^= tensor->negative != tensor->conjugate ? 0x80 : 0;
    } else if (tensor->negative)
      bytes[size - 1] ^= 0x80;
  }
}

bool blocks_read(struct target *target, const struct tensor *tensor, const struct block *block,
                 void *bytes) {
  if (tensor->quantization)
    return read_quantized(target, tensor, block, bytes);
  if (box_read(target, tensor, &block->box, bytes) && (tensor->negative || tensor->conjugate))
    apply_signs(tensor, bytes, block->count);
  return target_ok(target);
}

bool blocks_for_each(struct target *target, const struct tensor *tensor, const char *work,
                     block_consumer *consume, void *context) {
  struct partition partition = partition_create(
      tensor, (target_can_fork(target) ? DIRECT_BYTES : REMOTE_BYTES) / blocks_dtype(tensor)->size);
  void *bytes = blocks_buffer(&target->arena, &partition, tensor);
  for (int64_t number = 0; number < partition.count; number++) {
    struct block block;
    partition_block(&partition, number, &block);
    if (!target_keep_going(target, work, (double)number / (double)partition.count) ||
        !blocks_read(target, tensor, &block, bytes) || !consume(context, &block, bytes))
      return false;
  }
  return target_ok(target);
}
