#include "arch/aarch64/aarch64.h"

#include "arch/aarch64/aapcs.h"
#include "arch/aarch64/constants.h"
#include "arch/aarch64/instructions.h"
#include "arch/aarch64/registers.h"

#include <elf.h>
#include <string.h>

static const char *const REGISTER_NAMES[REGISTER_COUNT] = {
    "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
    "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
    "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",  "pc"};

/* Linux's struct user_pt_regs. Every saved form has the registers in this order, which is DWARF's.
 */
struct saved_registers {
  uint64_t registers[REGISTER_COUNT];
  uint64_t processor_state;
};

static struct registers unpack_saved_registers(const void *saved) {
  struct registers registers = {.known = architecture_all_registers(&aarch64_architecture)};
  memcpy(registers.values, saved, REGISTER_COUNT * sizeof(uint64_t));
  return registers;
}

/* The start of struct user_fpsimd_state. */
struct saved_float_registers {
  uint64_t vectors[FLOAT_ARGUMENT_LIMIT][2];
};

static void unpack_float_registers(const void *bytes, uint64_t words[FLOAT_ARGUMENT_LIMIT]) {
  struct saved_float_registers saved;
  memcpy(&saved, bytes, sizeof saved);
  for (int i = 0; i < FLOAT_ARGUMENT_LIMIT; i++)
    words[i] = saved.vectors[i][0];
}

/* The start of Windows' CONTEXT, and of the older form that LLDB writes. */
struct minidump_context {
  uint64_t flags;
  uint64_t registers[REGISTER_COUNT];
};

static struct registers unpack_minidump_registers(const void *saved) {
  return unpack_saved_registers((const char *)saved + offsetof(struct minidump_context, registers));
}

/* The start of the kernel's struct rt_sigframe: a siginfo_t, and then a ucontext_t. */
struct signal_context {
  uint64_t information[16];
  uint64_t flags, link, stack[3], signal_mask[16], padding;
  uint64_t fault;
  uint64_t registers[REGISTER_COUNT];
};

static struct registers unpack_signal_context(const void *bytes, uint64_t *fault) {
  struct signal_context context;
  memcpy(&context, bytes, sizeof context);
  *fault = context.fault;
  return unpack_saved_registers(context.registers);
}

/* mov x8, 139 (rt_sigreturn); svc 0 */
static const unsigned char SIGNAL_RETURN[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};

static bool is_signal_return(const unsigned char *code) {
  return memcmp(code, SIGNAL_RETURN, sizeof SIGNAL_RETURN) == 0;
}

static bool ends_with_call(const unsigned char *code) {
  enum instruction_kind kind =
      instruction_at((struct machine_code){.bytes = code, .size = INSTRUCTION_BYTES}, 0).kind;
  return kind == INSTRUCTION_CALL || kind == INSTRUCTION_CALL_THROUGH;
}

/* What the kernel can be built with, for pages of 4, 16 and 64 KiB. */
static const unsigned ADDRESS_WIDTHS[] = {52, 48, 47, 42, 39, 36, 0};

enum { TAG_SHIFT = 56, CALLEE_SAVED_COUNT = FRAME_POINTER - FIRST_CALLEE_SAVED + 1 };

const struct architecture aarch64_architecture = {
    .name = "aarch64",
    .elf_machine = EM_AARCH64,
    .cross_compiler = "aarch64-linux-gnu-g++",
    .address_bits = 52,
    .tag_bits = UINT64_MAX << TAG_SHIFT,
    .signed_address_widths = ADDRESS_WIDTHS,
    .char_is_signed = false,
    .register_count = REGISTER_COUNT,
    .register_names = REGISTER_NAMES,
    .stack_pointer = STACK_POINTER,
    .program_counter = PROGRAM_COUNTER,
    .return_column = LINK_REGISTER,
    .frame_pointer = FRAME_POINTER,
    .callee_saved = ((UINT64_C(1) << CALLEE_SAVED_COUNT) - 1) << FIRST_CALLEE_SAVED,
    .red_zone = 0,
    .saved_registers_bytes = sizeof(struct saved_registers),
    .unpack_saved_registers = unpack_saved_registers,
    .saved_float_registers_bytes = sizeof(struct saved_float_registers),
    .unpack_float_registers = unpack_float_registers,
    .convention = &aapcs_convention,
    .minidump_machine = 12,
    .minidump_registers_bytes = sizeof(struct minidump_context),
    .unpack_minidump_registers = unpack_minidump_registers,
    .call_bytes = INSTRUCTION_BYTES,
    .ends_with_call = ends_with_call,
    .signal_return_is_in_vdso = true,
    .signal_return_bytes = sizeof SIGNAL_RETURN,
    .is_signal_return = is_signal_return,
    .signal_context_bytes = sizeof(struct signal_context),
    .unpack_signal_context = unpack_signal_context,
    .find_returned_int32 = aarch64_find_returned_int32,
    .find_returned_int64 = aarch64_find_returned_word,
    .find_returned_address = aarch64_find_returned_word,
    .find_data_addresses = aarch64_find_data_addresses,
    .find_far_branches = aarch64_find_far_branches,
    .find_first_callee = aarch64_find_first_callee,
    .find_deleted_size = aarch64_find_deleted_size,
};
