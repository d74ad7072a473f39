/* The parts of a dump of a process: an ELF core or a minidump. We parse it ourselves because the
 * debuggers misreport what it lacks: GDB answers with zeros or with today's file, and LLDB with
 * short reads. memory/core_open.h makes one. */
#pragma once

#include "arch/architecture.h"
#include "base/arena.h"
#include "base/error.h"

#include <time.h>

/* A range of the program's memory. The core may hold only its start, or none of it. */
struct core_segment {
  uint64_t address, size;
  uint64_t offset; /* of its bytes in the core */
  uint64_t dumped; /* how many were written there; a core that is cut short has lost some since */
  bool readable, writable;
  /* The program may have changed it, but whoever made the dump asked for less than everything. */
  bool was_passed_over;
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
  bool has_float_registers; /* only an ELF core's threads have */
  uint64_t float_registers[FLOAT_ARGUMENT_LIMIT];
};

enum core_writer { WRITER_KERNEL, WRITER_GCORE, WRITER_MINIDUMP };

struct core_file {
  int descriptor;
  const struct architecture *architecture;
  uint64_t page_bytes; /* on the machine that the program ran on; the smallest if it does not say */
  enum core_writer writer;
  uint64_t size;       /* of the file */
  uint64_t whole_size; /* that its headers describe, which is more if it is cut short */
  struct timespec written_at;
  struct thread *threads, *last_thread; /* the first is the one that got the signal */
  int signal;                           /* 0 if it is not known */
  bool has_fault;
  uint64_t fault;                /* the address that the program could not use */
  struct core_segment *segments; /* in order of address */
  size_t segment_count;
  struct core_mapping *mappings; /* in order of address */
  size_t mapping_count;
  bool lists_every_file; /* if not, `mappings` has only the libraries, or nothing */

  /* From the process's auxiliary vector, for finding its libraries. Each is 0 if it is missing. */
  uint64_t program_headers; /* the address of the executable's */
  uint64_t started_as;      /* the address of the path that was executed */
  const char *command;      /* the start of its command line; may be null */
};

/* Closes the descriptor. The headers stay usable. `core` may be null. */
void core_file_close(struct core_file *core);

/* Reads from the start of the range for as long as the core holds it, and returns the count. */
size_t core_file_read(const struct core_file *core, uint64_t address, void *buffer, size_t size);

/* Each returns the one that contains `address`, or null. */
const struct core_segment *core_file_segment(const struct core_file *core, uint64_t address);
const struct core_mapping *core_file_mapping(const struct core_file *core, uint64_t address);

/* Returns the first segment that ends after `address`, or else the end of `segments`. */
const struct core_segment *core_file_segment_from(const struct core_file *core, uint64_t address);

/* For the parsers. */
void core_file_add_thread(struct core_file *core, struct arena *arena, int id,
                          struct registers registers);

/* Whether a signal with this `si_signo` and `si_code` comes with an address that was at fault. */
bool signal_has_fault(int number, int code);

/* Returns a mapped file's path without the ` (deleted)` that the kernel adds once it is gone. */
const char *mapped_path_as_it_was(struct arena *arena, const char *path);

/* Where a file that a core names is on this machine: at its whole path under `sysroot`, or else
 * directly in that folder. With an empty sysroot it is `path` itself. */
const char *core_path_under_sysroot(struct arena *arena, const char *sysroot, const char *path);
