#include "adapters/torch/autograd.h"

#include "base/attempt.h"
#include "python/object.h"

#include <string.h>

static uint64_t autograd_meta_of(struct program *program, uint64_t impl) {
  uint64_t meta = torch_read(program, impl, F_IMPL_AUTOGRAD);
  if (meta && !class_is_a(rtti_class_of(program, meta), "torch::autograd::DifferentiableViewMeta"))
    rtti_require(program, meta, "torch::autograd::AutogradMeta");
  return request_ok(program->request) ? meta : 0;
}

static bool is_view(struct program *program, uint64_t meta) {
  return meta && torch_read(program, meta, F_AUTOGRAD_IS_VIEW);
}

static bool wants_grad_itself(struct program *program, uint64_t meta) {
  return meta && (torch_read(program, meta, F_AUTOGRAD_REQUIRES_GRAD) ||
                  torch_read(program, meta, F_AUTOGRAD_NODE));
}

int64_t torch_version_of(struct program *program, uint64_t impl) {
  uint64_t counter = torch_read(program, impl, F_IMPL_VERSION);
  return counter ? (int64_t)torch_read(program, counter, F_VERSION_NUMBER) : -1;
}

struct torch_history torch_history_of(struct program *program, uint64_t impl) {
  uint64_t meta = autograd_meta_of(program, impl);
  if (!meta)
    return (struct torch_history){0};
  struct torch_history history = {.requires_grad = wants_grad_itself(program, meta),
                                  .node = torch_read(program, meta, F_AUTOGRAD_NODE),
                                  .grad = torch_read(program, meta, F_AUTOGRAD_GRAD)};
  if (torch_is_undefined(program, history.grad))
    history.grad = 0;
  history.is_view = is_view(program, meta) && torch_read(program, meta, F_VIEW_HAS_BASE);
  if (!history.is_view)
    return history;
  bool base_wants_grad =
      wants_grad_itself(program, autograd_meta_of(program, torch_read(program, meta, F_VIEW_BASE)));
  if (base_wants_grad)
    history.requires_grad = true;
  /* After its base changes in place, a view gets a new node when next asked, or if it was made
   * in some special way (under no_grad, say), an exception that repr prints as `Invalid`. */
  if ((history.node || base_wants_grad) &&
      (int64_t)torch_read(program, meta, F_VIEW_VERSION) != torch_version_of(program, impl)) {
    const char *creation =
        torch_enum_name(program, T_CREATION, torch_read(program, meta, F_VIEW_CREATION));
    history.node_state = string_equals(creation, "DEFAULT") ? "stale" : "Invalid";
  }
  return history;
}

/* The values do not depend on autograd, so they are shown even if this is not to be had. Returns
 * whether the attempt failed for that reason. */
static bool forgive_missing(struct attempt attempt) {
  return !attempt_end(attempt, ERRORS_OF_MISSING_KNOWLEDGE) && request_ok(attempt.request);
}

void torch_read_autograd(struct program *program, uint64_t impl, struct tensor *tensor) {
  if (!request_ok(program->request))
    return;
  struct attempt attempt = attempt_begin(program->request);
  int64_t version = torch_version_of(program, impl);
  struct torch_history history = torch_history_of(program, impl);
  const char *node = history.node_state;
  if (!node && history.node)
    node = torch_node_name(program, history.node);
  if (forgive_missing(attempt)) {
    tensor_add_suffix(program->request, tensor, "<autograd state unknown>");
    return;
  }
  if (node)
    tensor_add_suffix(program->request, tensor,
                      arena_format(program->request->arena, "grad_fn=<%s>", node));
  else if (history.requires_grad)
    tensor_add_suffix(program->request, tensor, "requires_grad=True");
  if (version >= 0)
    tensor_add_attribute(program->request, tensor, "version", ATTRIBUTE_COUNT, version);
  tensor_add_attribute(program->request, tensor, "inference", ATTRIBUTE_FLAG, version < 0);
  tensor_add_attribute(program->request, tensor, "requires_grad", ATTRIBUTE_FLAG,
                       history.requires_grad);
  tensor_add_text_attribute(program->request, tensor, "grad_fn", node);
  tensor_add_attribute(program->request, tensor, "has_grad", ATTRIBUTE_FLAG, history.grad != 0);
  tensor_add_attribute(program->request, tensor, "is_view", ATTRIBUTE_FLAG, history.is_view);
}

