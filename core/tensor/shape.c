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

static void arrange(int64_t *values, int rank, const int *sources, int64_t for_new) {
  int64_t arranged[RANK_LIMIT] = {0};
  for (int d = 0; d < rank; d++)
    arranged[d] = sources[d] < 0 ? for_new : values[sources[d]];
  memcpy(values, arranged, sizeof arranged);
}

void tensor_arrange(struct tensor *tensor, int rank, const int *sources) {
  struct affine *affines[AFFINE_LIMIT];
  for (int i = tensor_affines(tensor, affines); i-- > 0;)
    arrange(affines[i]->strides, rank, sources, 0);
  arrange(tensor->sizes, rank, sources, 1);
  tensor->rank = rank;
}

bool tensor_broadcast(struct tensor *tensor, int rank, const int64_t *sizes) {
  int sources[RANK_LIMIT], extra = tensor->rank - rank;
  for (int d = 0; d < tensor->rank; d++)
    if (tensor->sizes[d] != 1 && (d < extra || tensor->sizes[d] != sizes[d - extra]))
      return false;
  for (int d = 0; d < rank; d++)
    sources[d] = d + extra >= 0 && tensor->sizes[d + extra] != 1 ? d + extra : -1;
  tensor_arrange(tensor, rank, sources);
  memcpy(tensor->sizes, sizes, (size_t)rank * sizeof *sizes);
  return true;
}

bool shape_broadcast(int *rank, int64_t *sizes, int other_rank, const int64_t *other_sizes) {
  int wide = MAX(*rank, other_rank);
  for (int back = 1; back <= wide; back++) {
    int64_t own = back <= *rank ? sizes[*rank - back] : 1;
    int64_t other = back <= other_rank ? other_sizes[other_rank - back] : 1;
    if (own != other && own != 1 && other != 1)
      return false;
    sizes[wide - back] = own == 1 ? other : own;
  }
  *rank = wide;
  return true;
}

const char *shape_text(struct arena *arena, int rank, const int64_t *sizes) {
  struct text text = text_create(arena);
  for (int d = 0; d < rank; d++)
    text_format(&text, "%s%" PRId64, d ? ", " : "", sizes[d]);
  return arena_format(arena, "[%s]", text.data);
}
