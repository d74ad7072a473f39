#include "tensor/gather.h"

#include "base/numbers.h"
#include "base/text.h"
#include "tensor/blocks.h"
#include "tensor/elements.h"
#include "tensor/shape.h"

#include <inttypes.h>
#include <string.h>

bool gather_check_index(struct request *request, int64_t *position, int dimension, int64_t size) {
  if (*position < -size || *position >= size)
    return request_refuse(request,
                          "index %" PRId64 " is out of bounds for dimension %d with size %" PRId64,
                          *position, dimension, size);
  if (*position < 0)
    *position += size;
  return true;
}

static bool check_count(struct request *request, int64_t count) {
  if (count > GATHER_LIMIT)
    return request_refuse(request, "lists and tensors can pick at most %d places", GATHER_LIMIT);
  return true;
}

struct integer_reading {
  const struct dtype *dtype;
  int64_t *positions;
};

static bool take_integers(void *context, const struct block *block, void *bytes) {
  const struct integer_reading *reading = context;
  for (int64_t i = 0; i < block->count; i++)
    reading->positions[block->first + i] =
        dtype_decode(reading->dtype, (char *)bytes + i * reading->dtype->size).integer;
  return true;
}

bool gather_read_integers(struct request *request, const struct tensor *index,
                          struct picker *picker) {
  if (!check_count(request, tensor_count(index)))
    return false;
  picker->rank = index->rank;
  memcpy(picker->sizes, index->sizes, sizeof picker->sizes);
  picker->positions = ARENA_NEW(request->arena, int64_t, (size_t)tensor_count(index));
  struct integer_reading reading = {.dtype = index->dtype, .positions = picker->positions};
  return blocks_for_each(request, index, "reading the index", take_integers, &reading);
}

struct mask_reading {
  struct request *request;
  int64_t *positions; /* of the true elements, in row-major order */
  int64_t count;
};

static bool take_true_places(void *context, const struct block *block, void *bytes) {
  struct mask_reading *reading = context;
  const char *flags = bytes;
  for (int64_t i = 0; i < block->count; i++) {
    if (!flags[i])
      continue;
    if (!check_count(reading->request, reading->count + 1))
      return false;
    reading->positions[reading->count++] = block->first + i;
  }
  return true;
}

bool gather_read_mask(struct request *request, const struct tensor *mask, struct picker *pickers) {
  /* Room for the worst case is cheap: pages that are never touched cost nothing. */
  size_t capacity = (size_t)MIN(tensor_count(mask), GATHER_LIMIT);
  struct mask_reading reading = {
      .request = request,
      .positions = ARENA_NEW(request->arena, int64_t, capacity),
  };
  if (!blocks_for_each(request, mask, "reading the mask", take_true_places, &reading))
    return false;
  for (int d = mask->rank - 1; d >= 0; d--) {
    pickers[d].rank = 1;
    pickers[d].sizes[0] = reading.count;
    if (d == 0) {
      /* Dividing out the later dimensions has left just the first coordinate. */
      pickers[d].positions = reading.positions;
      break;
    }
    pickers[d].positions = ARENA_NEW(request->arena, int64_t, (size_t)reading.count);
    for (int64_t i = 0; i < reading.count; i++) {
      pickers[d].positions[i] = reading.positions[i] % mask->sizes[d];
      reading.positions[i] /= mask->sizes[d];
    }
  }
  return true;
}

struct gathering {
  const struct picker *pickers;
  int picker_count;
  /* The pickers' broadcast shape makes `picked_rank` dimensions of the result, from this one on. */
  int first_picked;
  int picked_rank;
};

static bool is_picked(const struct gathering *gathering, int d) {
  return d >= gathering->first_picked && d < gathering->first_picked + gathering->picked_rank;
}

/* The position that `picker` gives to the result's element at `index`. */
static int64_t picked_position(const struct gathering *gathering, const struct picker *picker,
                               const int64_t *index) {
  /* Broadcasting lines shapes up at their ends. */
  const int64_t *own_index =
      index + gathering->first_picked + gathering->picked_rank - picker->rank;
  int64_t entry = 0;
  for (int d = 0; d < picker->rank; d++)
    entry = entry * picker->sizes[d] + (picker->sizes[d] > 1 ? own_index[d] : 0);
  return picker->positions[entry];
}

/* What the new table holds for the result's element at `index`: the steps along the picked
 * dimensions, plus what any older table held for that element. */
static int64_t table_entry(const struct gathering *gathering, const struct mapping *before,
                           const struct mapping *arranged, const int64_t *index, int rank) {
  int64_t older_entry = arranged->pick.offset;
  for (int d = 0; d < rank; d++)
    older_entry += index[d] * arranged->pick.strides[d];
  int64_t place = 0;
  for (int i = 0; i < gathering->picker_count; i++) {
    const struct picker *picker = &gathering->pickers[i];
    int64_t position = picked_position(gathering, picker, index);
    place += position * before->direct.strides[picker->dimension];
    older_entry += position * before->pick.strides[picker->dimension];
  }
  if (before->table)
    place += before->table[older_entry];
  return place;
}

