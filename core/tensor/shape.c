#include "tensor/shape.h"

#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

int tensor_affines(struct tensor *tensor, struct affine *affines[AFFINE_LIMIT]) {
  affines[0] = &tensor->place.direct;
  affines[1] = &tensor->place.pick;
  if (!tensor->quantization)
    return 2;
  affines[2] = &tensor->quantization->channel.direct;
  affines[3] = &tensor->quantization->channel.pick;
  return AFFINE_LIMIT;
}

static void arrange(int64_t *values, int rank, const int *sources, int64_t value_if_new) {
  int64_t arranged[RANK_LIMIT] = {0};
  for (int d = 0; d < rank; d++)
    arranged[d] = sources[d] == NEW_DIMENSION ? value_if_new : values[sources[d]];
  memcpy(values, arranged, sizeof arranged);
}

void tensor_arrange(struct tensor *tensor, int rank, const int *sources) {
  struct affine *affines[AFFINE_LIMIT];
  int affine_count = tensor_affines(tensor, affines);
  for (int i = 0; i < affine_count; i++)
    arrange(affines[i]->strides, rank, sources, 0);
  arrange(tensor->sizes, rank, sources, 1);
  tensor->rank = rank;
}

bool tensor_broadcast(struct tensor *tensor, int rank, const int64_t *sizes) {
  /* The shapes line up at their ends. This is negative if the tensor has fewer dimensions. */
  int surplus = tensor->rank - rank;
  for (int d = 0; d < tensor->rank; d++) {
    bool matches = d >= surplus && tensor->sizes[d] == sizes[d - surplus];
    if (!matches && tensor->sizes[d] != 1)
      return false;
  }
  int sources[RANK_LIMIT];
  for (int d = 0; d < rank; d++) {
    int source = d + surplus;
    bool is_stretched = source < 0 || tensor->sizes[source] == 1;
    sources[d] = is_stretched ? NEW_DIMENSION : source;
  }
  tensor_arrange(tensor, rank, sources);
  memcpy(tensor->sizes, sizes, (size_t)rank * sizeof *sizes);
  return true;
}

bool shape_broadcast(int *rank, int64_t *sizes, int other_rank, const int64_t *other_sizes) {
  int result_rank = MAX(*rank, other_rank);
  for (int from_end = 1; from_end <= result_rank; from_end++) {
    int64_t own = from_end <= *rank ? sizes[*rank - from_end] : 1;
    int64_t other = from_end <= other_rank ? other_sizes[other_rank - from_end] : 1;
    if (own != other && own != 1 && other != 1)
      return false;
    sizes[result_rank - from_end] = own == 1 ? other : own;
  }
  *rank = result_rank;
  return true;
}

bool tensor_has_shape(const struct tensor *tensor, int rank, const int64_t *sizes) {
  return tensor->rank == rank && memcmp(tensor->sizes, sizes, (size_t)rank * sizeof *sizes) == 0;
}

const char *shape_text(struct arena *arena, int rank, const int64_t *sizes) {
  struct text text = text_create(arena);
  for (int d = 0; d < rank; d++)
    text_format(&text, "%s%" PRId64, d ? ", " : "", sizes[d]);
  return arena_format(arena, "[%s]", text.data);
}

void tensor_narrow(struct tensor *tensor, int d, int64_t first, int64_t count) {
  struct affine *affines[AFFINE_LIMIT];
  int affine_count = tensor_affines(tensor, affines);
  for (int i = 0; i < affine_count; i++)
    affines[i]->offset += first * affines[i]->strides[d];
  tensor->sizes[d] = count;
}
