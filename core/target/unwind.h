/* One step up an x86-64 stack, by the unwind tables that even stripped libraries keep. */
#pragma once

#include "target/target.h"

/* In DWARF's order. */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R12 = 12, RIP = 16, REGISTER_COUNT };
enum { CALLEE_SAVED = 1 << RBX | 1 << RBP | 0xf << R12, ALL_REGISTERS = (1 << REGISTER_COUNT) - 1 };

struct registers {
  uint64_t values[REGISTER_COUNT];
  uint32_t known; /* a bit for each */
};

enum unwound { UNWOUND, UNWOUND_TO_THE_END, NOT_UNWOUND };

/* Turns the registers into the caller's. `pc` lies inside the current instruction, and `index` is
 * its module's .eh_frame_hdr. Failing is no error. */
enum unwound unwind_step(struct target *target, uint64_t index, uint64_t pc,
                         struct registers *registers);
