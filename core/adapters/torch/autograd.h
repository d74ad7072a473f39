/* What autograd keeps about a tensor, and the graph behind it. */
#pragma once

#include "adapters/torch/impl.h"

struct torch_history {
  bool requires_grad, is_view;
  uint64_t node;          /* its grad_fn, or 0 */
  const char *node_state; /* null, or what stands in for the name of an out-of-date node */
  uint64_t grad;          /* a TensorImpl, or 0 if it has no gradient */
};

struct torch_history torch_history_of(struct target *target, uint64_t impl);

/* Add `grad_fn=` or `requires_grad=`, and `tangent=`. */
void torch_read_autograd(struct torch_impl *impl);
void torch_read_tangent(struct torch_impl *impl);

/* As a repr has it: `AddBackward0`. */
const char *torch_node_name(struct target *target, uint64_t node);

/* The nodes that gradients flow on to. Those of inputs that need none are 0. */
struct sequence torch_node_edges(struct target *target, uint64_t node);
uint64_t torch_edge_node(struct target *target, const struct sequence *edges, uint64_t number);

/* The TensorImpl whose gradient the node accumulates, or 0. */
uint64_t torch_node_leaf(struct target *target, uint64_t node);
