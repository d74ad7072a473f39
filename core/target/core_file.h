/* An ELF core, read by ourselves: GDB answers for undumped pages with zeros or with today's file,
 * and LLDB with short reads. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>
#include <sys/procfs.h>

struct core_segment {
  uint64_t address, size;
  uint64_t offset, dumped; /* where in the file, and how much of it was written */
  bool readable, writable;
};

struct core_mapping {
  uint64_t address, size, offset;
  const char *path;
};

/* Of a core, or of a process that is held. */
struct thread {
  struct thread *next;
  int id;
  elf_gregset_t registers;
};

struct core_file {
  int descriptor;
  uint64_t size, whole_size;            /* of the file, and of what its headers describe */
  struct thread *threads, *last_thread; /* the first is the one that got the signal */
  bool has_fault;
  uint64_t fault;                /* the address that it could not use */
  struct core_segment *segments; /* in order of address */
  size_t segment_count;
  struct core_mapping *mappings;
  size_t mapping_count;
};

/* Refuses a core of another process than `pid`, unless that is 0. */
struct core_file *core_file_open(struct arena *arena, const char *path, int pid,
                                 struct error *error);
void core_file_close(struct core_file *core);

/* Reads from the start of the range for as long as the core holds it. Returns the count. */
size_t core_file_read(const struct core_file *core, uint64_t address, void *buffer, size_t size);

/* Whether the file is sparse there, as it is for pages that were never written. */
bool core_file_is_hole(const struct core_file *core, uint64_t address, uint64_t size);

/* Sets the error that says why `address` could not be read. */
bool core_file_explain(const struct core_file *core, uint64_t address, struct arena *arena,
                       struct error *error);

const struct core_segment *core_file_segment(const struct core_file *core, uint64_t address);
const struct core_mapping *core_file_mapping(const struct core_file *core, uint64_t address);
