/* The encodings are those of the Arm Architecture Reference Manual, chapter C4. */
#include "arch/aarch64/instructions.h"

#include "arch/aarch64/registers.h"
#include "base/numbers.h"

#include <string.h>

static unsigned bits(uint32_t word, unsigned first, unsigned count) {
  return (unsigned)low_bits(word >> first, count);
}

static uint64_t signed_bits(uint32_t word, unsigned first, unsigned count) {
  return (uint64_t)sign_extend(bits(word, first, count), count);
}

static int register_or_sp(uint32_t word, unsigned first) {
  return (int)bits(word, first, 5);
}

static int register_or_zero(uint32_t word, unsigned first) {
  int number = register_or_sp(word, first);
  return number == STACK_POINTER ? ZERO_REGISTER : number;
}

/* Whether it works on 64 bits, rather than on 32. */
static bool is_wide(uint32_t word) {
  return bits(word, 31, 1);
}

static struct instruction computing(uint32_t word) {
  return (struct instruction){.kind = INSTRUCTION_COMPUTE, .target = register_or_zero(word, 0)};
}

/* ---- Each of these decodes the words that match its row of PATTERNS. */

static struct instruction decode_hint(uint32_t word, uint64_t address) {
  (void)word;
  (void)address;
  return (struct instruction){.kind = INSTRUCTION_HINT};
}

static struct instruction decode_move_wide(uint32_t word, uint64_t address) {
  enum { MOVN = 0, MOVZ = 2, MOVK = 3 };
  (void)address;
  unsigned shift = 16 * bits(word, 21, 2);
  unsigned width = is_wide(word) ? 64 : 32;
  uint64_t part = bits(word, 5, 16);
  struct instruction move = {.kind = INSTRUCTION_SET, .target = register_or_zero(word, 0)};
  switch (bits(word, 29, 2)) {
  case MOVZ:
    move.number = low_bits(part << shift, width);
    return move;
  case MOVN:
    move.number = low_bits(~(part << shift), width);
    return move;
  case MOVK:
    move.kind = INSTRUCTION_SET_PART;
    move.number = part;
    move.shift = shift;
    return move;
  default:
    return (struct instruction){0};
  }
}

/* The operand is a run of ones, rotated within an element that is repeated to fill the register. */
static struct instruction decode_logical_immediate(uint32_t word, uint64_t address) {
  enum { ORR = 1, ANDS = 3 };
  (void)address;
  unsigned operation = bits(word, 29, 2);
  if (operation != ANDS && register_or_sp(word, 0) == STACK_POINTER) /* it aligns the stack */
    return (struct instruction){0};
  unsigned size_code = bits(word, 22, 1) << 6 | bits(~word, 10, 6);
  if (operation != ORR || register_or_zero(word, 5) != ZERO_REGISTER || size_code < 2)
    return computing(word);
  unsigned size = 1U << (31 - __builtin_clz(size_code));
  unsigned rotation = bits(word, 16, 6) % size;
  uint64_t ones = low_bits(UINT64_MAX, bits(word, 10, 6) % size + 1);
  uint64_t number = rotation ? low_bits(ones >> rotation | ones << (size - rotation), size) : ones;
  for (; size < 64; size *= 2)
    number |= number << size;
  return (struct instruction){.kind = INSTRUCTION_SET,
                              .target = register_or_zero(word, 0),
                              .number = is_wide(word) ? number : (uint32_t)number};
}

/* adr gives a distance in bytes, and adrp one in blocks of 4 KiB, whatever the size of a page. */
static struct instruction decode_address(uint32_t word, uint64_t address) {
  enum { BLOCK_BYTES = 4096 };
  uint64_t distance = signed_bits(word, 5, 19) * 4 + bits(word, 29, 2);
  bool is_adrp = bits(word, 31, 1);
  uint64_t number = is_adrp ? (address / BLOCK_BYTES + distance) * BLOCK_BYTES : address + distance;
  return (struct instruction){
      .kind = INSTRUCTION_SET_ADDRESS, .target = register_or_zero(word, 0), .number = number};
}

static struct instruction decode_add_immediate(uint32_t word, uint64_t address) {
  (void)address;
  bool subtracts = bits(word, 30, 1);
  bool sets_flags = bits(word, 29, 1);
  uint64_t amount = (uint64_t)bits(word, 10, 12) << (12 * bits(word, 22, 1));
  if (sets_flags)
    return computing(word);
  if (!is_wide(word))
    return register_or_sp(word, 0) == STACK_POINTER ? (struct instruction){0} : computing(word);
  return (struct instruction){.kind = INSTRUCTION_ADD,
                              .target = register_or_sp(word, 0),
                              .source = register_or_sp(word, 5),
                              .number = subtracts ? -amount : amount};
}

static struct instruction decode_copy(uint32_t word, uint64_t address) {
  (void)address;
  return (struct instruction){.kind = INSTRUCTION_COPY,
                              .target = register_or_zero(word, 0),
                              .source = register_or_zero(word, 16)};
}

static struct instruction decode_computation(uint32_t word, uint64_t address) {
  (void)address;
  return computing(word);
}

