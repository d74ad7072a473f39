/* Telling what a word that may be an address in the program's code is. Nothing here sets an error
 * but an interrupt. */
#pragma once

#include "program/symbols.h"

/* Returns the code of the module that has `pc`. Its range is empty if there is none. */
struct code_info code_around(struct program *program, uint64_t pc);

/* Returns the address that a function will return to, given one that the processor may have signed.
 * How many bits are the signature depends on the kernel, so the fewest that lead to code are taken.
 */
uint64_t code_without_signature(struct program *program, uint64_t return_address);

/* Whether a signal handler returns to `pc`, with the interrupted registers on top of the stack. */
bool code_is_signal_return(struct program *program, uint64_t pc);

/* Whether it is that, or anywhere in a module's code. */
bool code_may_be_returned_to(struct program *program, uint64_t pc);

/* Whether it is that, or just after a call. */
bool code_is_return_address(struct program *program, uint64_t pc);
