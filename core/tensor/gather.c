#include "tensor/gather.h"

#include "base/numbers.h"
#include "base/text.h"
#include "tensor/blocks.h"
#include "tensor/elements.h"
#include "tensor/shape.h"

#include <inttypes.h>
#include <string.h>

bool gather_check_index(struct target *target, int64_t *position, int dimension, int64_t size) {
  if (*position < -size || *position >= size)
    return target_refuse(target,
                         "index %" PRId64 " is out of bounds for dimension %d with size %" PRId64,
                         *position, dimension, size);
  *position += *position < 0 ? size : 0;
  return true;
}

static bool check_count(struct target *target, int64_t count) {
  return count <= GATHER_LIMIT ||
         target_refuse(target, "lists and tensors can pick at most %d places", GATHER_LIMIT);
}

struct reading {
  struct target *target;
  const struct dtype *dtype;
  int64_t *positions, count;
};

static bool take_integers(void *context, const struct block *block, void *bytes) {
  struct reading *reading = context;
  for (int64_t i = 0; i < block->count; i++)
    reading->positions[block->first + i] =
        dtype_decode(reading->dtype, (char *)bytes + i * reading->dtype->size).integer;
  return true;
}

bool gather_read_integers(struct target *target, const struct tensor *index,
                          struct picker *picker) {
  if (!check_count(target, tensor_count(index)))
    return false;
  picker->rank = index->rank;
  memcpy(picker->sizes, index->sizes, sizeof picker->sizes);
  picker->positions = ARENA_NEW(&target->arena, int64_t, (size_t)tensor_count(index));
  return blocks_for_each(target, index, "reading the index", take_integers,
                         &(struct reading){target, index->dtype, .positions = picker->positions});
}

static bool take_true_places(void *context, const struct block *block, void *bytes) {
  struct reading *reading = context;
  for (int64_t i = 0; i < block->count; i++) {
    if (!((char *)bytes)[i])
      continue;
    if (!check_count(reading->target, reading->count + 1))
      return false;
    reading->positions[reading->count++] = block->first + i;
  }
  return true;
}

bool gather_read_mask(struct target *target, const struct tensor *mask, struct picker *pickers) {
  /* Pages that are never touched cost nothing. */
  struct reading reading = {target,
                            .positions = ARENA_NEW(&target->arena, int64_t,
                                                   (size_t)MIN(tensor_count(mask), GATHER_LIMIT))};
  if (!blocks_for_each(target, mask, "reading the mask", take_true_places, &reading))
    return false;
  for (int d = mask->rank - 1; d >= 0; d--) {
    pickers[d].rank = 1;
    pickers[d].sizes[0] = reading.count;
    pickers[d].positions =
        d ? ARENA_NEW(&target->arena, int64_t, (size_t)reading.count) : reading.positions;
    for (int64_t i = 0; d > 0 && i < reading.count; i++) {
      pickers[d].positions[i] = reading.positions[i] % mask->sizes[d];
      reading.positions[i] /= mask->sizes[d];
    }
  }
  return true;
}

struct gathering {
  const struct picker *pickers;
  int count;
  int at, rank; /* the result's dimensions that the pickers make */
};

static int64_t picked_position(const struct gathering *gathering, const struct picker *picker,
                               const int64_t *index) {
  int64_t entry = 0;
  index += gathering->at + gathering->rank - picker->rank;
  for (int d = 0; d < picker->rank; d++)
    entry = entry * picker->sizes[d] + (picker->sizes[d] > 1 ? index[d] : 0);
  return picker->positions[entry];
}

/* `mapping` is `before` with its dimensions arranged as the result's. The new table covers the
 * picked dimensions, and any that an older table depended on. */
