/* One call of an operator, in terms of no framework. It holds what the arguments were at the call,
 * and of a tensor only which one it is, so it stays true while the operator runs. */
#pragma once

#include "adapters/family.h"
#include "base/array.h"
#include "tensor/item.h"

enum given_kind {
  GIVEN_PLAIN,   /* `text` says it all: None, a number, a dtype, a string */
  GIVEN_UNKNOWN, /* `text` says why it cannot be read */
  GIVEN_TENSOR,
  GIVEN_LIST,
};

/* What was given for one argument, or was returned. */
struct given {
  enum given_kind kind;
  const char *text;
  bool has_number; /* the text stands for `number` */
  struct typed_number number;
  const struct family *family;
  uint64_t object;           /* of a tensor */
  const struct given *items; /* of a list */
  size_t count;
};

enum argument_use {
  ARGUMENT_READ,
  ARGUMENT_UPDATED,     /* it is read, and changed in place */
  ARGUMENT_OVERWRITTEN, /* what it held does not matter: `out=`, or the target of a copy */
};

struct argument {
  const char *name; /* null if it cannot be told */
  enum argument_use use;
  struct given given;
};

struct call {
  const struct family *family;
  const char *name;     /* `aten::add` */
  const char *overload; /* `Tensor`; empty for the default one, and null if it cannot be told */
  struct argument *arguments;
  size_t count;
  bool computes; /* it may work out new values, rather than only give views or uninitialised room */

  /* These are set only for a call that was read at its entry. */
  uint64_t return_address, caller_sp;
  bool has_own_entry;      /* no other operator is entered at that address */
  uint64_t result_place;   /* where its result will be built, or 0 */
  const char *result_form; /* the family's own note of what will be there */
};

/* Each returns a value that points to its argument, which is not copied. */
struct given given_plain(const char *text);
struct given given_unknown(const char *why);
struct given given_list(const struct given *items, size_t count);
struct given given_tensor(const struct family *family, uint64_t object);

/* Returns what an item stands for. Its tensors must be whole ones of `family`. */
struct given given_from_item(struct request *request, const struct family *family,
                             struct item item);

/* Returns `given`, unless reading it has failed because of the program's memory. Then the error is
 * forgiven, and the value is unknown for that reason. */
struct given given_absorb_error(struct request *request, struct given given);

/* Returns it as an item, with its tensors as they are now. Those that cannot be read have a reason.
 */
struct item given_item(struct program *program, const struct given *given);

/* Returns a copy, in `arena`, that shares nothing with `call`. */
struct call *call_copy(struct arena *arena, const struct call *call);

/* Returns the name with any overload, as a schema has it: `aten::add.Tensor`. */
const char *call_whole_name(struct arena *arena, const struct call *call);

/* A tensor or a plain value among a call's arguments. */
struct operand_of_call {
  const char *label; /* `self`, `tensors[2]` */
  enum argument_use use;
  const struct given *given;
};

/* Appends the argument to an array of those, or else the items of its list. */
void argument_flatten(const struct argument *argument, const char *label, struct array *operands);

/* Returns such an array for all of the call's arguments, in `arena`. */
struct array call_flatten(struct arena *arena, const struct call *call);
