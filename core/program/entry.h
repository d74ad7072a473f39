/* Reading the arguments of the function that the selected thread has just entered, by the calling
 * convention. Whoever asks must know their types, and takes them in order. */
#pragma once

#include "program/program.h"

/* The selected thread's innermost frame. */
struct position {
  uint64_t pc, sp;
  const char *function; /* as the debugger names it, in the request's arena; may be empty */
};

/* Fails if the thread's registers cannot be read. */
bool position_of_thread(struct program *program, struct position *position);

struct entry {
  struct program *program;
  uint64_t caller_sp; /* what the stack pointer will be once the function has returned */
  struct placing placing;
  struct prologue prologue;
};

/* Returns whether the thread is so near the `start` of a function that its arguments can still be
 * found, and then prepares `entry`. Being further on is no error. */
bool entry_begin(struct program *program, const struct position *position, uint64_t start,
                 struct entry *entry);

/* The same for a thread in a stub that is about to jump to a function. */
bool entry_begin_in_stub(struct program *program, const struct position *position,
                         struct entry *entry);

/* Returns the address that the function will return to. */
uint64_t entry_return_address(const struct entry *entry);

/* Whether the call that had that `caller_sp` and return address has ended, given the thread's stack
 * pointer now. That tells of one that has thrown, or has returned unseen. */
bool entry_is_over(struct program *program, uint64_t caller_sp, uint64_t return_address,
                   uint64_t sp);

/* For a function that builds its result in memory, returns that memory's address. Call it first. */
uint64_t entry_take_result_place(struct entry *entry);

/* Fills in the words of the next argument. Returns false, with no error, if it is in a register
 * that was not saved. */
bool entry_take(struct entry *entry, struct passed_type type, uint64_t words[PASSED_WORD_LIMIT]);

/* Returns the next argument, which is a pointer or a reference, or 0 if it was not saved. */
uint64_t entry_take_pointer(struct entry *entry);
