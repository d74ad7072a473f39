/* A space is somewhere that bytes can be read from by address: a process, a core, a debugger's
 * target, a file, or a buffer of our own. An address means nothing without its space, so a value or
 * a tensor carries both. Each kind of space is one file in this folder. */
#pragma once

#include "arch/architecture.h"
#include "base/request.h"
#include "memory/read_cache.h"
#include "memory/regions.h"

/* What a read is for. A core lacks some pages, and what may stand in for them depends on this. */
enum read_purpose {
  READ_OBJECT,   /* the program's own structures: nothing may */
  READ_DATA,     /* a tensor's elements: the mapped file may, if the user said --from-disk */
  READ_CONSTANT, /* a library's code or constants: its file may, if it is the one that was loaded */
};

enum { NULL_LIMIT = 1 << 20 }; /* an address below this is an offset from a null pointer */

struct space;

/* Only `read` is required. The functions below say what each must do, and what stands in for one
 * that is null. None is called while the request has an error. */
struct space_operations {
  /* Copies from the start of the range for as long as the space holds it, and returns the count. A
   * space that cannot tell where its memory ends may return 0 unless it has all of the range. Sets
   * no error but an interrupt. */
  size_t (*read)(struct space *space, struct request *request, uint64_t address, void *buffer,
                 size_t size);
  /* Called when `read` has fallen short. Reads all of the range some other way, or else returns
   * false, with an error if it can say more than "cannot read". */
  bool (*recover)(struct space *space, struct request *request, enum read_purpose purpose,
                  uint64_t address, void *buffer, size_t size);
  bool (*write)(struct space *space, struct request *request, uint64_t address, const void *bytes,
                size_t size);
  bool (*is_host_memory)(struct space *space, struct request *request, uint64_t address);
  struct regions (*list_regions)(struct space *space, struct request *request);
  struct address_range (*next_written)(struct space *space, struct request *request,
                                       struct address_range range, uint64_t most_bytes);
  const char *(*find_doubt)(struct space *space, struct request *request,
                            struct address_range range);
};

/* Each kind of space starts its own struct with this one. */
struct space {
  const struct space_operations *operations;
  const char *name; /* how it is read, in words for `tensor layout`: "the core file" */
  /* Its addresses are the program's own, so they may be shown, and stored in pointers. It comes in
   * whole pages, so small reads are widened and cached for the rest of the request. */
  bool is_program_memory;
  /* Any thread may read it, and reading is fast. If not, every read is a call to the debugger. */
  bool is_direct;
  uint64_t tag_bits; /* of an address, which its processor ignores; so does every function here */
  const char *why_read_only; /* a whole sentence; null if `write` may be tried */
  struct notes doubts;       /* about all of it; `find_doubt` gives those about a part */
};

/* Two pointers to one place may have different tags, and an address that was found by searching or
 * that the kernel reports has none. So addresses are compared, and shown, without. */
static inline uint64_t space_untag(const struct space *space, uint64_t pointer) {
  return pointer & ~space->tag_bits;
}

/* Reads all of the range. On failure it sets the request's error and fills `buffer` with zeros, as
 * it also does, without touching the space, if there is an error already. */
bool space_read(struct space *space, struct request *request, enum read_purpose purpose,
                uint64_t address, void *buffer, size_t size);

/* Reads a little-endian integer of `size` bytes, at most 8, as READ_OBJECT. 0 on failure. */
uint64_t space_read_unsigned(struct space *space, struct request *request, uint64_t address,
                             size_t size);

/* Reads a terminated string as READ_CONSTANT, into the request's arena, and makes it printable.
 * Past `limit` bytes it ends in `...`. Empty on failure. */
const char *space_read_string(struct space *space, struct request *request, uint64_t address,
                              size_t limit);

/* For searching. Returns how much of the start of the range it read, and sets no error for the
 * rest. */
size_t space_read_some(struct space *space, struct request *request, uint64_t address, void *buffer,
                       size_t size);

/* Fails with `why_read_only`, if there is one. */
bool space_require_writable(const struct space *space, struct request *request);

/* Writes all of the range, or sets the request's error. */
bool space_write(struct space *space, struct request *request, uint64_t address, const void *bytes,
                 size_t size);

/* Whether the program's own code could read `address`. A debugger can also read the pages that
 * reserve a GPU's addresses, and gets zeros that are not the tensor's. Being false sets no error.
 * It is true throughout a file or a buffer. */
bool space_is_host_memory(struct space *space, struct request *request, uint64_t address);

/* Where the program keeps its objects: its private, writable memory, in the request's arena. It is
 * an error if there is none, or if the space cannot tell. */
struct regions space_list_regions(struct space *space, struct request *request);

/* Pages that were never written are not worth reading. Given a range within one region, this
 * returns its first part that may have been, of at most `most_bytes`. Nothing before that part was.
 * It is empty if there is none, or if the looking has paused there, but it never ends where the
 * range starts. Where nothing is known, it is the start of the range. */
struct address_range space_next_written(struct space *space, struct request *request,
                                        struct address_range range, uint64_t most_bytes);

/* Returns why the bytes that `range` reads as may not be the program's, in the request's arena; or
 * null, as it always is for a space that vouches for all that it gives. Sets no error. Only the
 * request's own thread may ask. */
const char *space_find_doubt(struct space *space, struct request *request,
                             struct address_range range);

/* If not, there is no need to work out a range to ask about. */
static inline bool space_may_have_doubts(const struct space *space) {
  return space->operations->find_doubt != NULL;
}
