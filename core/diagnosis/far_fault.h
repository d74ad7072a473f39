/* An address that is far from every tensor may be where a wild index leads. It is explained if it
 * is exactly an element of one tensor, at a position out of range that an element of another holds.
 */
#pragma once

#include "base/array.h"
#include "program/frames.h"
#include "search/references.h"

/* It lives in the request's arena. */
struct far_fault {
  uint64_t address;
  const struct census_entry *table;
  const int64_t *index; /* in the table; one of its entries is out of range */
  int rank, dimension;
  const struct census_entry *ids;
  const int64_t *position; /* in `ids` */
  int ids_rank;
  int64_t value;     /* what is there: that entry, or a negative index that stands for it */
  bool are_operands; /* the thread's frames refer to both tensors */
};

/* Returns the addresses that the faulting instruction could have formed from the thread's
 * registers, as an array of uint64_t. A fault on an address that the processor refuses outright
 * records none: pass null for those. Otherwise they are the others that give `*recorded` once their
 * tag is gone. */
struct array far_fault_guess_addresses(struct program *program, const struct frames *frames,
                                       const uint64_t *recorded);

/* Looks for an explanation of one of the addresses, first among the tensors that the frames refer
 * to. `references` may be null. Returns null if there is none. Sets no error but an interrupt. */
const struct far_fault *far_fault_explain(const struct census *census, const struct frames *frames,
                                          const struct frame_references *references,
                                          const uint64_t *addresses, size_t count);
