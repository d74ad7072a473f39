#include "analysis/order.h"

#include "base/numbers.h"
#include "tensor/shape.h"

#include <stdlib.h>

bool order_only_repeats(struct tensor *tensor, int d) {
  struct affine *affines[AFFINE_LIMIT];
  for (int i = tensor && !tensor->all_zeros ? tensor_affines(tensor, affines) : 0; i-- > 0;)
    if (affines[i]->strides[d] != 0)
      return false;
  return true;
}

/* Gathered dimensions go outermost, and keep their order. */
static int64_t step_of(const struct tensor *tensor, int d) {
  return tensor->place.pick.strides[d] ? INT64_MAX : llabs(tensor->place.direct.strides[d]);
}

static void extend(struct walk *walk, int64_t size, int64_t weight) {
  walk->sizes[walk->rank] = size;
  walk->weights[walk->rank++] = weight;
}

struct order *order_create(struct target *target, const struct tensor *first,
                           const struct tensor *second, bool keep_repeats) {
  struct order *order = ARENA_NEW(&target->arena, struct order, 1);
  order->inputs[0] = tensor_copy(target, first);
  order->inputs[1] = second ? tensor_copy(target, second) : NULL;
  order->repeats = 1;
  int64_t weights[RANK_LIMIT], weight = 1;
  for (int d = first->rank - 1; d >= 0; weight = saturating_product(weight, first->sizes[d--]))
    weights[d] = weight;
  int sources[RANK_LIMIT], rank = 0;
  for (int d = 0; d < first->rank; d++) {
    if (first->sizes[d] == 1)
      continue;
    if (!keep_repeats && first->sizes[d] > 0 && order_only_repeats(order->inputs[0], d) &&
        order_only_repeats(order->inputs[1], d)) {
      extend(&order->repeated, first->sizes[d], weights[d]);
      order->repeats = saturating_product(order->repeats, first->sizes[d]);
      continue;
    }
    int at = rank++;
    for (; at > 0 && step_of(first, sources[at - 1]) < step_of(first, d); at--)
      sources[at] = sources[at - 1];
    sources[at] = d;
  }
  for (int d = 0; d < rank; d++)
    extend(&order->stored, first->sizes[sources[d]], weights[sources[d]]);
  for (int i = 0; i < INPUT_LIMIT && order->inputs[i]; i++)
    tensor_arrange(order->inputs[i], rank, sources);
  return order;
}

void walk_positions(const struct walk *walk, int64_t first, int64_t count, int64_t *positions) {
  int64_t index[RANK_LIMIT], position = 0;
  for (int d = walk->rank - 1; d >= 0; first /= walk->sizes[d--]) {
    index[d] = first % walk->sizes[d];
    position += index[d] * walk->weights[d];
  }
  for (int64_t i = 0; i < count; i++) {
    positions[i] = position;
    int d = walk->rank - 1;
    for (; d >= 0 && ++index[d] == walk->sizes[d]; d--) {
      position -= (walk->sizes[d] - 1) * walk->weights[d];
      index[d] = 0;
    }
    position += d >= 0 ? walk->weights[d] : 0;
  }
}
