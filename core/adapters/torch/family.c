/* PyTorch's tensors as a family: how to recognise a c10::TensorImpl, and its autograd graph. */
#include "adapters/torch/autograd.h"
#include "adapters/torch/devices.h"
#include "adapters/torch/impl.h"
#include "adapters/torch/interned.h"
#include "adapters/torch/module_search.h"
#include "adapters/torch/names.h"
#include "adapters/torch/nodes.h"
#include "adapters/torch/operators.h"
#include "adapters/torch/plain.h"
#include "adapters/torch/saved.h"
#include "adapters/torch/storage.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "program/exceptions.h"
#include "python/attributes.h"
#include "python/interpreter.h"
#include "python/numbers.h"
#include "python/object.h"

#include <string.h>

enum { EDGE_LIMIT = 1 << 16 };

/* A field of every live TensorImpl, and the range that it lies in. */
struct bound {
  struct layout_field field;
  uint64_t least, most;
};

enum { BOUND_COUNT = 5 };

struct impl_filter {
  struct bound bounds[BOUND_COUNT];
  struct layout_field count;
};

static bool is_within_bounds(const void *context, const unsigned char *object) {
  const struct bound *bounds = ((const struct impl_filter *)context)->bounds;
  for (int i = 0; i < BOUND_COUNT; i++) {
    uint64_t value = layout_field_extract(bounds[i].field, object);
    if (value < bounds[i].least || value > bounds[i].most)
      return false;
  }
  return true;
}

static bool is_as_large_as(const void *context, const unsigned char *object, uint64_t count) {
  return layout_field_extract(((const struct impl_filter *)context)->count, object) >= count;
}

static bool recognise(struct program *program, struct object_filter *filter,
                      const char **why_absent) {
  struct request *request = program->request;
  const struct build *build = build_of(program, &torch_framework);
  if (!build->layout && !build->library && request_ok(request)) {
    *why_absent = arena_format(
        request->arena, "%s, and only PyTorch's tensors can be found by searching", build->origin);
    return false;
  }
  struct layout_field strong_count = {torch_field(program, F_REFCOUNT).bit_offset, 32};
  uint64_t dtype_count = (uint64_t)torch_type(program, T_SCALAR_TYPE)->enumerator_count;
  const struct bound bounds[BOUND_COUNT] = {
      {.field = torch_field(program, F_IMPL_HAS_DEVICE), .least = 1, .most = 1},
      {.field = strong_count, .least = 1, .most = REFERENCE_LIMIT},
      {.field = torch_field(program, F_IMPL_RANK), .least = 0, .most = RANK_LIMIT},
      {.field = torch_field(program, F_IMPL_DTYPE), .least = 0, .most = dtype_count},
      {.field = torch_field(program, F_IMPL_KEYS), .least = 1, .most = UINT64_MAX},
  };
  struct impl_filter *fields = ARENA_NEW(request->arena, struct impl_filter, 1);
  memcpy(fields->bounds, bounds, sizeof bounds);
  fields->count = torch_field(program, F_IMPL_NUMEL);
  *filter = (struct object_filter){
      .object_size = fields->count.bit_offset / 8 + sizeof(uint64_t),
      .is_plausible = is_within_bounds,
      .is_as_large_as = is_as_large_as,
      .context = fields,
  };
  struct layout_field has_device = bounds[0].field;
  filter->sign.offset = has_device.bit_offset / 8;
  filter->sign.mask =
      (unsigned char)(low_bits(UINT8_MAX, has_device.bit_size) << has_device.bit_offset % 8);
  filter->sign.value = (unsigned char)(1U << has_device.bit_offset % 8);
  for (int i = 0; i < BOUND_COUNT; i++)
    filter->object_size =
        MAX(filter->object_size, bounds[i].field.bit_offset / 8 + sizeof(uint64_t));
  return true;
}

/* An at::Tensor is one pointer. A Python tensor has a head first, and is pointed back at. */
static bool is_held_by(struct program *program, uint64_t impl, uint64_t holder, int word) {
  return word == 0 || torch_is_python_object_of(program, impl, holder);
}

/* Its Python object, if the two point at each other. */
static bool has_live_holder(struct program *program, uint64_t impl) {
  struct attempt attempt = attempt_begin(program->request);
  uint64_t object = torch_python_object_of(program, impl);
  struct python_object found;
  bool is_held =
      python_object_at(program, object, &found) && torch_impl_at(program, object) == impl;
  return attempt_end(attempt, ERRORS_OF_MEMORY) && is_held;
}

static uint64_t count_storage_references(struct program *program, uint64_t storage) {
  return torch_require_live(program, storage, "storage");
}

