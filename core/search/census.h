/* The live tensors of a program. search/taking.h finds them all, by looking through its memory. */
#pragma once

#include "adapters/family.h"

/* What is kept of each tensor. It is small, since there may be millions: census_read gives the
 * rest. */
struct census_entry {
  uint64_t address; /* of its object; it comes first, for compare_words */
  struct storage_facts storage;
  uint64_t gradient;      /* the address of its gradient, or 0 */
  uint64_t gradient_of;   /* the address of the tensor whose gradient it is, or 0 */
  uint64_t node;          /* of the graph that made it, or 0 */
  uint64_t python_object; /* 0 if it has none */
  int64_t count;          /* of elements */
  const struct dtype *dtype;
  const char *device;
  uint8_t family; /* its place in the census's `families` */
  bool is_parameter, is_view, is_fake, has_parts, has_problem;
  bool is_senseless; /* its object could not be read as a tensor, which is then its problem */
};

/* It lasts as long as the request's arena. The entries may be shared with other requests. */
struct census {
  struct program *program;
  const struct family *const *families; /* ends with null */
  struct regions regions;               /* the memory that was searched */
  struct census_entry *entries;         /* in order of address */
  size_t count;
  const char *why_incomplete; /* why tensors may have been missed; null if nothing was in the way */
  const char *why_unsearched; /* why there was no family to search for; null if there was */
  uint64_t memo;              /* see `read_roles` in adapters/family.h */
  const char *last_device;    /* of the entry that was read last */
  bool lacks_parts;           /* of some tensor, which could not be read */
  bool was_searched;          /* if not, it has only the tensors that have been added */
  int threads;           /* the most that the search could use, or 0 for one on each processor */
  bool wants_every_name; /* so long containers are opened even without a search */
  /* Whether nobody will ask for this entry's name, or for that of a tensor which shares its
   * storage. That saves time among very many, and changes no other name. It may be null. */
  bool (*needs_no_name)(const void *context, const struct census_entry *entry);
  const void *needs_no_name_context;
  struct names *names; /* see search/names.h; null until they have been found */
};

/* Starts a census with no tensors, and with no regions either. */
struct census census_create(struct program *program, const struct family *const *families);

/* Makes the census incomplete if its `regions` have lost any bytes, or so many could not be read.
 */
void census_note_lost_memory(struct census *census, uint64_t unread_bytes);

/* Adds copies of entries that it does not have. Pointers to its earlier entries stay readable, but
 * are no longer into `entries`. */
void census_add(struct census *census, const struct census_entry *entries, size_t count);

/* The entry of the tensor whose object is at `address`, or null. */
struct census_entry *census_find(const struct census *census, uint64_t address);

/* Orders tensors that share a storage so that the best one to name it by comes first. */
int census_compare_claims(const struct census_entry *left, const struct census_entry *right);

/* Tells each gradient among the entries whose it is. */
void census_link_gradients(struct census *census);

/* Reads the tensor. If it makes no sense but has a dtype, the error is forgiven, and becomes its
 * problem. Only the sizes are kept then, as what may have been its shape. */
struct tensor *census_read_even_if_damaged(const struct census *census,
                                           const struct census_entry *entry, bool *is_senseless);

/* The tensor's descriptor, in the request's arena. It always has a dtype and a device, and has a
 * reason if it cannot all be read. */
struct tensor *census_read(const struct census *census, const struct census_entry *entry);
