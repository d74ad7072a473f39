/* What a value in the program turns out to be: a tensor, something small that is shown as plain
 * text, or a sequence of further items. An item owns nothing: it points into the request's arena or
 * at constants. */
#pragma once

#include "target/types.h"
#include "tensor/tensor.h"

struct item;

/* Makes an item of the object at `value`. It reports a failure by setting the request's error. */
typedef struct item item_reader(struct target *target, struct value value);

/* Evenly spaced elements in the program's memory, which are read only when they are asked for. */
struct sequence {
  uint64_t first; /* the address of element 0 */
  uint64_t step;  /* the bytes from one element to the next */
  uint64_t count;
  item_reader *read_element;
  bool is_tuple; /* it is shown in parentheses, not brackets */
};

/* Only the member that `kind` names is set. */
struct item {
  enum { ITEM_TEXT, ITEM_TENSOR, ITEM_SEQUENCE } kind;
  const char *text;
  struct tensor *tensor;
  struct sequence sequence;
};

/* Each returns an item that points to its argument, which is not copied. */
struct item item_from_text(const char *text);
struct item item_from_tensor(struct tensor *tensor);

/* Returns an item for `sequence`. Sets the request's error if the length is beyond belief, or if
 * the last element is not in readable memory. */
struct item item_from_sequence(struct target *target, struct sequence sequence);

/* Returns what `read` makes of `value`. If that fails because of the program's memory, the error is
 * cleared and the item shows the reason instead, as in `<invalid: ...>`. Any other error stays. */
struct item item_read(struct target *target, item_reader *read, struct value value);

/* Reads element `number`, which must be below the sequence's count, as item_read does. */
struct item item_element(struct target *target, const struct sequence *sequence, uint64_t number);

/* Returns the item's tensor, if it is one with a dtype and a shape. Otherwise returns null, and
 * sets the request's error to say what it is instead, calling it `what`. */
struct tensor *item_require_tensor(struct target *target, const struct item *item,
                                   const char *what);

/* Returns the number as Python prints it: `True`, `3`, `1.5` or `(1+2j)`. Raw bits are in
 * hexadecimal. The text is in `arena`, or is a constant. */
const char *number_text(struct arena *arena, enum number_kind kind, union number number);
