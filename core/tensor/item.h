/* What a value in the program turns out to be: a tensor, something small that is shown as plain
 * text, or a sequence or a dict of further items. An item owns nothing: it points into the
 * request's arena or at constants. */
#pragma once

#include "program/values.h"
#include "tensor/encode.h"
#include "tensor/tensor.h"

struct item;

/* Makes an item of the object at `value`. It reports a failure by setting the request's error. */
typedef struct item item_reader(struct program *program, struct value value);

/* For a type that is a view of another, which any adapter may read. `read` returns false, and sets
 * no error, if the value's type has none. */
struct inner_reader {
  bool (*read)(void *context, struct program *program, struct value value, struct item *item);
  void *context;
};

typedef struct item view_reader(struct program *program, struct value value,
                                struct inner_reader inner);

/* Evenly spaced elements, which are read only when they are asked for. */
struct sequence {
  struct program *program;
  struct space *space;
  uint64_t first; /* the address of element 0 in `space` */
  uint64_t step;  /* the bytes from one element to the next */
  uint64_t count;
  item_reader *read_element;
  struct type *element_type; /* of the values that it is given; null if it needs none */
  const struct dtype *dtype; /* null unless the elements are plain numbers, with no gaps */
  bool is_tuple;             /* it is shown in parentheses, not brackets */
};

enum item_kind { ITEM_TEXT, ITEM_TENSOR, ITEM_SEQUENCE, ITEM_KEYED };

/* Only the member that `kind` names is set. */
struct item {
  enum item_kind kind;
  const char *text;
  bool has_number; /* the text stands for `number`, which expressions can calculate with */
  struct typed_number number;
  struct tensor *tensor;
  struct sequence sequence;
  const struct keyed *keyed; /* see tensor/keyed.h; `text` then says what it is, as `a dict` */
};

/* Each returns an item that points to its argument, which is not copied. */
struct item item_from_text(const char *text);
struct item item_from_tensor(struct tensor *tensor);

/* Returns the text that number_text gives, with the number. */
struct item item_from_number(struct arena *arena, struct typed_number number);

/* Returns a sequence of int64 that holds a copy of `values`. */
struct item item_from_integers(struct program *program, const int64_t *values, int count);

/* Returns an item for `sequence`, whose `program` it fills in. A null `space` stands for the
 * program's memory. Sets the request's error if the length is beyond belief, or if the last element
 * is not in readable memory. */
struct item item_from_sequence(struct program *program, struct sequence sequence);

/* Returns the elements of a sequence that has a `dtype`, as a tensor of rank 1. */
struct tensor *sequence_as_tensor(const struct sequence *sequence);

/* Returns `item`. If reading it failed because of the program's memory, the error is forgiven and
 * the item shows the reason instead, as in `<invalid: ...>`. Any other error stays. */
struct item item_absorb_error(struct request *request, struct item item);

/* Returns what `read` makes of `value`, through item_absorb_error. */
struct item item_read(struct program *program, item_reader *read, struct value value);

/* Reads element `number`, which must be below the sequence's count, as item_read does. */
struct item item_element(const struct sequence *sequence, uint64_t number);

/* Returns the item's tensor, if it is one with a dtype and a shape. Otherwise returns null, and
 * sets the request's error to say what it is instead, calling it `what`. */
struct tensor *item_require_tensor(struct request *request, const struct item *item,
                                   const char *what);

/* Returns the number as Python prints it: `True`, `3`, `1.5` or `(1+2j)`. Raw bits are in
 * hexadecimal. The text is in `arena`, or is a constant. */
const char *number_text(struct arena *arena, enum number_kind kind, union number number);