/* Freeing through ExclusivelyOwned leaves the tensor's own count, but not those of its parts. */
static void read_storage(struct program *program, uint64_t impl, struct storage_facts *storage) {
  uint64_t counter = torch_read(program, impl, F_IMPL_VERSION);
  if (counter) {
    rtti_require(program, counter, "c10::VariableVersion::VersionCounter");
    torch_require_live(program, counter, "version counter");
  }
  storage->object = torch_read(program, impl, F_IMPL_STORAGE);
  if (!storage->object)
    return;
  torch_require_storage(program, storage->object);
  storage->start = memory_untag(program, torch_read(program, storage->object, F_STORAGE_DATA));
  if (storage->start)
    storage->bytes = (uint64_t)torch_storage_bytes(program, impl);
}

/* Walking a class's bases is slow, and nearly every Python tensor is of the plain class.
 * So that is remembered, in `plain_class`. */
static bool is_python_parameter(struct program *program, uint64_t address, uint64_t *plain_class) {
  struct python_object object;
  if (!python_object_at(program, address, &object) || object.type == *plain_class)
    return false;
  if (python_is_a(program, &object, "Parameter"))
    return true;
  if (string_equals(python_type_name(program, object.type, object.head), "Tensor")) {
    *plain_class = object.type;
    return false;
  }
  /* nn.Parameter leaves a subclass such as DTensor in its own class, and marks it. */
  struct python *python = python_of(program);
  return python && python_is_true(python, python_stored(python, address, "_is_param"));
}

static void read_roles(struct program *program, uint64_t impl, uint64_t *memo,
                       struct roles *roles) {
  struct torch_history history = torch_history_of(program, impl);
  roles->gradient = history.grad;
  roles->is_view = history.is_view;
  /* Python has a class for parameters. In C++ one is any leaf that requires grad. */
  uint64_t python = torch_python_object_of(program, impl);
  roles->python_object = python;
  roles->node = history.node;
  if (python)
    roles->is_parameter = is_python_parameter(program, python, memo);
  else
    roles->is_parameter = history.requires_grad && !history.node && !history.is_view;
}

static uint64_t gradient_of(struct program *program, uint64_t impl) {
  return torch_history_of(program, impl).grad;
}

static struct history history_of(struct program *program, uint64_t impl) {
  struct torch_history history = torch_history_of(program, impl);
  if (history.node_state)
    return (struct history){.remark = "a view whose base has changed: its grad_fn is stale"};
  if (history.node)
    return (struct history){.node = history.node};
  return (struct history){.remark = history.requires_grad ? "a leaf" : "it does not require grad"};
}

static void read_node(struct program *program, uint64_t node, struct graph_node *facts) {
  struct request *request = program->request;
  facts->name = torch_node_name(program, node);
  facts->only_converts =
      string_equals(facts->name, "TBackward0") || string_equals(facts->name, "ToCopyBackward0");
  facts->leaf = torch_node_leaf(program, node);
  struct sequence edges = torch_node_edges(program, node);
  if (edges.count > EDGE_LIMIT)
    torch_invalid(program, "a node with %" PRIu64 " inputs", edges.count);
  if (!request_ok(request))
    return;
  facts->inputs = ARENA_NEW(request->arena, uint64_t, edges.count);
  for (uint64_t i = 0; i < edges.count; i++) {
    uint64_t input = torch_edge_node(program, &edges, i);
    if (input) /* an input that needs no gradient has no node */
      facts->inputs[facts->input_count++] = input;
  }
}

static bool has_python_type(const struct python_type *type) {
  return python_type_is_a(type, "torch._C.TensorBase") ||
         python_type_is_a(type, "torch._C._TensorBase");
}

static uint64_t object_of_python(struct python *python, uint64_t object) {
  return torch_impl_at(python->program, object);
}

static const char *message_of(struct program *program, uint64_t exception) {
  if (!rtti_is_a(program, exception, "c10::Error"))
    return NULL;
  return memory_string(program, torch_read(program, exception, F_ERROR_MESSAGE),
                       EXCEPTION_MESSAGE_LIMIT);
}

const struct family torch_family = {
    .title = "PyTorch",
    .libraries = (const char *const[]){"libtorch", "libc10", NULL},
    .has_python_type = has_python_type,
    .object_of_python = object_of_python,
    .python_object_of = torch_python_object_of,
    .recognise = recognise,
    .holder_words = PYTHON_TENSOR_WORDS,
    .is_held_by = is_held_by,
    .operator_of = torch_operator_of,
    .device_spelled = torch_device_spelled,
    .has_live_holder = has_live_holder,
    .read = torch_tensor_read,
    .read_storage = read_storage,
    .read_plain = torch_read_plain,
    .bare_reader_of = torch_bare_reader_of,
    .storage_is_own = torch_storage_is_own,
    .count_storage_references = count_storage_references,
    .read_roles = read_roles,
    .gradient_of = gradient_of,
    .history_of = history_of,
    .read_node = read_node,
    .read_saved = torch_saved_by,
    .read_node_details = torch_node_details,
    .read_saved_details = torch_saved_details,
    .maker_of = torch_maker_of,
    .recognise_modules = torch_recognise_modules,
    .module_at = torch_module_at,
    .operators = &torch_operators,
    .message_of = message_of,
};
