/* Finding the caller of one frame: by the unwind tables, through a signal handler, or where a
 * function has no tables, by looking for a return address. Nothing here sets an error but an
 * interrupt. `regions` is the program's writable memory, which holds the stack. */
#pragma once

#include "program/frame.h"
#include "program/unwind.h"

/* On UNWOUND, fills in `caller`, which has no name yet. */
enum unwound callers_find(struct program *program, const struct regions *regions,
                          const struct frame *inner, struct frame *caller);

/* Reads what the kernel has saved at `sp` for a signal handler: the interrupted registers, and the
 * address of the fault, or 0. Returns false if that cannot be read. */
bool callers_read_signal_context(struct program *program, uint64_t sp, struct registers *registers,
                                 uint64_t *fault);

/* The part of the stack that the frame could own, if no other lay above it. It starts `red_zone`
 * bytes below the stack pointer. */
struct address_range callers_stack_from(const struct program *program,
                                        const struct regions *regions, const struct frame *frame,
                                        uint64_t red_zone);
