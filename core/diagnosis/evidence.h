/* What is known about the values that went through a graph. The graph itself keeps none, so a value
 * is known only if some tensor still has it: one that a node has saved, a leaf, or a variable of
 * the program's. That tensor is the value's witness. Everything is in the request's arena. */
#pragma once

#include "diagnosis/nonfinite.h"
#include "search/graph.h"
#include "search/names.h"

struct kept_tensor {
  uint64_t object;
  struct saved_details details;
  bool is_constant; /* an input that needs no gradient, and so has no node */
};

struct examined_node {
  const struct walked_node *walked;
  struct node_details details;
  struct kept_tensor *saved;
  size_t saved_count;
  bool is_users; /* it is defined in Python, and may have saved anything */
  struct witness *witnesses;
};

struct evidence {
  struct program *program;
  const struct family *family;
  int threads;
  struct graph graph;
  struct examined_node *nodes; /* in the order of the graph's */
  bool is_released; /* some nodes no longer have what they saved, as after a backward pass */
  bool leaves_may_have_changed; /* since the forward pass: that is so, or one is seen to have */

  struct address_map counts;  /* of each tensor that has been scanned */
  struct address_map changed; /* storages, each with 1 + the last sequence that saw it unchanged */
};

/* Reads the graph behind a whole tensor, and what its nodes have saved. `census` gives the
 * program's own variables, and may be null. No values are read yet. */
bool evidence_gather(struct program *program, const struct tensor *tensor,
                     const struct census *census, struct graph_limits limits, int threads,
                     struct evidence *evidence);

/* Scans a tensor, or returns what an earlier scan has found. */
const struct nonfinite_count *evidence_count(struct evidence *evidence, uint64_t object);

/* Returns a tensor that has that output of the node at `place`, and can be read; or 0. One that is
 * seen to have been changed in place since is no witness. */
uint64_t evidence_witness(struct evidence *evidence, int place, uint32_t output);

/* Returns the places of all the nodes in the order of the forward pass, the leaves first. */
int *evidence_forward_order(const struct evidence *evidence);

struct timed_entry {
  uint64_t lateness; /* the less, the later; it comes first, for compare_words */
  const struct census_entry *entry;
};

/* Returns an array of those for the tensors that have a graph, the last that was made first. */
struct array evidence_latest_first(const struct census *census);
