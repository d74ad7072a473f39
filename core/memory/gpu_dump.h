/* A CUDA core dump: the file that NVIDIA's driver writes when a kernel faults, or when it is asked
 * to. It is an ELF file of sections. Some hold the GPU's memory, at the addresses that the program
 * used. The rest are tables, each of which belongs to one row of another:
 *
 *     devices -> contexts -> modules -> code
 *             -> grids -> parameters
 *             -> multiprocessors -> blocks -> warps -> lanes
 *
 * Opening a dump reads only the list of its sections, and a table is read when it is asked for. */
#pragma once

#include "base/request.h"
#include "memory/core_file.h"
#include "memory/regions.h"

/* The types of the sections that are used, less SHT_LOUSER. */
enum gpu_section_kind {
  GPU_MANAGED_MEMORY = 1,
  GPU_GLOBAL_MEMORY = 2,
  GPU_CODE = 7, /* a module's cubin, with the addresses that it was loaded at */
  GPU_DEVICES = 9,
  GPU_CONTEXTS = 10,
  GPU_MULTIPROCESSORS = 11,
  GPU_GRIDS = 12,
  GPU_BLOCKS = 13,
  GPU_WARPS = 14,
  GPU_LANES = 15,
  GPU_MODULES = 16,
  GPU_PARAMETERS = 18,
  GPU_METADATA = 22,
};

/* Any section but those of memory. */
struct gpu_section {
  /* The section and the row of it that this belongs to. Both are 0 for one at the top. */
  uint32_t parent, parent_row;
  uint32_t number; /* its own place in the file's list */
  enum gpu_section_kind kind;
  uint64_t offset, size; /* of its bytes in the file */
  uint64_t row_bytes;    /* of a table; each release of the driver may make the rows longer */
};

/* One row of a table. A row whose table is null stands for the top of the dump. */
struct gpu_row {
  const struct gpu_section *table;
  uint32_t number;
};

struct gpu_dump {
  struct arena arena; /* holds the dump itself, and all that it points to */
  const char *name;   /* the file's, made printable */
  /* Only its descriptor, size, time and segments are set. The segments do not overlap. */
  struct core_file memory;
  struct regions managed;       /* those of the segments that are managed memory */
  struct gpu_section *sections; /* in order of parent, row and kind */
  size_t section_count;
  uint64_t strings_at, strings_size; /* of the table of the devices' names */
};

/* Opens the dump, which may be compressed. It outlives the request, until gpu_dump_close. Returns
 * null, with the request's error, if the file is something else or its list of sections is lost. */
struct gpu_dump *gpu_dump_open(struct request *request, const char *path);

/* `dump` may be null. */
void gpu_dump_close(struct gpu_dump *dump);

/* Returns whether the file has been written to since it was opened, as the next run's dump is. */
bool gpu_dump_has_changed(const struct gpu_dump *dump);

/* Returns whether the driver was told to leave out the GPU's memory, or has dumped none. */
bool gpu_dump_lacks_memory(const struct gpu_dump *dump);

/* Returns the section of that kind which belongs to `parent`, or null. */
const struct gpu_section *gpu_dump_child(const struct gpu_dump *dump, struct gpu_row parent,
                                         enum gpu_section_kind kind);

/* Returns the place before the first row of that table, which need not exist. Loop over it with:
 *
 *     struct gpu_row row = gpu_dump_rows(dump, parent, kind);
 *     while (gpu_dump_next_row(dump, &row, &fields, sizeof fields)) ...
 */
struct gpu_row gpu_dump_rows(const struct gpu_dump *dump, struct gpu_row parent,
                             enum gpu_section_kind kind);

/* Copies the first `size` bytes of a row to `fields`. Those that the driver's rows did not have yet
 * are zero. Returns false if there is no such row. */
bool gpu_dump_read_row(const struct gpu_dump *dump, struct gpu_row row, void *fields, size_t size);

/* Moves on to the next row, and does the same. */
bool gpu_dump_next_row(const struct gpu_dump *dump, struct gpu_row *row, void *fields, size_t size);

/* Returns a copy of a section's bytes in `arena`, or null if the file lacks any of them. */
void *gpu_dump_read_section(const struct gpu_dump *dump, const struct gpu_section *section,
                            struct arena *arena);

/* Returns the printable text that a row refers to by `position`, in `arena`; or null. */
const char *gpu_dump_string(const struct gpu_dump *dump, uint64_t position, struct arena *arena);
