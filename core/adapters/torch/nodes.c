#include "adapters/torch/nodes.h"

#include "adapters/torch/autograd.h"
#include "base/attempt.h"
#include "base/numbers.h"

#include <string.h>

/* `AddBackward0` is a node of `Add`. */
static bool is_node_of_any(const char *name, const char *operations) {
  const char *end = strstr(name, "Backward");
  return end && string_has_word(operations, name, (size_t)(end - name));
}

static enum node_nature nature_of(const char *name) {
  if (is_node_of_any(name, "View UnsafeView ReshapeAlias T Transpose Permute Expand Clone Alias "
                           "Squeeze Unsqueeze Flip Roll Repeat Select Slice Split SplitWithSizes "
                           "UnsafeSplit Unbind AsStrided Cat Stack Index IndexSelect Gather "
                           "Embedding Diagonal Unfold MaskedSelect Triu Tril"))
    return NODE_MOVES;
  if (is_node_of_any(name, "Log Log2 Log10 Log1P Xlogy Logit"))
    return NODE_TAKES_LOGARITHM;
  if (is_node_of_any(name,
                     "MaskedFill Where SWhere IndexPut IndexFill Scatter Fill ConstantPadNd") ||
      string_equals(name, "CopySlices"))
    return NODE_MASKS;
  return is_node_of_any(name, "Add Baddbmm") ? NODE_ADDS : NODE_COMPUTES;
}

static bool always_saves(const char *name) {
  return is_node_of_any(name, "Addmm Mm Bmm Convolution Embedding Relu Gelu Tanh Sigmoid Softmax "
                              "LogSoftmax NllLoss MseLoss NativeLayerNorm NativeBatchNorm Pow Log "
                              "Exp Sqrt Mv Dot") ||
         string_equals(name, "MulBackward0") || string_equals(name, "DivBackward0");
}

struct node_details torch_node_details(struct program *program, uint64_t node, const char *name) {
  bool is_builtin = !torch_node_python_object(program, node);
  struct sequence edges = torch_node_edges(program, node);
  struct node_details details = {.sequence = torch_read(program, node, F_NODE_SEQUENCE),
                                 .nature = is_builtin ? nature_of(name) : NODE_COMPUTES,
                                 .input_outputs =
                                     ARENA_NEW(program->request->arena, uint32_t, edges.count),
                                 .always_saves = is_builtin && always_saves(name)};
  size_t count = 0;
  for (uint64_t i = 0; i < edges.count; i++) {
    if (torch_edge_node(program, &edges, i))
      details.input_outputs[count++] =
          (uint32_t)torch_read(program, edges.first + i * edges.step, F_EDGE_OUTPUT);
    else
      details.constant_count++;
  }
  return details;
}

struct saved_details torch_saved_details(struct program *program, uint64_t impl, uint64_t record) {
  struct saved_details details = {.role = SAVED_INPUT};
  uint64_t is_output = torch_read(program, record, F_SAVED_IS_OUTPUT);
  uint64_t is_leaf = torch_read(program, record, F_SAVED_IS_LEAF);
  if (is_output > 1 || is_leaf > 1)
    torch_invalid(program, "0x%" PRIx64 " is no SavedVariable", record);
  if (is_output)
    details.role = is_leaf ? SAVED_BY_PRODUCT : SAVED_OUTPUT;
  details.output = (uint32_t)torch_read(program, record, F_SAVED_OUTPUT);
  int64_t version = torch_version_of(program, impl);
  details.has_changed = version != (int64_t)torch_read(program, record, F_SAVED_VERSION);
  return details;
}

struct node_output torch_maker_of(struct program *program, uint64_t impl) {
  struct torch_history history = torch_history_of(program, impl);
  if (!history.node || history.node_state)
    return (struct node_output){0};
  uint64_t meta = torch_read(program, impl, F_IMPL_AUTOGRAD);
  return (struct node_output){history.node, (uint32_t)torch_read(program, meta, F_AUTOGRAD_OUTPUT)};
}

/* ---- The one that is running */

/* The class whose `apply` this is, or null. */
static const char *class_applied_in(struct arena *arena, const char *function) {
  const char *end = strstr(function, "::apply(");
  if (!end && string_ends_with(function, "::apply"))
    end = function + strlen(function) - strlen("::apply");
  if (!end || !string_starts_with(function, "torch::autograd::"))
    return NULL;
  const char *name = arena_copy(arena, function, (size_t)(end - function));
  return string_starts_with(name, "torch::autograd::Function<") ? NULL : name;
}

/* The engine holds the node in its frames. Another of the same class may be next in line, and then
 * neither is taken. */
static uint64_t find_instance(struct program *program, const struct frame *frame,
                              const char *class) {
  struct array words = frame_words(program, frame);
  uint64_t found = 0;
  for (const uint64_t *word = words.items; word < (const uint64_t *)words.items + words.count;
       word++) {
    struct attempt attempt = attempt_begin(program->request);
    bool is_instance = *word != found && rtti_is_a(program, *word, class) &&
                       rtti_is_a(program, *word, "torch::autograd::Node");
    if (!attempt_end(attempt, ERRORS_OF_MEMORY) || !is_instance)
      continue;
    if (found)
      return 0;
    found = *word;
  }
  return found;
}

struct running_node torch_running_node(struct program *program, const struct frames *frames) {
  enum { CALLERS_SEARCHED = 2 };
  struct request *request = program->request;
  for (int level = 0; level < frames->count; level++) {
    const char *class = class_applied_in(request->arena, frames->items[level].function);
    if (!class)
      continue;
    struct running_node node = {.name = class + strlen("torch::autograd::")};
    if (string_starts_with(node.name, "generated::"))
      node.name += strlen("generated::");
    node.divides_by_zero = is_node_of_any(node.name, "Norm LinalgVectorNorm Dist Std");
    for (int i = level; i <= level + CALLERS_SEARCHED && i < frames->count && !node.address; i++) {
      struct frame live = frames->items[i];
      live.slots = (struct address_range){0}; /* they may be left from the node before */
      node.address = find_instance(program, &live, class);
    }
    struct attempt attempt = attempt_begin(request);
    const char *own_name = node.address ? torch_node_name(program, node.address) : node.name;
    if (attempt_end(attempt, ERRORS_OF_MEMORY))
      node.name = own_name;
    return node;
  }
  return (struct running_node){0};
}
