/* Opening a dump of a process, whatever its format. */
#pragma once

#include "memory/core_file.h"

#include <elf.h>

/* Reads the headers into `arena`; core_file_close must follow. Returns null, with an error, for
 * what is not a dump, a dump of an unsupported architecture, or one of another process than `pid`
 * unless that is 0. */
struct core_file *core_file_open(struct arena *arena, const char *path, int pid,
                                 struct error *error);

/* The same for any process, with `name` for the file in messages. */
struct core_file *core_file_open_as(struct arena *arena, const char *path, const char *name,
                                    struct error *error);

/* Whether a file that starts with these `size` bytes is a dump. */
bool core_file_starts_so(const void *bytes, size_t size);

/* Whether a file with this header is a CUDA core dump, which is for memory/gpu_dump.h to open. */
bool core_file_is_of_a_gpu(const Elf64_Ehdr *header);

/* The error for one of those where a process's core is wanted. `name` is printable. Returns false.
 */
bool core_file_refuse_gpu_dump(struct error *error, const char *name);
