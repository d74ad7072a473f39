/* What a part of an expression evaluates to, and the conversions between its kinds.
 *
 * A function named `operand_to_...` converts, or fails with an error that says what the operand is
 * instead. One named `operand_as_...` or `operand_is_...` returns false for another kind of operand
 * and sets no error for that, though a read that fails still does. */
#pragma once

#include "expr/scope.h"
#include "grammar/scalar.h"
#include "program/containers.h"
#include "tensor/keyed.h"

enum operand_kind {
  OPERAND_NONE,     /* Python's None */
  OPERAND_VALUE,    /* a typed object of the program */
  OPERAND_NUMBER,   /* a literal, or a result of arithmetic */
  OPERAND_ITEM,     /* what an adapter has read: a tensor, a list of things, or a text */
  OPERAND_STRING,   /* a literal */
  OPERAND_ELLIPSIS, /* `...` */
  OPERAND_SLICE,    /* its two or three parts are in `items` */
  OPERAND_LIST,     /* as written between brackets or braces */
  OPERAND_TUPLE,    /* as written with commas */
};

struct operand {
  enum operand_kind kind;
  const char *text; /* as the user wrote it, for messages */
  struct value value;
  bool is_element; /* the value was reached by a subscript or a `*`, so it is a part of some data */
  struct scalar number;
  struct item item;
  uint64_t python;       /* the Python object that the item stands for, or 0 */
  bool means_attributes; /* it is the __dict__ of that object, which need not have a real one */
  const struct current_call *call; /* the operator's call that the item stands for, or null */
  const char *string;
  struct operand *items;
  int item_count;
};

struct operand operand_from_value(struct value value);

/* Each replaces what the operand is, and keeps its text. */
void operand_become_value(struct operand *operand, struct value value);
void operand_become_number(struct operand *operand, struct scalar number);
void operand_become_item(struct operand *operand, struct item item);

/* Its text with what it is, to start a message: `one, of type int,`. */
const char *operand_describe(const struct scope *scope, const struct operand *operand);

/* Whether it has already become an item of that kind. */
static inline bool operand_is_item(const struct operand *operand, enum item_kind kind) {
  return operand->kind == OPERAND_ITEM && operand->item.kind == kind;
}

static inline bool operand_is_written_list(const struct operand *operand) {
  return operand->kind == OPERAND_LIST || operand->kind == OPERAND_TUPLE;
}

bool operand_is_pointer(const struct operand *operand);

/* Whether it has one of C's own types of number, even one that is too wide to calculate with. */
bool operand_is_arithmetic(const struct operand *operand);

/* Whether it is an address that no C++ type explains, such as `0x5581d0` or a `void *`. It then
 * stands for the tensor there. */
bool operand_is_bare_address(const struct scope *scope, const struct operand *operand);

/* Whether it is a single tensor, so that brackets after it are PyTorch's and not C++'s. This may
 * turn it into the item that it stands for. */
bool operand_is_tensor(const struct scope *scope, struct operand *operand);

/* Whether it is something that an adapter reads, or a pointer or container of those. */
bool operand_holds_tensors(const struct scope *scope, const struct operand *operand);

/* The elements that a pointer, an array or a container refers to. */
bool operand_as_span(const struct scope *scope, const struct operand *operand, struct span *span);

/* Turns it into an item if an adapter knows its type, and returns whether it is one now. */
bool operand_as_item(const struct scope *scope, struct operand *operand);

/* The same, except that a pointer, an array or a container keeps its C++ type. Later questions
 * about the item read nothing again. */
void operand_read_unless_span(const struct scope *scope, struct operand *operand);

/* Returns the dict, object or module that it is, points to or is the address of; or else null. An
 * operand that is no item yet is read for the purpose, and what was read is not kept. */
const struct keyed *operand_as_keyed(const struct scope *scope, const struct operand *operand);

/* A number of any type, or a thing that stands for one such as a c10::Scalar; but not a tensor. */
bool operand_as_number(const struct scope *scope, struct operand *operand, struct scalar *number);

/* As operand_as_number, and also a tensor of one element. */
bool operand_to_number(const struct scope *scope, struct operand *operand, struct scalar *number);

/* The same, for an integer. An unsigned one wraps, as it would when passed as an int64_t. */
bool operand_to_integer(const struct scope *scope, struct operand *operand, int64_t *integer);

/* A list, an array or a tensor of at most RANK_LIMIT integers, or a single one. Returns how many,
 * or -1 on error. */
int operand_to_integers(const struct scope *scope, struct operand *operand, int64_t *integers);

/* What `tensor print` shows of it. */
bool operand_to_item(const struct scope *scope, struct operand *operand);

/* The same, except that a list of numbers becomes a tensor too. */
bool operand_to_item_preferring_tensor(const struct scope *scope, struct operand *operand);

/* That, and it must be a tensor with a dtype and a shape. Null on error. */
struct tensor *operand_to_tensor(const struct scope *scope, struct operand *operand);
