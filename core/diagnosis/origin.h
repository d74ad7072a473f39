/* Where in the forward pass a tensor's NaNs or infinities began. The search goes back from the
 * tensor and stops at every value that is seen to be finite, so what is bad but did no harm is
 * passed over. Everything is in the request's arena. */
#pragma once

#include "diagnosis/evidence.h"

enum origin_kind {
  ORIGIN_LEAF,     /* `tensor`, which needs a gradient */
  ORIGIN_CONSTANT, /* `tensor`, which needs none, and was saved by the node `taker` */
  ORIGIN_NODES,    /* one of `suspects` */
  ORIGIN_MASK,     /* there is only -inf, which the node `mask` has put there */
};

enum { NO_NODE = -1 };

/* Nodes are known by their places in the evidence's graph. */
struct origin {
  enum origin_kind kind;
  uint64_t tensor; /* the earliest that is seen to be bad; 0 if that is the tensor asked about */
  int taker;       /* the node that took `tensor` as an input, or else made it */
  int mask;        /* one that has applied a mask on the way; or NO_NODE */

  /* For ORIGIN_NODES. */
  struct array suspects; /* of int, in the order of the forward pass */
  struct array finite;   /* of uint64_t: the tensors that went into them, the latest first */
  bool has_unseen_input; /* one took an input that needs no gradient, and did not save it */
  bool has_unknown_leaf; /* so the suspects may only have passed its values on */

  size_t other_bad_leaves;
  struct array changed; /* of struct changed_tensor, which the search has met */
};

struct changed_tensor {
  uint64_t object;
  int saver;
};

/* The graph must have nodes, and `subject`, the tensor that it is behind, must be bad. `names` may
 * be null. */
struct origin origin_find(struct evidence *evidence, uint64_t subject, struct names *names);

/* Returns a name for the tensor, or else for one that shares its storage, as a tensor does that is
 * reshaped on its way into a layer. `is_own` says which. Null if there is neither. */
const char *origin_name_of(struct names *names, uint64_t object, bool *is_own);
