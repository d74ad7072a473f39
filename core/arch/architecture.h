/* Everything that depends on the processor that the program runs on. Other folders ask this table
 * and assume only that the program is 64-bit and little-endian. */
#pragma once

#include "arch/convention.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  /* Every architecture's pages are a multiple of this, so a block of this size that is aligned to
   * it can be read either whole or not at all. */
  SMALLEST_PAGE_BYTES = 4096,
  LARGEST_PAGE_BYTES = 64 << 10,
  /* The most that any `*_bytes` member of `struct architecture` is. */
  ARCHITECTURE_BYTES_LIMIT = 1024,
};

/* A bit for each register, by its number in DWARF. */
typedef uint64_t register_set;

static inline register_set register_bit(int number) {
  return (register_set)1 << number;
}

struct registers {
  uint64_t values[REGISTER_LIMIT]; /* by DWARF's numbers */
  register_set known;              /* the other values mean nothing */
};

/* The start of a function, or all of it. */
struct machine_code {
  uint64_t address;
  const unsigned char *bytes;
  size_t size;
};

struct architecture {
  const char *name;
  uint16_t elf_machine;
  const char *cross_compiler; /* the usual name of g++ for it, on other machines */
  unsigned address_bits;      /* a program's own addresses fit in so many */
  uint64_t
      tag_bits; /* the processor ignores these bits of a pointer, so an allocator may set them */
  /* A return address may have a signature in the bits that the kernel does not use for addresses.
   * This lists how many it may use, from the most down to a final 0. Null if nothing is signed. */
  const unsigned *signed_address_widths;
  bool char_is_signed;

  /* The general registers and the program counter, numbered as in DWARF. */
  int register_count;
  const char *const *register_names; /* as debuggers spell them */
  int stack_pointer;
  int program_counter;
  /* The unwind tables' column for the return address. It is the link register, if a call leaves
   * that address in one, and otherwise the program counter. */
  int return_column;
  int frame_pointer;
  register_set callee_saved;
  uint64_t red_zone; /* bytes below the stack pointer that a function may use */

  /* Linux saves a thread's registers in one form for ptrace and in a core's NT_PRSTATUS note. */
  size_t saved_registers_bytes;
  struct registers (*unpack_saved_registers)(const void *saved);

  /* Fills in the low word of each floating-point register that can hold an argument, from a core's
   * NT_FPREGSET note of at least so many bytes. */
  size_t saved_float_registers_bytes;
  void (*unpack_float_registers)(const void *saved, uint64_t words[FLOAT_ARGUMENT_LIMIT]);

  const struct convention *convention;

  /* A minidump names the architecture by Windows' number, and saves registers in Windows' form. */
  uint16_t minidump_machine;
  size_t minidump_registers_bytes;
  struct registers (*unpack_minidump_registers)(const void *saved);

  /* Whether the code that ends at some address ends with a call. */
  size_t call_bytes;
  bool (*ends_with_call)(const unsigned char *code);

  /* Whether this is the code that a signal handler returns to. The stack pointer is then at the
   * context that the kernel saved. Unpacking it gives the interrupted registers, and the address of
   * the page fault, or 0 if it was none. */
  bool signal_return_is_in_vdso; /* which is the kernel's own, and not among a program's modules */
  size_t signal_return_bytes;
  bool (*is_signal_return)(const unsigned char *code);
  size_t signal_context_bytes;
  struct registers (*unpack_signal_context)(const void *context, uint64_t *fault);

  /* Some facts about a library exist only as constants in tiny functions, which we read and never
   * run. Each of these is false if the code is not of the expected form. */
  bool (*find_returned_int32)(struct machine_code function, uint32_t *constant);
  bool (*find_returned_int64)(struct machine_code function, uint64_t *constant);
  bool (*find_returned_address)(struct machine_code function, uint64_t *address);
  /* Stores up to `limit` addresses of variables that the function may use, and returns how many. */
  size_t (*find_data_addresses)(struct machine_code function, uint64_t *addresses, size_t limit);
  /* The same for the places outside it that it branches to. An optimiser may have moved its rarely
   * used parts there. Null where no known build needs it. */
  size_t (*find_far_branches)(struct machine_code function, uint64_t *addresses, size_t limit);
  /* Where the function's first call goes, if it names its target. */
  bool (*find_first_callee)(struct machine_code function, uint64_t *address);
  /* The size that a C++ deleting destructor passes to operator delete. */
  bool (*find_deleted_size)(struct machine_code function, uint32_t *size);
};

static inline register_set architecture_all_registers(const struct architecture *architecture) {
  return register_bit(architecture->register_count) - 1;
}

static inline bool architecture_has_link_register(const struct architecture *architecture) {
  return architecture->return_column != architecture->program_counter;
}
