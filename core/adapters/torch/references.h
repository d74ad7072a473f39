/* The tensors that the words of a stack frame lead to. */
#pragma once

#include "adapters/torch/census.h"
#include "target/frames.h"

struct reference {
  struct reference *next;
  const struct census_entry *entry;
  const char *place; /* a register, or `sp+0x18` */
  bool is_to_data;   /* a pointer into its storage, rather than to the tensor */
};

/* One list for each frame, with each tensor once. */
struct reference **references_find(struct target *target, const struct census *census,
                                   const struct frames *frames);
