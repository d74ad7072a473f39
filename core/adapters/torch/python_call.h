/* A call that Python makes through `torch.ops`. Its arguments are a tuple and a dict, which stay as
 * they are until it returns. PyTorch chooses the overload later, so an argument gets a name only if
 * all the overloads that could take these arguments agree on it. */
#pragma once

#include "adapters/calls.h"
#include "program/entry.h"

/* Returns the address of the function that every such call goes through, or 0 if it is not loaded.
 */
uint64_t python_call_site(struct program *program);

/* As `read_entry` and `read_result` in adapters/operators.h, for those calls alone. */
struct call *python_call_read_entry(struct program *program, const struct position *position);
struct given python_call_read_result(struct program *program, const struct call *call);

/* Returns the innermost such call that the selected thread is in, or null. `stack_address` receives
 * an address in the native frame that made it, or 0 if none is known. */
struct call *python_call_read_enclosing(struct program *program, uint64_t *stack_address);
