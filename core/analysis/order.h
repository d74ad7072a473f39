/* Reading is fastest in the order in which elements are stored, but answers are given by index. An
 * order rearranges tensors for reading, and remembers the way back. Here an element's position is
 * always its place in the row-major order of the original shape. */
#pragma once

#include "tensor/tensor.h"

/* The most tensors that are read side by side. */
enum { INPUT_LIMIT = 2 };

/* Some of the original dimensions, in the order in which they are gone through, outermost first.
 * Those that are neighbours both here and in the original count as one. */
struct walk {
  int64_t origin; /* the position of its first element */
  int rank;
  int64_t sizes[RANK_LIMIT];
  int64_t weights[RANK_LIMIT]; /* what a step along each dimension adds to the position */
};

struct order {
  struct tensor *inputs[INPUT_LIMIT]; /* rearranged copies; the second may be null */
  struct walk stored;                 /* how the inputs' elements now follow each other */
  struct walk repeated;               /* those left out, as every input only repeats along them */
  int64_t repeats; /* how many original elements each element of the inputs stands for */
};

/* Plans the reading of `first`, and of `second` alongside it unless that is null. They must be
 * dense and of one shape, and the first decides the order. Dimensions of size 1 are dropped, and so
 * are the repeated ones. Reads no memory. The result is in the request's
 * arena. */
struct order *order_create(struct request *request, const struct tensor *first,
                           const struct tensor *second);

/* The same, but the repeated dimensions stay. */
struct order *order_create_whole(struct request *request, const struct tensor *first,
                                 const struct tensor *second);

/* If two tensors are stored in different orders, whole rows of the first hold only a few elements
 * of each of the second's, and those take a read each. Strips of the rows give tiles instead, in
 * which both have long runs. */
struct strips {
  int dimension;
  int64_t width;
  int64_t count; /* 1 if cutting is of no use */
};

struct strips order_plan_strips(const struct tensor *first, const struct tensor *second);

/* As order_create, for one strip. Positions are still those of the whole. */
struct order *order_create_strip(struct request *request, const struct tensor *first,
                                 const struct tensor *second, struct strips strips, int64_t number);

/* Returns whether the strides alone show the tensor to be the same all along dimension `d`, as a
 * broadcast one is. A null tensor counts as repeating. The tensor is not changed. */
bool order_only_repeats(struct tensor *tensor, int d);

/* Fills `positions` with those of `count` consecutive elements of the walk, from its element number
 * `first` on. */
void walk_positions(const struct walk *walk, int64_t first, int64_t count, int64_t *positions);

/* Consecutive elements of a walk that differ only along its innermost dimension. Their positions
 * rise, so of those that pass some test only the first can be the earliest. */
struct line {
  int64_t offset; /* how many of the elements that are being gone through come before it */
  int64_t count;
  int64_t position, step; /* of its first element, and from each to the next */
};

struct lines {
  const struct walk *walk;
  int64_t index[RANK_LIMIT];
  int64_t position, done, count;
};

/* Starts going through `count` elements of the walk, from its element number `first` on. */
void lines_start(struct lines *lines, const struct walk *walk, int64_t first, int64_t count);

/* Gives the next line, or returns false if there is none. */
bool lines_next(struct lines *lines, struct line *line);

/* Returns how many of the line's elements have positions below `limit`. */
static inline int64_t line_count_before(const struct line *line, int64_t limit) {
  if (line->position >= limit)
    return 0;
  if (line->position + (line->count - 1) * line->step < limit)
    return line->count;
  return (limit - line->position - 1) / line->step + 1;
}
