/* The selected thread's frames. The debugger's are taken for as long as they make sense. Then we
 * unwind by ourselves, and where a function has no unwind tables, look for a return address. */
#pragma once

#include "base/array.h"
#include "program/code.h"
#include "program/frame.h"

enum { FRAME_LIMIT = 1024 };

struct frames {
  struct frame *items; /* from the innermost, in the request's arena */
  int count;           /* FRAME_LIMIT if there may be more */
  uint64_t fault;      /* the address of a fault whose handler is on the stack, or 0 */
};

/* `regions` is the program's writable memory, which holds the stack. It is an error only if the
 * thread's registers cannot be read. */
struct frames frames_list(struct program *program, const struct regions *regions);

/* Returns the part of the thread's stack that its calls have, from the innermost up. A signal
 * handler may run on a stack of its own: `past_handlers` gives the one that the thread began on,
 * which takes unwinding. The range is empty if the thread's registers cannot be read. */
struct address_range frames_stack_in_use(struct program *program, const struct regions *regions,
                                         bool past_handlers);

/* Returns the words in the frame's known registers and in those of its slots that can be read, as
 * an array of uint64_t in the request's arena. */
struct array frame_words(struct program *program, const struct frame *frame);

/* Returns the level, from `from` on, of the frame that has `address` of the stack; or else the
 * count.
 */
int frames_level_of(const struct program *program, const struct frames *frames, int from,
                    uint64_t address);

/* Returns the level of the frame that a signal first interrupted: 0, unless a handler is running.
 */
int frames_faulting_level(const struct frames *frames);

/* Returns the signal that has stopped the thread, or ended the program; or 0 if none is known. */
int frames_find_signal(struct program *program);

/* Finds the address that the thread faulted on. Fails, saying why, if none is recorded. */
bool frames_find_fault(struct program *program, const struct regions *regions, uint64_t *fault);
