#include "analysis/order.h"

#include "base/numbers.h"
#include "tensor/shape.h"

#include <stdlib.h>

bool order_only_repeats(struct tensor *tensor, int d) {
  if (!tensor || tensor->all_zeros)
    return true;
  struct affine *affines[AFFINE_LIMIT];
  int affine_count = tensor_affines(tensor, affines);
  for (int i = 0; i < affine_count; i++)
    if (affines[i]->strides[d] != 0)
      return false;
  return true;
}

/* Gathered dimensions go outermost, and keep their order. */
static int64_t step_of(const struct tensor *tensor, int d) {
  return tensor->place.pick.strides[d] ? INT64_MAX : llabs(tensor->place.direct.strides[d]);
}

/* Adds `d` to the `count` dimensions in `sorted`, which run from the longest step down. */
static void insert_by_step(const struct tensor *tensor, int *sorted, int count, int d) {
  int at = count;
  while (at > 0 && step_of(tensor, sorted[at - 1]) < step_of(tensor, d)) {
    sorted[at] = sorted[at - 1];
    at--;
  }
  sorted[at] = d;
}

static void walk_add_dimension(struct walk *walk, int64_t size, int64_t weight) {
  int outer = walk->rank - 1;
  if (outer >= 0 && walk->weights[outer] == saturating_product(size, weight)) {
    walk->sizes[outer] = saturating_product(walk->sizes[outer], size);
    walk->weights[outer] = weight;
    return;
  }
  walk->sizes[walk->rank] = size;
  walk->weights[walk->rank] = weight;
  walk->rank++;
}

static void row_major_weights(const struct tensor *tensor, int64_t *weights) {
  int64_t weight = 1;
  for (int d = tensor->rank - 1; d >= 0; d--) {
    weights[d] = weight;
    weight = saturating_product(weight, tensor->sizes[d]);
  }
}

static struct order *plan(struct request *request, const struct tensor *first,
                          const struct tensor *second, bool keep_repeats) {
  struct order *order = ARENA_NEW(request->arena, struct order, 1);
  order->inputs[0] = tensor_copy(request, first);
  order->inputs[1] = second ? tensor_copy(request, second) : NULL;
  order->repeats = 1;
  int64_t weights[RANK_LIMIT];
  row_major_weights(first, weights);
  int sources[RANK_LIMIT];
  int rank = 0;
  for (int d = 0; d < first->rank; d++) {
    if (first->sizes[d] == 1)
      continue;
    bool is_left_out = !keep_repeats && first->sizes[d] > 0 &&
                       order_only_repeats(order->inputs[0], d) &&
                       order_only_repeats(order->inputs[1], d);
    if (is_left_out) {
      walk_add_dimension(&order->repeated, first->sizes[d], weights[d]);
      order->repeats = saturating_product(order->repeats, first->sizes[d]);
    } else {
      insert_by_step(first, sources, rank, d);
      rank++;
    }
  }
  for (int d = 0; d < rank; d++)
    walk_add_dimension(&order->stored, first->sizes[sources[d]], weights[sources[d]]);
  for (int i = 0; i < INPUT_LIMIT && order->inputs[i]; i++)
    tensor_arrange(order->inputs[i], rank, sources);
  return order;
}

struct order *order_create(struct request *request, const struct tensor *first,
                           const struct tensor *second) {
  return plan(request, first, second, false);
}

struct order *order_create_whole(struct request *request, const struct tensor *first,
                                 const struct tensor *second) {
  return plan(request, first, second, true);
}

void lines_start(struct lines *lines, const struct walk *walk, int64_t first, int64_t count) {
  lines->walk = walk;
  lines->position = 0;
  lines->done = 0;
  lines->count = count;
  for (int d = walk->rank - 1; d >= 0 && count > 0; d--) {
    lines->index[d] = first % walk->sizes[d];
    first /= walk->sizes[d];
    lines->position += lines->index[d] * walk->weights[d];
  }
}

bool lines_next(struct lines *lines, struct line *line) {
  const struct walk *walk = lines->walk;
  int last = walk->rank - 1;
  if (lines->done == lines->count)
    return false;
  *line = (struct line){.offset = lines->done, .count = 1, .position = lines->position, .step = 1};
  if (last >= 0) {
    line->count = MIN(walk->sizes[last] - lines->index[last], lines->count - lines->done);
    line->step = walk->weights[last];
    lines->position -= lines->index[last] * line->step;
    lines->index[last] = 0;
  }
  lines->done += line->count;
  /* The outer dimensions count up like an odometer, which takes no division. */
  for (int d = last - 1; d >= 0; d--) {
    lines->index[d]++;
    if (lines->index[d] != walk->sizes[d]) {
      lines->position += walk->weights[d];
      break;
    }
    lines->position -= (walk->sizes[d] - 1) * walk->weights[d];
    lines->index[d] = 0;
  }
  return true;
}

void walk_positions(const struct walk *walk, int64_t first, int64_t count, int64_t *positions) {
  struct lines lines;
  struct line line;
  lines_start(&lines, walk, first, count);
  while (lines_next(&lines, &line))
    for (int64_t i = 0; i < line.count; i++)
      positions[line.offset + i] = line.position + i * line.step;
}
