/* What autograd keeps about a tensor, and the graph behind it. An `impl` is the address of a
 * TensorImpl, and a `node` that of a torch::autograd::Node. Unless it says otherwise, each function
 * sets the request's error if the memory cannot be read or is not such an object. */
#pragma once

#include "adapters/torch/fields.h"

struct torch_history {
  bool requires_grad;
  bool is_view;
  uint64_t node;          /* its grad_fn, or 0 */
  const char *node_state; /* "stale" or "Invalid" if the node is out of date; otherwise null */
  uint64_t grad;          /* the TensorImpl of its gradient, or 0 */
};

/* Returns all zeros for a tensor that autograd has never touched. */
struct torch_history torch_history_of(struct program *program, uint64_t impl);

/* Returns how often it has been changed in place, or -1 for an inference tensor, which has no
 * count.
 */
int64_t torch_version_of(struct program *program, uint64_t impl);

/* Gives `tensor` the suffix `grad_fn=` or `requires_grad=`, and autograd's attributes. If the core
 * or the layout lacks what this needs, it adds a suffix that says so and leaves no error. */
void torch_read_autograd(struct program *program, uint64_t impl, struct tensor *tensor);

/* A tensor's tangent in forward-mode differentiation. */
struct torch_tangent {
  uint64_t impl; /* its TensorImpl, or 0 */
  bool is_stale; /* it has none yet, but PyTorch would make one when asked */
};

/* Returns all zeros if the tensor has no tangent. So it does, leaving no error, if the core or the
 * layout lacks what this needs. */
struct torch_tangent torch_tangent_of(struct program *program, uint64_t impl);

/* Returns the `ctx` of a node that is defined in Python, or 0 for any other node. */
uint64_t torch_node_python_object(struct program *program, uint64_t node);

/* Returns the node's name as a repr has it, `AddBackward0`. It is valid for this request. */
const char *torch_node_name(struct program *program, uint64_t node);

/* Returns the edges along which the node passes gradients on, one for each input of its operation.
 */
struct sequence torch_node_edges(struct program *program, uint64_t node);

/* Returns the node at the end of edge `number`, or 0 if that input needs no gradient. */
uint64_t torch_edge_node(struct program *program, const struct sequence *edges, uint64_t number);

/* Returns the TensorImpl whose gradient an AccumulateGrad node fills, or 0 for any other node. */
uint64_t torch_node_leaf(struct program *program, uint64_t node);