static struct instruction decode_load(uint32_t word, uint64_t address) {
  (void)address;
  return (struct instruction){.kind = INSTRUCTION_LOAD,
                              .target = register_or_zero(word, 0),
                              .source = register_or_sp(word, 5),
                              .number = bits(word, 10, 12) * sizeof(uint64_t)};
}

static struct instruction storing(uint32_t word, int count, unsigned bytes) {
  bool is_float = bits(word, 26, 1);
  return (struct instruction){
      .kind = INSTRUCTION_STORE,
      .source = register_or_sp(word, 5),
      .stored = {is_float ? register_or_sp(word, 0) : register_or_zero(word, 0),
                 is_float ? register_or_sp(word, 10) : register_or_zero(word, 10)},
      .stored_count = count,
      .stored_bytes = (int)bytes,
      .stores_floats = is_float};
}

static struct instruction decode_store_pair(uint32_t word, uint64_t address) {
  (void)address;
  unsigned size_code = bits(word, 30, 2);
  bool is_float = bits(word, 26, 1);
  if (size_code == 3 || (!is_float && size_code == 1))
    return (struct instruction){0};
  unsigned bytes = 4U << (is_float ? size_code : size_code / 2);
  struct instruction store = storing(word, 2, bytes);
  store.number = signed_bits(word, 15, 7) * bytes;
  store.moves_source = bits(word, 23, 1);
  return store;
}

static struct instruction decode_store_scaled(uint32_t word, uint64_t address) {
  (void)address;
  unsigned bytes = 1U << bits(word, 30, 2);
  struct instruction store = storing(word, 1, bytes);
  store.number = (uint64_t)bits(word, 10, 12) * bytes;
  return store;
}

static struct instruction decode_store_moving(uint32_t word, uint64_t address) {
  (void)address;
  struct instruction store = storing(word, 1, 1U << bits(word, 30, 2));
  store.number = signed_bits(word, 12, 9);
  store.moves_source = true;
  return store;
}

static struct instruction decode_far_branch(uint32_t word, uint64_t address) {
  return (struct instruction){.kind = bits(word, 31, 1) ? INSTRUCTION_CALL : INSTRUCTION_BRANCH,
                              .number = address + signed_bits(word, 0, 26) * INSTRUCTION_BYTES};
}

static struct instruction decode_conditional_branch(uint32_t word, uint64_t address) {
  return (struct instruction){.kind = INSTRUCTION_BRANCH,
                              .number = address + signed_bits(word, 5, 19) * INSTRUCTION_BYTES};
}

static struct instruction decode_bit_branch(uint32_t word, uint64_t address) {
  return (struct instruction){.kind = INSTRUCTION_BRANCH,
                              .number = address + signed_bits(word, 5, 14) * INSTRUCTION_BYTES};
}

/* These have forms that check a pointer's signature first, which end in the same way. */
static struct instruction decode_register_branch(uint32_t word, uint64_t address) {
  static const enum instruction_kind KINDS[] = {INSTRUCTION_JUMP_THROUGH, INSTRUCTION_CALL_THROUGH,
                                                INSTRUCTION_RETURN, INSTRUCTION_OTHER};
  (void)address;
  return (struct instruction){.kind = KINDS[bits(word, 21, 2)],
                              .source = register_or_zero(word, 5)};
}

/* The first that matches counts. */
static const struct {
  uint32_t mask, value;
  struct instruction (*decode)(uint32_t word, uint64_t address);
} PATTERNS[] = {
    {0xfffff01f, 0xd503201f, decode_hint},
    {0x1f800000, 0x12800000, decode_move_wide},          /* movz, movn, movk */
    {0x1f800000, 0x12000000, decode_logical_immediate},  /* and, orr, eor */
    {0x1f000000, 0x10000000, decode_address},            /* adr, adrp */
    {0x1f800000, 0x11000000, decode_add_immediate},      /* add, sub */
    {0xffe0ffe0, 0xaa0003e0, decode_copy},               /* mov of all 64 bits */
    {0x1f000000, 0x0a000000, decode_computation},        /* other logic on registers */
    {0xffc00000, 0xf9400000, decode_load},               /* ldr */
    {0x3b400000, 0x29000000, decode_store_pair},         /* stp */
    {0x3bc00000, 0x39000000, decode_store_scaled},       /* str */
    {0x3be00c00, 0x38000c00, decode_store_moving},       /* str with `!` */
    {0x7c000000, 0x14000000, decode_far_branch},         /* b, bl */
    {0xff000010, 0x54000000, decode_conditional_branch}, /* b.eq and the like */
    {0x7e000000, 0x34000000, decode_conditional_branch}, /* cbz, cbnz */
    {0x7e000000, 0x36000000, decode_bit_branch},         /* tbz, tbnz */
    {0xfe9ff000, 0xd61f0000, decode_register_branch},    /* br, blr, ret */
};

struct instruction instruction_at(struct machine_code code, size_t at) {
  uint32_t word;
  if (at + sizeof word > code.size || (code.address + at) % sizeof word != 0)
    return (struct instruction){0};
  memcpy(&word, code.bytes + at, sizeof word);
  for (size_t i = 0; i < COUNT_OF(PATTERNS); i++)
    if ((word & PATTERNS[i].mask) == PATTERNS[i].value)
      return PATTERNS[i].decode(word, code.address + at);
  return (struct instruction){0};
}
