/* The parts of an ELF core file. We parse it ourselves because the debuggers misreport what it
 * lacks: GDB answers with zeros or with today's file, and LLDB with short reads. */
#pragma once

#include "arch/architecture.h"
#include "base/arena.h"
#include "base/error.h"

/* A range of the program's memory. The core may hold only its start, or none of it. */
struct core_segment {
  uint64_t address, size;
  uint64_t offset; /* of its bytes in the core */
  uint64_t dumped; /* how many were written there; a core that is cut short has lost some since */
  bool readable, writable;
};

/* A range into which the program had mapped a file. */
struct core_mapping {
  uint64_t address, size;
  uint64_t offset; /* into that file */
  const char *path;
};

/* A thread of a core, or of a process that is being held still. */
struct thread {
  struct thread *next;
  int id;
  struct registers registers;
};

struct core_file {
  int descriptor;
  const struct architecture *architecture;
  uint64_t size;       /* of the file */
  uint64_t whole_size; /* that its headers describe, which is more if it is cut short */
  struct thread *threads, *last_thread; /* the first is the one that got the signal */
  bool has_fault;
  uint64_t fault;                /* the address that the program could not use */
  struct core_segment *segments; /* in order of address */
  size_t segment_count;
  struct core_mapping *mappings;
  size_t mapping_count;
};

/* Reads the headers into `arena`; core_file_close must follow. Returns null, with an error, for
 * what is not a core, a core of an unsupported architecture, or one of another process than `pid`
 * unless that is 0. */
struct core_file *core_file_open(struct arena *arena, const char *path, int pid,
                                 struct error *error);

/* Closes the descriptor. The headers stay usable. `core` may be null. */
void core_file_close(struct core_file *core);

/* Reads from the start of the range for as long as the core holds it, and returns the count. */
size_t core_file_read(const struct core_file *core, uint64_t address, void *buffer, size_t size);

/* Each returns the one that contains `address`, or null. */
const struct core_segment *core_file_segment(const struct core_file *core, uint64_t address);
const struct core_mapping *core_file_mapping(const struct core_file *core, uint64_t address);

/* Where a file that a core names is on this machine: at its whole path under `sysroot`, or else
 * directly in that folder. With an empty sysroot it is `path` itself. */
const char *core_path_under_sysroot(struct arena *arena, const char *sysroot, const char *path);
