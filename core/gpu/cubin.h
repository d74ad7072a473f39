/* A cubin: the ELF file of one module of GPU code. Whatever it was compiled with, it names its
 * kernels, and says where each one's parameters lie. */
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

enum { CUBIN_LIMIT = 1 << 30 }; /* bytes: a cubin is read whole */

struct kernel_parameter {
  uint32_t position;     /* among the kernel's, from 0 */
  uint32_t offset, size; /* in the block of all of them */
};

/* What a cubin has at one address. The symbols are printable, and either may be null. */
struct cubin_code {
  const char *kernel;
  const char *function;    /* if the address is in one that a kernel calls */
  struct array parameters; /* the kernel's, in order: struct kernel_parameter */
  uint32_t parameters_at;  /* where their block starts in the kernel's constant bank */
};

/* Fills in `code`, in `arena`, from a cubin whose symbols have the addresses that it was loaded at.
 * Returns false if nothing in it has the address, or it is damaged. It may change `image`. */
bool cubin_find(struct arena *arena, void *image, size_t size, uint64_t address,
                struct cubin_code *code);
