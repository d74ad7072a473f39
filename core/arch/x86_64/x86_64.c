#include "arch/x86_64/x86_64.h"

#include "arch/x86_64/registers.h"
#include "arch/x86_64/system_v.h"
#include "base/numbers.h"

#include <elf.h>
#include <string.h>

static const char *const REGISTER_NAMES[COUNT] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi",
                                                  "rbp", "rsp", "r8",  "r9",  "r10", "r11",
                                                  "r12", "r13", "r14", "r15", "rip"};

enum { NOT_NEEDED = -1 };

/* `order` says which register each word is. */
static struct registers unpack_words(const void *words, const int *order, size_t count) {
  struct registers registers = {0};
  for (size_t i = 0; i < count; i++) {
    if (order[i] == NOT_NEEDED)
      continue;
    memcpy(&registers.values[order[i]], (const char *)words + i * sizeof(uint64_t),
           sizeof(uint64_t));
    registers.known |= register_bit(order[i]);
  }
  return registers;
}

/* struct user_regs_struct has 27 words. After these come the segment registers. */
enum { SAVED_WORDS = 27 };
static const int SAVED_ORDER[] = {R15, R14,        R13, R12,        RBP,        RBX, R11,
                                  R10, R9,         R8,  RAX,        RCX,        RDX, RSI,
                                  RDI, NOT_NEEDED, RIP, NOT_NEEDED, NOT_NEEDED, RSP};

static struct registers unpack_saved_registers(const void *saved) {
  return unpack_words(saved, SAVED_ORDER, COUNT_OF(SAVED_ORDER));
}

/* The start of what FXSAVE writes. */
struct saved_float_registers {
  uint64_t control[4], x87[8][2];
  uint64_t xmm[FLOAT_ARGUMENT_LIMIT][2];
};

static void unpack_float_registers(const void *bytes, uint64_t words[FLOAT_ARGUMENT_LIMIT]) {
  struct saved_float_registers saved;
  memcpy(&saved, bytes, sizeof saved);
  for (int i = 0; i < FLOAT_ARGUMENT_LIMIT; i++)
    words[i] = saved.xmm[i][0];
}

/* The start of Windows' CONTEXT. */
struct minidump_context {
  uint64_t parameters[6], flags_and_segments[3], debug_registers[6];
  uint64_t registers[COUNT];
};

static struct registers unpack_minidump_registers(const void *saved) {
  static const int ORDER[COUNT] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8,
                                   R9,  R10, R11, R12, R13, R14, R15, RIP};
  return unpack_words((const char *)saved + offsetof(struct minidump_context, registers), ORDER,
                      COUNT);
}

/* The start of the kernel's ucontext_t. */
struct signal_context {
  uint64_t flags, link, stack[3];
  uint64_t registers[COUNT];
  uint64_t processor_flags, segments, error_code, trap, signal_mask, fault;
};

static struct registers unpack_signal_context(const void *bytes, uint64_t *fault) {
  enum { TRAP_PAGE_FAULT = 14 };
  static const int ORDER[COUNT] = {R8,  R9,  R10, R11, R12, R13, R14, R15, RDI,
                                   RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP};
  struct signal_context context;
  memcpy(&context, bytes, sizeof context);
  *fault = context.trap == TRAP_PAGE_FAULT ? context.fault : 0;
  return unpack_words(context.registers, ORDER, COUNT);
}

/* mov rax, 15 (rt_sigreturn); syscall */
static const unsigned char SIGNAL_RETURN[] = {0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05};

static bool is_signal_return(const unsigned char *code) {
  return memcmp(code, SIGNAL_RETURN, sizeof SIGNAL_RETURN) == 0;
}

enum { LONGEST_CALL = 7 };

/* Instructions cannot be decoded backwards, so this accepts whatever could be a call. */
static bool ends_with_call(const unsigned char *code) {
  enum { DIRECT_CALL = 0xe8, DIRECT_CALL_BYTES = 5 };
  enum { INDIRECT_GROUP = 0xff, OPERATION_MASK = 0x38, OPERATION_CALL = 0x10 };
  if (code[LONGEST_CALL - DIRECT_CALL_BYTES] == DIRECT_CALL)
    return true;
  for (size_t at = 0; at + 1 < LONGEST_CALL; at++)
    if (code[at] == INDIRECT_GROUP && (code[at + 1] & OPERATION_MASK) == OPERATION_CALL)
      return true;
  return false;
}

static const char MOV_EAX[] = "\xb8";
static const char MOVABS_RAX[] = "\x48\xb8";
enum { RET = 0xc3 };

/* Finds the first instruction with this opcode, and copies the operand that follows it. Returns
 * where the instruction starts, or null. */
static const unsigned char *find_operand(struct machine_code function, const char *opcode,
                                         void *operand, size_t operand_size) {
  if (function.size < operand_size)
    return NULL;
  const unsigned char *found =
      memmem(function.bytes, function.size - operand_size, opcode, strlen(opcode));
  if (found)
    memcpy(operand, found + strlen(opcode), operand_size);
  return found;
}

static bool find_returned_int32(struct machine_code function, uint32_t *constant) {
  static const char XOR_EAX_EAX[] = "\x31\xc0";
  *constant = 0;
  return find_operand(function, MOV_EAX, constant, sizeof *constant) ||
         memmem(function.bytes, function.size, XOR_EAX_EAX, strlen(XOR_EAX_EAX));
}

static bool find_returned_int64(struct machine_code function, uint64_t *constant) {
  return find_operand(function, MOVABS_RAX, constant, sizeof *constant);
}

