/* Where a program's GPU is read from. That is the first of these that there is:
 *
 * 1. the dump that the user has named;
 * 2. the dump that cuda-gdb has opened, as a file if that is still there, or else through cuda-gdb;
 * 3. cuda-gdb's live device, if the user has allowed it.
 */
#pragma once

#include "gpu/launches.h"
#include "program/program.h"

/* It lasts for one request. */
struct gpu {
  struct space *space;         /* null if there is `why_refused` */
  const char *why_refused;     /* a sentence: the dump is another process's, or has changed */
  const char *owner_doubt;     /* why the dump may be another process's; null if there is no sign */
  const struct gpu_dump *dump; /* null if the debugger does the reading */
  struct launches launches;    /* of that dump */
  bool may_have_queue;         /* the host may have gone on, ahead of what the GPU has done */
};

/* Returns null, with no error, if nothing gives the GPU's memory. */
const struct gpu *gpu_of(struct program *program);

/* Makes `dump`, which may be null, the one that the user has named. Returns the one that was, which
 * the caller now owns. */
struct gpu_dump *gpu_exchange_dump(struct program *program, struct gpu_dump *dump);

/* Returns whether there is a GPU, and its memory was not left out of its dump. */
bool gpu_has_memory(struct program *program);

/* For a pointer that does not say where it leads. Returns whether the GPU has the address, and the
 * host does not. */
bool gpu_holds(struct program *program, uint64_t address);

/* Returns the GPU's space if it holds the address, or if the host has nothing there either: reading
 * it then says why the GPU lacks it. Otherwise it is null. */
struct space *gpu_space_for_pointer(struct program *program, uint64_t address);

/* Returns a note for values in the allocation at `range`, beyond the doubts of the whole space; or
 * null. The range may be empty, at some address in an allocation whose bounds are not known. */
const char *gpu_find_doubt(struct program *program, struct address_range range);
