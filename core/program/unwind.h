/* One step up a stack, by the unwind tables (.eh_frame) that even stripped libraries keep. */
#pragma once

#include "program/program.h"

enum unwound {
  UNWOUND,
  UNWOUND_TO_THE_END, /* the tables say that this frame has no caller */
  NOT_UNWOUND, /* there are no tables, they cannot be read, or they use a rule that we lack */
};

/* On UNWOUND, turns `registers` into the caller's, whose program counter may still be signed. `pc`
 * lies inside the current instruction, and `index` is the address of its module's .eh_frame_hdr, or
 * 0. Sets no error but an interrupt. */
enum unwound unwind_step(struct program *program, uint64_t index, uint64_t pc,
                         struct registers *registers);

/* For a function whose stack pointer has been lost. `record` is where it has saved its caller's
 * frame pointer. Returns its stack pointer at `pc`, or 0 if the tables do not say. */
uint64_t unwind_sp_from_record(struct program *program, uint64_t index, uint64_t pc,
                               uint64_t record);

/* Returns the code of the function that has `pc`, as the same tables give it. It is empty if they
 * do not. Sets no error but an interrupt. */
struct address_range unwind_function_around(struct program *program, uint64_t index, uint64_t pc);