static bool build_table(struct target *target, const struct gathering *gathering,
                        const struct tensor *result, const struct mapping *before,
                        struct mapping *mapping) {
  struct tensor shape = {.rank = result->rank};
  struct affine pick = {0};
  int64_t count = 1, index[RANK_LIMIT];
  for (int d = result->rank - 1; d >= 0; d--) {
    bool varies =
        mapping->pick.strides[d] || (d >= gathering->at && d < gathering->at + gathering->rank);
    shape.sizes[d] = varies ? result->sizes[d] : 1;
    pick.strides[d] = varies ? count : 0;
    count = saturating_product(count, shape.sizes[d]);
  }
  if (!check_count(target, count))
    return false;
  int64_t *table = ARENA_NEW(&target->arena, int64_t, (size_t)count);
  for (int64_t entry = 0; entry < count; entry++) {
    elements_index_of(&shape, entry, index);
    int64_t older = mapping->pick.offset;
    for (int d = 0; d < result->rank; d++)
      older += index[d] * mapping->pick.strides[d];
    for (const struct picker *picker = gathering->pickers;
         picker < gathering->pickers + gathering->count; picker++) {
      int64_t position = picked_position(gathering, picker, index);
      table[entry] += position * before->direct.strides[picker->dimension];
      older += position * before->pick.strides[picker->dimension];
    }
    table[entry] += before->table ? before->table[older] : 0;
  }
  mapping->pick = pick;
  mapping->table = table;
  return true;
}

static bool broadcast_pickers(struct target *target, const struct picker *pickers, int count,
                              struct tensor *shape) {
  struct text shapes = text_create(&target->arena);
  bool agree = true;
  for (int i = 0; i < count; i++) {
    text_format(&shapes, "%s%s", i ? ", " : "",
                shape_text(&target->arena, pickers[i].rank, pickers[i].sizes));
    agree = agree && shape_broadcast(&shape->rank, shape->sizes, pickers[i].rank, pickers[i].sizes);
  }
  return agree ||
         target_refuse(target, "indices of shapes %s cannot be broadcast together", shapes.data);
}

static bool check_positions(struct target *target, const struct picker *picker, int64_t size) {
  int64_t count = 1;
  for (int d = 0; d < picker->rank; d++)
    count *= picker->sizes[d];
  for (int64_t i = 0; i < count; i++)
    if (!gather_check_index(target, &picker->positions[i], picker->original, size))
      return false;
  return true;
}

bool gather_apply(struct target *target, struct tensor *view, struct picker *pickers, int count) {
  struct tensor *shape = tensor_create(target), *before = tensor_copy(target, view);
  if (!broadcast_pickers(target, pickers, count, shape))
    return false;
  bool neighbours = pickers[count - 1].dimension - pickers[0].dimension == count - 1;
  struct gathering gathering = {pickers, count, neighbours ? pickers[0].dimension : 0, shape->rank};
  int rank = view->rank - count + shape->rank, sources[RANK_LIMIT];
  if (rank > RANK_LIMIT)
    return target_refuse(target, "the result would have over %d dimensions", RANK_LIMIT);
  for (int d = 0, source = 0, next = 0; d < rank; d++) {
    for (; next < count && source == pickers[next].dimension; next++)
      source++;
    sources[d] = d >= gathering.at && d < gathering.at + shape->rank ? -1 : source++;
  }
  tensor_arrange(view, rank, sources);
  memcpy(view->sizes + gathering.at, shape->sizes, (size_t)shape->rank * sizeof *shape->sizes);

  /* PyTorch checks a position when it uses it, so an empty result excuses most of them. */
  for (int i = 0; i < count && tensor_count(shape) > 0; i++) {
    int64_t size = before->sizes[pickers[i].dimension];
    if ((size == 0 || tensor_count(view) > 0) && !check_positions(target, &pickers[i], size))
      return false;
  }
  if (tensor_count(view) == 0)
    return true;
  bool per_channel = view->quantization && view->quantization->scales;
  return build_table(target, &gathering, view, &before->place, &view->place) &&
         (!per_channel || build_table(target, &gathering, view, &before->quantization->channel,
                                      &view->quantization->channel));
}