/* Whether the code has, at `at`, `opcode` and an operand of `operand_size` bytes, and then returns.
 * `operand` receives those bytes. */
static bool loads_and_returns(struct machine_code code, size_t at, const char *opcode,
                              void *operand, size_t operand_size) {
  enum { POP_RBP = 0x5d, LEAVE = 0xc9 };
  size_t end = at + strlen(opcode) + operand_size;
  if (end + 2 > code.size || memcmp(code.bytes + at, opcode, strlen(opcode)) != 0)
    return false;
  memcpy(operand, code.bytes + at + strlen(opcode), operand_size);
  bool ends_frame = code.bytes[end] == POP_RBP || code.bytes[end] == LEAVE;
  return code.bytes[ends_frame ? end + 1 : end] == RET;
}

/* Code that can be loaded anywhere gives a distance, and other code the address itself. What comes
 * after a return belongs to the next function. */
static bool find_returned_address(struct machine_code function, uint64_t *address) {
  static const char LEA_RAX_FROM_RIP[] = "\x48\x8d\x05";
  for (size_t at = 0; at < function.size && function.bytes[at] != RET; at++) {
    int32_t distance;
    uint32_t low_address;
    if (loads_and_returns(function, at, LEA_RAX_FROM_RIP, &distance, sizeof distance)) {
      uint64_t next_instruction =
          function.address + at + strlen(LEA_RAX_FROM_RIP) + sizeof distance;
      *address = next_instruction + (uint64_t)(int64_t)distance;
      return true;
    }
    if (loads_and_returns(function, at, MOV_EAX, &low_address, sizeof low_address)) {
      *address = low_address;
      return true;
    }
    if (loads_and_returns(function, at, MOVABS_RAX, address, sizeof *address))
      return true;
  }
  return false;
}

/* Any byte may be an operand's, so this gives whatever could be a `mov` or a `lea` from a distance.
 */
static size_t find_data_addresses(struct machine_code function, uint64_t *addresses, size_t limit) {
  enum { WIDE_MASK = 0xf8, WIDE = 0x48, MOV = 0x8b, LEA = 0x8d, MODE_MASK = 0xc7, FROM_RIP = 0x05 };
  enum { DISTANCE_AT = 3, INSTRUCTION_BYTES = 7 };
  size_t count = 0;
  for (size_t at = 0; at + INSTRUCTION_BYTES <= function.size && count < limit; at++) {
    const unsigned char *code = function.bytes + at;
    if ((code[0] & WIDE_MASK) != WIDE || (code[1] != MOV && code[1] != LEA) ||
        (code[2] & MODE_MASK) != FROM_RIP)
      continue;
    int32_t distance;
    memcpy(&distance, code + DISTANCE_AT, sizeof distance);
    addresses[count++] = function.address + at + INSTRUCTION_BYTES + (uint64_t)(int64_t)distance;
  }
  return count;
}

static bool find_first_callee(struct machine_code function, uint64_t *address) {
  static const char DIRECT_CALL[] = "\xe8";
  enum { NEAR = 1 << 24 }; /* a greater distance means that the byte was really an operand's */
  int32_t distance;
  for (const unsigned char *call;
       (call = find_operand(function, DIRECT_CALL, &distance, sizeof distance));) {
    size_t passed = (size_t)(call - function.bytes) + strlen(DIRECT_CALL);
    function = (struct machine_code){function.address + passed, function.bytes + passed,
                                     function.size - passed};
    *address = function.address + sizeof distance + (uint64_t)(int64_t)distance;
    if (distance > -NEAR && distance < NEAR)
      return true;
  }
  return false;
}

/* The size is the second argument. A large operand means that the opcode's byte was really a part
 * of another instruction. */
static bool find_deleted_size(struct machine_code function, uint32_t *size) {
  enum { MOV_ESI = 0xbe };
  for (size_t at = 0; at + sizeof *size < function.size; at++) {
    memcpy(size, function.bytes + at + 1, sizeof *size);
    if (function.bytes[at] == MOV_ESI && *size <= UINT16_MAX)
      return true;
  }
  return false;
}

const struct architecture x86_64_architecture = {
    .name = "x86-64",
    .elf_machine = EM_X86_64,
    .cross_compiler = "x86_64-linux-gnu-g++",
    .address_bits = 47,
    .char_is_signed = true,
    .register_count = COUNT,
    .register_names = REGISTER_NAMES,
    .stack_pointer = RSP,
    .program_counter = RIP,
    .return_column = RIP,
    .frame_pointer = RBP,
    .callee_saved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
    .red_zone = 128,
    .saved_registers_bytes = SAVED_WORDS * sizeof(uint64_t),
    .unpack_saved_registers = unpack_saved_registers,
    .saved_float_registers_bytes = sizeof(struct saved_float_registers),
    .unpack_float_registers = unpack_float_registers,
    .convention = &system_v_convention,
    .minidump_machine = 9,
    .minidump_registers_bytes = sizeof(struct minidump_context),
    .unpack_minidump_registers = unpack_minidump_registers,
    .call_bytes = LONGEST_CALL,
    .ends_with_call = ends_with_call,
    .signal_return_bytes = sizeof SIGNAL_RETURN,
    .is_signal_return = is_signal_return,
    .signal_context_bytes = sizeof(struct signal_context),
    .unpack_signal_context = unpack_signal_context,
    .find_returned_int32 = find_returned_int32,
    .find_returned_int64 = find_returned_int64,
    .find_returned_address = find_returned_address,
    .find_data_addresses = find_data_addresses,
    .find_first_callee = find_first_callee,
    .find_deleted_size = find_deleted_size,
};
