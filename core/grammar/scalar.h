/* Numbers inside an expression, and C's arithmetic on them.
 *
 * Operands are converted as in C, and unsigned results wrap. Where C leaves a result undefined, it
 * is either exact or refused: an `int` that overflows becomes a `long`, so that `row * width` is
 * right for a large tensor, and a `long` that overflows is an error. */
#pragma once

#include "base/request.h"
#include "tensor/encode.h"

/* In the order of C's conversions: an operation has the later of its operands' types. Narrower
 * integers have been promoted to `int`, and narrower reals to `float`. */
enum scalar_type {
  SCALAR_BOOL,
  SCALAR_INT,
  SCALAR_UNSIGNED,
  SCALAR_LONG,
  SCALAR_UNSIGNED_LONG,
  SCALAR_FLOAT,
  SCALAR_DOUBLE,
  SCALAR_COMPLEX,
};

struct scalar {
  enum scalar_type type;
  union number value;
  /* It was written like an address, or came from one, so by itself it stands for the tensor there.
   * A size or an element does not. */
  bool may_be_address;
  bool is_calculated; /* by a binary operator, or by negating */
  /* It was calculated from a tensor of one element, and in PyTorch it would be a mask or have
   * dimensions. As an index it would mean one thing there and another in C. */
  bool stands_for_tensor;
};

enum operation {
  OPERATION_ADD,
  OPERATION_SUBTRACT,
  OPERATION_MULTIPLY,
  OPERATION_DIVIDE,
  OPERATION_FLOOR_DIVIDE, /* Python's `//` */
  OPERATION_REMAINDER,
  OPERATION_SHIFT_LEFT,
  OPERATION_SHIFT_RIGHT,
  OPERATION_BIT_AND,
  OPERATION_BIT_XOR,
  OPERATION_BIT_OR,
  OPERATION_EQUAL,
  OPERATION_UNEQUAL,
  OPERATION_BELOW,
  OPERATION_AT_MOST,
  OPERATION_ABOVE,
  OPERATION_AT_LEAST,

  OPERATION_PLUS,
  OPERATION_NEGATE,
  OPERATION_COMPLEMENT,
  OPERATION_NOT,

  /* The evaluator does these itself. */
  OPERATION_AND,
  OPERATION_OR,
  OPERATION_REPEAT, /* GDB's `*p@n` */
  OPERATION_DEREFERENCE,
  OPERATION_ADDRESS,
  OPERATION_SIZEOF,
};

static inline bool operation_is_comparison(enum operation operation) {
  return operation >= OPERATION_EQUAL && operation <= OPERATION_AT_LEAST;
}

static inline bool scalar_is_integer(struct scalar scalar) {
  return scalar.type < SCALAR_FLOAT;
}

/* An integer of that type, cut to its width. */
struct scalar scalar_integer(enum scalar_type type, int64_t integer);

/* A number that was stored in `size` bytes, with the type that C would give it. */
struct scalar scalar_from_stored(struct typed_number number, size_t size);

/* The same number as the rest of tensorloupe has them. */
struct typed_number scalar_to_typed(struct scalar scalar);

bool scalar_is_true(struct scalar scalar);

/* Converts to `type`, which must be no earlier than the scalar's own. */
struct scalar scalar_widen(struct scalar scalar, enum scalar_type type);

/* Each applies an operation, and replaces its first scalar with the result. One that has no result
 * is refused with a message that starts with `text`, which is the operation as it was written. */
bool scalar_apply_unary(struct request *request, enum operation operation, struct scalar *operand,
                        const char *text);
bool scalar_apply_binary(struct request *request, enum operation operation, struct scalar *left,
                         struct scalar right, const char *text);