/* Forward AD has only level 0, so the map from level to tangent has one entry at most. */
static uint64_t tangent_in(struct program *program, uint64_t meta) {
  if (!meta)
    return 0;
  uint64_t tangents = torch_read(program, meta, F_AUTOGRAD_TANGENTS);
  if (!tangents)
    return 0;
  uint64_t entry = torch_read(program, tangents, F_TANGENTS_FIRST);
  if (!entry)
    return 0;
  uint64_t level_address = torch_address(program, entry, F_TANGENT_ENTRY);
  uint64_t tangent = memory_word(program, level_address + sizeof(uint64_t));
  return tangent && !torch_is_undefined(program, tangent) ? tangent : 0;
}

static uint64_t forward_base_of(struct program *program, uint64_t meta) {
  if (!is_view(program, meta))
    return 0;
  if (torch_read(program, meta, F_VIEW_SHARES_BASE))
    return torch_read(program, meta, F_VIEW_BASE);
  if (torch_read(program, meta, F_VIEW_HAS_FORWARD_BASE))
    return torch_read(program, meta, F_VIEW_FORWARD_BASE);
  return 0;
}

struct torch_tangent torch_tangent_of(struct program *program, uint64_t impl) {
  if (!request_ok(program->request))
    return (struct torch_tangent){0};
  struct attempt attempt = attempt_begin(program->request);
  uint64_t meta = autograd_meta_of(program, impl);
  struct torch_tangent tangent = {.impl = tangent_in(program, meta)};
  uint64_t base = forward_base_of(program, meta);
  /* A view of a tensor that has since become dual gets its own tangent only when asked. */
  if (!tangent.impl && base)
    tangent.is_stale = tangent_in(program, autograd_meta_of(program, base)) != 0;
  if (forgive_missing(attempt))
    return (struct torch_tangent){0};
  return tangent;
}

uint64_t torch_node_python_object(struct program *program, uint64_t node) {
  if (!class_is_a(rtti_class_of(program, node), "torch::autograd::PyNode"))
    return 0;
  /* Newer releases keep the Python object in the Node; older ones leave that null. */
  uint64_t object = torch_read(program, node, F_NODE_PYTHON);
  return (object ? object : torch_read(program, node, F_PY_NODE_OBJECT)) & ~TORCH_TAG_BITS;
}

const char *torch_node_name(struct program *program, uint64_t node) {
  const struct class_info *class_info = rtti_class_of(program, node);
  if (class_is_a(class_info, "torch::autograd::PyNode"))
    return python_class_name(program, torch_node_python_object(program, node));
  if (class_info->depth > 1)
    rtti_require(program, node, "torch::autograd::Node");
  const char *name = class_name(class_info);
  for (const char *scope = strstr(name, "::"); scope; scope = strstr(name, "::"))
    name = scope + strlen("::");
  return name;
}

struct sequence torch_node_edges(struct program *program, uint64_t node) {
  return torch_vector(program, torch_address(program, node, F_NODE_EDGES),
                      torch_size_of(program, T_EDGE));
}

uint64_t torch_edge_node(struct program *program, const struct sequence *edges, uint64_t number) {
  return torch_read(program, edges->first + number * edges->step, F_EDGE_NODE);
}

uint64_t torch_node_leaf(struct program *program, uint64_t node) {
  bool accumulates = class_is_a(rtti_class_of(program, node), "torch::autograd::AccumulateGrad");
  return accumulates ? torch_read(program, node, F_ACCUMULATE_VARIABLE) : 0;
}