/* `mapping` is `before` with its dimensions arranged as the result's. The new table covers the
 * picked dimensions, and any that an older table depended on. */
static bool build_table(struct request *request, const struct gathering *gathering,
                        const struct tensor *result, const struct mapping *before,
                        struct mapping *mapping) {
  struct tensor table_shape = {.rank = result->rank};
  struct affine pick = {0};
  int64_t count = 1;
  for (int d = result->rank - 1; d >= 0; d--) {
    bool varies = mapping->pick.strides[d] != 0 || is_picked(gathering, d);
    table_shape.sizes[d] = varies ? result->sizes[d] : 1;
    pick.strides[d] = varies ? count : 0;
    count = saturating_product(count, table_shape.sizes[d]);
  }
  if (!check_count(request, count))
    return false;
  int64_t *table = ARENA_NEW(request->arena, int64_t, (size_t)count);
  for (int64_t entry = 0; entry < count; entry++) {
    int64_t index[RANK_LIMIT];
    elements_index_of(&table_shape, entry, index);
    table[entry] = table_entry(gathering, before, mapping, index, result->rank);
  }
  mapping->pick = pick;
  mapping->table = table;
  return true;
}

static const char *picker_shapes_text(struct arena *arena, const struct picker *pickers,
                                      int count) {
  struct text shapes = text_create(arena);
  for (int i = 0; i < count; i++) {
    if (i > 0)
      text_add(&shapes, ", ");
    text_add(&shapes, shape_text(arena, pickers[i].rank, pickers[i].sizes));
  }
  return shapes.data;
}

static bool broadcast_pickers(struct request *request, const struct picker *pickers, int count,
                              struct tensor *shape) {
  for (int i = 0; i < count; i++)
    if (!shape_broadcast(&shape->rank, shape->sizes, pickers[i].rank, pickers[i].sizes))
      return request_refuse(request, "indices of shapes %s cannot be broadcast together",
                            picker_shapes_text(request->arena, pickers, count));
  return true;
}

static bool check_positions(struct request *request, const struct picker *picker, int64_t size) {
  int64_t count = 1;
  for (int d = 0; d < picker->rank; d++)
    count *= picker->sizes[d];
  for (int64_t i = 0; i < count; i++)
    if (!gather_check_index(request, &picker->positions[i], picker->original, size))
      return false;
  return true;
}

/* Takes the pickers' dimensions out of the view, and puts in new ones of `picked_sizes`. */
static bool replace_dimensions(struct request *request, const struct gathering *gathering,
                               const int64_t *picked_sizes, struct tensor *view) {
  int rank = view->rank - gathering->picker_count + gathering->picked_rank;
  if (rank > RANK_LIMIT)
    return request_refuse(request, "the result would have over %d dimensions", RANK_LIMIT);
  int sources[RANK_LIMIT];
  int source = 0;
  int next_picker = 0;
  for (int d = 0; d < rank; d++) {
    while (next_picker < gathering->picker_count &&
           source == gathering->pickers[next_picker].dimension) {
      source++;
      next_picker++;
    }
    if (is_picked(gathering, d)) {
      sources[d] = NEW_DIMENSION;
    } else {
      sources[d] = source;
      source++;
    }
  }
  tensor_arrange(view, rank, sources);
  memcpy(view->sizes + gathering->first_picked, picked_sizes,
         (size_t)gathering->picked_rank * sizeof *picked_sizes);
  return true;
}

bool gather_apply(struct request *request, struct tensor *view, struct picker *pickers, int count) {
  struct tensor *picked_shape = tensor_create(request);
  const struct tensor *before = tensor_copy(request, view);
  if (!broadcast_pickers(request, pickers, count, picked_shape))
    return false;
  bool are_neighbours = pickers[count - 1].dimension - pickers[0].dimension == count - 1;
  struct gathering gathering = {
      .pickers = pickers,
      .picker_count = count,
      .first_picked = are_neighbours ? pickers[0].dimension : 0,
      .picked_rank = picked_shape->rank,
  };
  if (!replace_dimensions(request, &gathering, picked_shape->sizes, view))
    return false;

  /* PyTorch checks a position when it uses it, so an empty result excuses most of them. */
  if (tensor_count(picked_shape) == 0)
    return true;
  bool is_empty = tensor_count(view) == 0;
  for (int i = 0; i < count; i++) {
    int64_t size = before->sizes[pickers[i].dimension];
    bool is_excused = is_empty && size != 0;
    if (!is_excused && !check_positions(request, &pickers[i], size))
      return false;
  }
  if (is_empty)
    return true;

  if (!build_table(request, &gathering, view, &before->place, &view->place))
    return false;
  bool is_per_channel = view->quantization && view->quantization->scales;
  if (!is_per_channel)
    return true;
  return build_table(request, &gathering, view, &before->quantization->channel,
                     &view->quantization->channel);
}
