/* Decoding the few A64 instructions that make constants and addresses, branch, or begin a function.
 */
#pragma once

#include "arch/architecture.h"

enum { INSTRUCTION_BYTES = 4 };

/* Each comment says what the members of `struct instruction` mean for that kind. */
enum instruction_kind {
  INSTRUCTION_OTHER,
  INSTRUCTION_HINT,         /* nop, bti, or the signing or checking of a return address */
  INSTRUCTION_SET,          /* target = number */
  INSTRUCTION_SET_PART,     /* the 16 bits of target from bit `shift` = number */
  INSTRUCTION_SET_ADDRESS,  /* target = number, which was given as a distance from the code */
  INSTRUCTION_ADD,          /* target = source + number; either may be the stack pointer */
  INSTRUCTION_COPY,         /* target = source */
  INSTRUCTION_COMPUTE,      /* target = something else, and no other register or memory changes */
  INSTRUCTION_LOAD,         /* target = the word at source + number */
  INSTRUCTION_STORE,        /* the `stored` registers go to source + number */
  INSTRUCTION_CALL,         /* to the address `number` */
  INSTRUCTION_CALL_THROUGH, /* to the address in source */
  INSTRUCTION_BRANCH,       /* to the address `number`, perhaps on a condition */
  INSTRUCTION_JUMP_THROUGH, /* to the address in source */
  INSTRUCTION_RETURN,
};

/* Stands for the register that reads as zero, so that 31 always means the stack pointer. */
enum { ZERO_REGISTER = REGISTER_LIMIT };

struct instruction {
  enum instruction_kind kind;
  int target, source;
  uint64_t number;
  unsigned shift;

  /* Of a store. */
  int stored[2], stored_count;
  int stored_bytes;   /* of each register */
  bool stores_floats; /* they are floating-point registers */
  bool moves_source;  /* source becomes the address that was stored to */
};

/* Decodes the instruction that is `at` bytes into the code. One that does not lie wholly inside the
 * code, or is not aligned, is INSTRUCTION_OTHER. */
struct instruction instruction_at(struct machine_code code, size_t at);
