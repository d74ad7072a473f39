/* What an address belongs to, for `whose` and `report`. */
#pragma once

#include "diagnosis/far_fault.h"
#include "result/result.h"

struct fault_question {
  const struct census *census;
  const struct frames *frames;               /* of the thread; it may have none */
  const struct frame_references *references; /* of those; may be null */
  size_t limit;                              /* of rows */
};

/* Adds `pointer`, what rows_describe_owners does, `far` and `if_contiguous`. Those two are null
 * unless the address is in no tensor, and a wild index or else ignored strides explain it. */
void fault_describe(struct result *record, const struct fault_question *question, uint64_t pointer);

/* For a fault that has recorded no address. Adds the same, and `guessed`, if a wild index explains
 * one that the registers form. Returns whether it has. */
bool fault_describe_unrecorded(struct result *record, const struct fault_question *question);
