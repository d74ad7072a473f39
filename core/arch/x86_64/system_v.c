#include "arch/x86_64/system_v.h"

#include "arch/x86_64/registers.h"
#include "base/numbers.h"

#include <string.h>

enum { WORD = 8, WORDS_IN_REGISTERS = 2 };

static const int GENERAL[] = {RDI, RSI, RDX, RCX, R8, R9};

static struct word_place take_general_register(struct placing *placing) {
  return (struct word_place){IN_GENERAL_REGISTER, GENERAL[placing->general_registers++]};
}

/* An argument is never split. One that does not fit leaves the registers to those after it. */
static void place_argument(struct placing *placing, struct passed_type type,
                           struct word_place places[PASSED_WORD_LIMIT]) {
  int floats = __builtin_popcount(type.float_words);
  bool fits = type.words <= WORDS_IN_REGISTERS &&
              placing->general_registers + type.words - floats <= (int)COUNT_OF(GENERAL) &&
              placing->float_registers + floats <= FLOAT_ARGUMENT_LIMIT;
  for (int word = 0; word < type.words; word++) {
    if (!fits) {
      places[word] = (struct word_place){ON_STACK, placing->stack_bytes};
      placing->stack_bytes += WORD;
    } else if (type.float_words >> word & 1) {
      places[word] = (struct word_place){IN_FLOAT_REGISTER, placing->float_registers++};
    } else {
      places[word] = take_general_register(placing);
    }
  }
}

static bool starts_with(const unsigned char *code, size_t size, const char *opcode) {
  return size >= strlen(opcode) && memcmp(code, opcode, strlen(opcode)) == 0;
}

static bool is_push(unsigned char opcode) {
  enum { PUSH = 0x50, REGISTER_MASK = 7 };
  return (opcode & ~REGISTER_MASK) == PUSH;
}

/* Returns the instruction's length, or 0 if it is not one of a prologue's. */
static size_t measure_instruction(const unsigned char *code, size_t size, int *grown) {
  static const char ENDBR64[] = "\xf3\x0f\x1e\xfa";
  static const char MOV_RBP_RSP[] = "\x48\x89\xe5";
  static const char SUB_RSP_BYTE[] = "\x48\x83\xec";
  static const char SUB_RSP_INT[] = "\x48\x81\xec";
  enum { HIGH_REGISTER = 0x41, OPERAND_AT = 3 };
  if (starts_with(code, size, ENDBR64))
    return strlen(ENDBR64);
  if (starts_with(code, size, MOV_RBP_RSP))
    return strlen(MOV_RBP_RSP);
  size_t prefix = size > 1 && code[0] == HIGH_REGISTER ? 1 : 0;
  if (is_push(code[prefix])) {
    *grown += WORD;
    return prefix + 1;
  }
  uint16_t amount;
  if (size > OPERAND_AT && starts_with(code, size, SUB_RSP_BYTE) && code[OPERAND_AT] <= INT8_MAX) {
    *grown += code[OPERAND_AT];
    return OPERAND_AT + 1;
  }
  if (size >= OPERAND_AT + sizeof(int32_t) && starts_with(code, size, SUB_RSP_INT) &&
      !code[OPERAND_AT + 2] && !code[OPERAND_AT + 3]) {
    memcpy(&amount, code + OPERAND_AT, sizeof amount);
    *grown += amount;
    return OPERAND_AT + sizeof(int32_t);
  }
  return 0;
}

static bool follow_prologue(const unsigned char *code, size_t size, struct prologue *prologue) {
  for (size_t at = 0; at < size;) {
    size_t length = measure_instruction(code + at, size - at, &prologue->grown_bytes);
    if (length == 0)
      return false;
    at += length;
  }
  return true;
}

static bool is_stub_jump(const unsigned char *code) {
  static const char *const JUMPS[] = {"\xff\x25", "\xf2\xff\x25", "\xf3\x0f\x1e\xfa\xff\x25",
                                      "\xf3\x0f\x1e\xfa\xf2\xff\x25"};
  for (size_t i = 0; i < COUNT_OF(JUMPS); i++)
    if (starts_with(code, STUB_BYTES, JUMPS[i]))
      return true;
  return false;
}

const struct convention system_v_convention = {
    .float_register_names = {"xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7"},
    .return_address = {ON_STACK, -WORD},
    .most_words_by_value = PASSED_WORD_LIMIT,
    .place_result = take_general_register,
    .place_argument = place_argument,
    .follow_prologue = follow_prologue,
    .is_stub_jump = is_stub_jump,
};
