#include "adapters/torch/autograd.h"

#include "adapters/python.h"

#include <string.h>

static uint64_t autograd_meta_of(struct target *target, uint64_t impl) {
  uint64_t meta = torch_read(target, impl, F_IMPL_AUTOGRAD);
  if (meta && !class_is_a(rtti_class_of(target, meta), "torch::autograd::DifferentiableViewMeta"))
    rtti_require(target, meta, "torch::autograd::AutogradMeta");
  return target_ok(target) ? meta : 0;
}

static bool is_view(struct target *target, uint64_t meta) {
  return meta && torch_read(target, meta, F_AUTOGRAD_IS_VIEW);
}

static bool wants_grad_itself(struct target *target, uint64_t meta) {
  return meta && (torch_read(target, meta, F_AUTOGRAD_REQUIRES_GRAD) ||
                  torch_read(target, meta, F_AUTOGRAD_NODE));
}

/* -1 for an inference tensor, which has no counter. */
static int64_t version_of(struct target *target, uint64_t impl) {
  uint64_t counter = torch_read(target, impl, F_IMPL_VERSION);
  return counter ? (int64_t)torch_read(target, counter, F_VERSION_NUMBER) : -1;
}

struct torch_history torch_history_of(struct target *target, uint64_t impl) {
  uint64_t meta = autograd_meta_of(target, impl);
  if (!meta)
    return (struct torch_history){0};
  struct torch_history history = {.requires_grad = wants_grad_itself(target, meta),
                                  .node = torch_read(target, meta, F_AUTOGRAD_NODE),
                                  .grad = torch_read(target, meta, F_AUTOGRAD_GRAD)};
  if (torch_is_undefined(target, history.grad))
    history.grad = 0;
  history.is_view = is_view(target, meta) && torch_read(target, meta, F_VIEW_HAS_BASE);
  if (!history.is_view)
    return history;
  bool base_wants_grad =
      wants_grad_itself(target, autograd_meta_of(target, torch_read(target, meta, F_VIEW_BASE)));
  if (base_wants_grad)
    history.requires_grad = true;
  /* After its base changes in place, a view gets a new node when next asked, or if it was made
   * in some special way (under no_grad, say), an exception that repr prints as `Invalid`. */
  if ((history.node || base_wants_grad) &&
      (int64_t)torch_read(target, meta, F_VIEW_VERSION) != version_of(target, impl)) {
    const char *creation =
        torch_enum_name(target, T_CREATION, torch_read(target, meta, F_VIEW_CREATION));
    history.node_state = string_equals(creation, "DEFAULT") ? "stale" : "Invalid";
  }
  return history;
}

/* The values do not depend on autograd, so they are shown even if this is not to be had. */
static bool forgive_missing(struct target *target) {
  enum error_kind kind = target->error.kind;
  if (kind != ERROR_NOT_IN_CORE && kind != ERROR_UNKNOWN_LAYOUT)
    return false;
  error_clear(&target->error);
  return true;
}

void torch_read_autograd(struct target *target, uint64_t impl, struct tensor *tensor) {
  if (!target_ok(target))
    return;
  int64_t version = version_of(target, impl);
  struct torch_history history = torch_history_of(target, impl);
  const char *node = history.node_state;
  if (!node && history.node)
    node = torch_node_name(target, history.node);
  if (forgive_missing(target)) {
    tensor_add_suffix(target, tensor, "<autograd state unknown>");
    return;
  }
  if (node)
    tensor_add_suffix(target, tensor, arena_format(&target->arena, "grad_fn=<%s>", node));
  else if (history.requires_grad)
    tensor_add_suffix(target, tensor, "requires_grad=True");
  if (version >= 0)
    tensor_add_fact(target, tensor, "version", FACT_COUNT, version);
  tensor_add_fact(target, tensor, "inference", FACT_FLAG, version < 0);
  tensor_add_fact(target, tensor, "requires_grad", FACT_FLAG, history.requires_grad);
  tensor_add_text_fact(target, tensor, "grad_fn", node);
  tensor_add_fact(target, tensor, "has_grad", FACT_FLAG, history.grad != 0);
  tensor_add_fact(target, tensor, "is_view", FACT_FLAG, history.is_view);
}

/* Forward AD has only level 0, so the map from level to tangent has one entry at most. */
static uint64_t tangent_in(struct target *target, uint64_t meta) {
  if (!meta)
    return 0;
  uint64_t tangents = torch_read(target, meta, F_AUTOGRAD_TANGENTS);
  if (!tangents)
    return 0;
  uint64_t entry = torch_read(target, tangents, F_TANGENTS_FIRST);
  if (!entry)
    return 0;
  uint64_t level_address = torch_address(target, entry, F_TANGENT_ENTRY);
  uint64_t tangent = memory_word(target, level_address + sizeof(uint64_t));
  return tangent && !torch_is_undefined(target, tangent) ? tangent : 0;
}

static uint64_t forward_base_of(struct target *target, uint64_t meta) {
  if (!is_view(target, meta))
    return 0;
  if (torch_read(target, meta, F_VIEW_SHARES_BASE))
    return torch_read(target, meta, F_VIEW_BASE);
  if (torch_read(target, meta, F_VIEW_HAS_FORWARD_BASE))
    return torch_read(target, meta, F_VIEW_FORWARD_BASE);
  return 0;
}

struct torch_tangent torch_tangent_of(struct target *target, uint64_t impl) {
  if (!target_ok(target))
    return (struct torch_tangent){0};
  uint64_t meta = autograd_meta_of(target, impl);
  struct torch_tangent tangent = {.impl = tangent_in(target, meta)};
  uint64_t base = forward_base_of(target, meta);
  /* A view of a tensor that has since become dual gets its own tangent only when asked. */
  if (!tangent.impl && base)
    tangent.is_stale = tangent_in(target, autograd_meta_of(target, base)) != 0;
  if (forgive_missing(target))
    return (struct torch_tangent){0};
  return tangent;
}

const char *torch_node_name(struct target *target, uint64_t node) {
  const struct class_info *class_info = rtti_class_of(target, node);
  if (class_is_a(class_info, "torch::autograd::PyNode")) {
    /* Newer releases keep the Python object in the Node; older ones leave that null. */
    uint64_t object = torch_read(target, node, F_NODE_PYTHON);
    if (!object)
      object = torch_read(target, node, F_PY_NODE_OBJECT);
    return python_class_name(target, object);
  }
  if (class_info->depth > 1)
    rtti_require(target, node, "torch::autograd::Node");
  const char *name = class_name(class_info);
  for (const char *scope = strstr(name, "::"); scope; scope = strstr(name, "::"))
    name = scope + strlen("::");
  return name;
}

struct sequence torch_node_edges(struct target *target, uint64_t node) {
  return torch_vector(target, torch_address(target, node, F_NODE_EDGES),
                      torch_size_of(target, T_EDGE));
}

uint64_t torch_edge_node(struct target *target, const struct sequence *edges, uint64_t number) {
  return torch_read(target, edges->first + number * edges->step, F_EDGE_NODE);
}

uint64_t torch_node_leaf(struct target *target, uint64_t node) {
  bool accumulates = class_is_a(rtti_class_of(target, node), "torch::autograd::AccumulateGrad");
  return accumulates ? torch_read(target, node, F_ACCUMULATE_VARIABLE) : 0;
}
