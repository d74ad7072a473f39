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

/* `whole` has the shape that positions are counted in. */
static struct order *plan(struct request *request, const struct tensor *first,
                          const struct tensor *second, const struct tensor *whole,
                          bool keep_repeats) {
  struct order *order = ARENA_NEW(request->arena, struct order, 1);
  order->inputs[0] = tensor_copy(request, first);
  order->inputs[1] = second ? tensor_copy(request, second) : NULL;
  order->repeats = 1;
  int64_t weights[RANK_LIMIT] = {0};
  row_major_weights(whole, weights);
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
  return plan(request, first, second, first, false);
}

struct order *order_create_whole(struct request *request, const struct tensor *first,
                                 const struct tensor *second) {
  return plan(request, first, second, first, true);
}

/* The dimension with the shortest step in memory, or -1 if none has a step. */
static int innermost_of(const struct tensor *tensor) {
  int innermost = -1;
  for (int d = 0; d < tensor->rank; d++)
    if (tensor->sizes[d] > 1 && step_of(tensor, d) > 0 &&
        (innermost < 0 || step_of(tensor, d) < step_of(tensor, innermost)))
      innermost = d;
  return innermost;
}

struct strips order_plan_strips(const struct tensor *first, const struct tensor *second) {
  /* With a power of two, a tile's rows would compete for the same lines of the cache. */
  enum { LEAST_WIDTH = 1040, LEAST_ELEMENTS = 1 << 23, SHORTEST_COSTLY_RUN = 128 };
  struct strips strips = {.dimension = innermost_of(first), .count = 1};
  int crossing = innermost_of(second);
  if (strips.dimension < 0 || crossing < 0 || crossing == strips.dimension ||
      second->sizes[crossing] < SHORTEST_COSTLY_RUN || tensor_count(first) <= LEAST_ELEMENTS)
    return strips;
  int64_t size = first->sizes[strips.dimension];
  strips.width = MAX(LEAST_WIDTH, LEAST_ELEMENTS / (tensor_count(first) / size));
  strips.count = (size - 1) / strips.width + 1;
  return strips;
}

struct order *order_create_strip(struct request *request, const struct tensor *first,
                                 const struct tensor *second, struct strips strips,
                                 int64_t number) {
  if (strips.count == 1)
    return order_create(request, first, second);
  int d = strips.dimension;
  int64_t start = number * strips.width;
  struct tensor *parts[INPUT_LIMIT] = {tensor_copy(request, first), tensor_copy(request, second)};
  for (int i = 0; i < INPUT_LIMIT; i++)
    tensor_narrow(parts[i], d, start, MIN(strips.width, first->sizes[d] - start));
  struct order *order = plan(request, parts[0], parts[1], first, false);
  int64_t weights[RANK_LIMIT] = {0};
  row_major_weights(first, weights);
  order->stored.origin = start * weights[d];
  return order;
}

void lines_start(struct lines *lines, const struct walk *walk, int64_t first, int64_t count) {
  lines->walk = walk;
  lines->position = walk->origin;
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
