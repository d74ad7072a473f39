/* What a value turns out to be: a tensor, a small thing that is its own text, or a list of these.
 */
#pragma once

#include "target/types.h"
#include "tensor/tensor.h"

struct item;
typedef struct item item_reader(struct target *target, struct value value);

struct sequence {
  uint64_t first, step, count;
  item_reader *read_element;
  bool is_tuple;
};

struct item {
  enum { ITEM_TEXT, ITEM_TENSOR, ITEM_SEQUENCE } kind;
  const char *text;
  struct tensor *tensor;
  struct sequence sequence;
};

struct item item_from_text(const char *text);
struct item item_from_tensor(struct tensor *tensor);

/* It is an error if the elements cannot all be there. */
struct item item_from_sequence(struct target *target, struct sequence sequence);

/* Calls `read`. If the memory makes no sense, the item is the reason. */
struct item item_read(struct target *target, item_reader *read, struct value value);
struct item item_element(struct target *target, const struct sequence *sequence, uint64_t number);

/* Null, with an error that names `what`, unless it is a tensor with a dtype and a shape. */
struct tensor *item_require_tensor(struct target *target, const struct item *item,
                                   const char *what);

/* As Python prints that number: `True`, `3`, `1.5`, `(1+2j)`. */
const char *number_text(struct arena *arena, enum number_kind kind, union number number);
