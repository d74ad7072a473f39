/* What each tensor of a census is called in the program's Python, or else what holds it. */
#pragma once

#include "search/spelling.h"

/* It lasts for the request. */
struct names {
  struct heap *heap;
  struct speller speller;
  const char *why_incomplete; /* a sentence with no full stop; null if nothing was in the way */
  struct address_map savers;  /* the words for each node of a graph that has been asked about */
};

/* Names the tensors, and gives the census its `names`. Those that the census lacked, such as
 * NumPy's arrays, are added to it. `wanted` has `wanted_count` tensors to make sure of, which
 * matters if memory was not searched. The only error is an interrupt. */
bool names_find(struct census *census, struct name_judge judge,
                const struct tensor_identity *wanted, size_t wanted_count);

/* Returns the addresses of the large tensors that Python's variables lead to, as the `guess` of
 * search/taking.h does. */
struct array names_list_large_tensors(struct program *program);

/* At most one of the two is set. They are printable, and last as long as the request's arena. */
struct label {
  const char *name;   /* an expression that leads to it */
  const char *holder; /* in words */
  bool is_copy;       /* of a parameter, and so not one itself */
};

/* For the address of a tensor's object, or of a Python object. `names` may be null. */
struct label names_label(struct names *names, uint64_t address);

/* Returns where in a model a node of a graph is, as `at model.fc1` or `after model.fc1`; or null if
 * that cannot be told. `names` may be null, and `graph_node` 0. */
const char *names_place_of(struct names *names, uint64_t graph_node);

/* Whether it is one of the tensors with no values that a compiler traces with. */
bool names_is_fake(const struct names *names, const struct census_entry *entry);
