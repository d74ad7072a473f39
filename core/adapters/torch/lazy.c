#include "adapters/torch/lazy.h"

#include "adapters/torch/interned.h"
#include "tensor/shape.h"

bool torch_is_deferred(const struct tensor *tensor) {
  return tensor->dtype &&
         (string_starts_with(tensor->device, "lazy") || string_starts_with(tensor->device, "xla"));
}

/* Takes the shape and values of `source`, and keeps its own device and history. */
static void take_contents(struct tensor *tensor, const struct tensor *source) {
  struct tensor own = *tensor;
  *tensor = *source;
  tensor->device = own.device;
  tensor->object = own.object;
  tensor->attributes = own.attributes;
  tensor->kind = NULL;
  tensor->suffixes = NULL;
  tensor->why_read_only = own.why_read_only;
}

void torch_see_through_functional(struct tensor *wrapper) {
  const struct tensor *inner = wrapper->wrapper.inner;
  /* Under a wrapper, a change of shape makes a new inner tensor, and updates the wrapper. */
  bool confirmed = tensor_has_shape_of(wrapper, inner);
  take_contents(wrapper, inner);
  if (confirmed)
    wrapper->shape_is_stale = false;
  wrapper->why_read_only = inner->why_read_only;
}

static void read_host_tensor(struct torch_impl *impl, uint64_t host_impl) {
  const struct tensor *host = torch_child(impl, host_impl);
  if (host->form == FORM_DENSE && host->dtype == impl->tensor->dtype)
    take_contents(impl->tensor, host);
  else
    impl->tensor->reason = "<on device>";
}

/* Replaces stale sizes with those of the torch::lazy::Shape at `shape`. */
static void refresh_shape(struct torch_impl *impl, uint64_t shape) {
  struct program *program = impl->program;
  struct tensor *tensor = impl->tensor;
  if (!tensor->shape_is_stale)
    return;
  struct sequence sizes =
      torch_vector(program, torch_address(program, shape, F_LAZY_SHAPE_SIZES), sizeof(int64_t));
  if (sizes.count > RANK_LIMIT || !request_ok(program->request))
    return;
  tensor->rank = (int)sizes.count;
  tensor->shape_is_stale =
      !memory_read(program, sizes.first, tensor->sizes, sizes.count * sizes.step);
  for (int d = 0; d < tensor->rank; d++)
    if (tensor->sizes[d] < 0)
      tensor->sizes[d] = SIZE_UNKNOWN;
}

static void read_handle(struct torch_impl *impl, uint64_t handle) {
  struct program *program = impl->program;
  impl->tensor->reason = "<on device>";
  if (!class_is_a(rtti_class_of(program, handle), "torch::lazy::TSData"))
    return;
  uint64_t host = torch_read(program, handle, F_TS_DATA_TENSOR);
  refresh_shape(impl, torch_address(program, handle, F_TS_DATA_SHAPE));
  if (torch_is_undefined(program, host)) /* a placeholder for a computation that has been started */
    impl->tensor->reason = "<pending: running>";
  else
    read_host_tensor(impl, host);
}

static void read_node(struct torch_impl *impl, uint64_t node, uint64_t output, bool is_xla) {
  struct program *program = impl->program;
  const struct class_info *class_info = rtti_class_of(program, node);
  if (class_info->depth > 1)
    rtti_require(program, node, "torch::lazy::Node");
  if (class_is_a(class_info, "torch::lazy::DeviceData")) {
    read_handle(impl, torch_read(program, node, F_TS_DEVICE_DATA_HANDLE));
    return;
  }
  if (class_is_a(class_info, "torch_xla::DeviceData")) {
    impl->tensor->reason = "<on device>";
    return;
  }
  const char *operation =
      torch_symbol_name(program, torch_read(program, node, F_LAZY_NODE_OP), F_SYMBOL_QUALIFIED);
  impl->tensor->reason = arena_format(program->request->arena, "<pending: %s>",
                                      operation ? operation : class_name(class_info));
  struct sequence shapes = torch_vector(program, torch_address(program, node, F_LAZY_NODE_SHAPES),
                                        torch_size_of(program, T_LAZY_SHAPE));
  /* XLA's nodes keep their true shapes in a form of their own. */
  if (!is_xla && output < shapes.count)
    refresh_shape(impl, shapes.first + output * shapes.step);
}

/* What the lazy and the XLA readers each find in their own way. */
struct lazy_state {
  uint64_t data;              /* a LazyTensor::Data */
  uint64_t cached_generation; /* the one that the TensorImpl's sizes were taken at */
  bool is_view;
  bool is_xla;
};

static void read_data(struct torch_impl *impl, struct lazy_state state) {
  uint64_t data = state.data;
  struct program *program = impl->program;
  uint64_t host_copy = torch_address(program, data, F_LAZY_DATA_HOST_COPY);
  uint64_t handle = torch_read(program, data, F_LAZY_DATA_HANDLE);
  uint64_t node = torch_read(program, data, F_LAZY_DATA_NODE);
  impl->tensor->shape_is_stale =
      torch_read(program, data, F_LAZY_DATA_GENERATION) != state.cached_generation;
  impl->tensor->why_read_only = "it is a lazy or XLA tensor";
  if (state
          .is_view) /* with no functional wrapper, nothing here says whether its base has changed */
    impl->tensor->reason = "<pending>";
  else if (torch_read(program, host_copy, F_OPTIONAL_ENGAGED))
    read_host_tensor(impl, torch_read(program, host_copy, F_OPTIONAL_VALUE));
  else if (handle)
    read_handle(impl, handle);
  else if (node)
    read_node(impl, node, torch_read(program, data, F_LAZY_DATA_OUTPUT), state.is_xla);
  else
    torch_invalid(program, "it has neither data nor a computation");
}

void torch_read_lazy(struct torch_impl *impl) {
  struct program *program = impl->program;
  uint64_t tensor = torch_read(program, impl->address, F_LAZY_IMPL_TENSOR);
  rtti_require(program, tensor, "torch::lazy::LazyTensor");
  uint64_t data = torch_read(program, tensor, F_LAZY_TENSOR_DATA);
  bool is_view =
      torch_has(program, F_LAZY_DATA_VIEW) && torch_read(program, data, F_LAZY_DATA_VIEW);
  uint64_t generation = torch_read(program, impl->address, F_LAZY_IMPL_GENERATION);
  read_data(impl,
            (struct lazy_state){.data = data, .cached_generation = generation, .is_view = is_view});
}

void torch_read_xla(struct torch_impl *impl) {
  struct program *program = impl->program;
  uint64_t tensor = torch_read(program, impl->address, F_XLA_IMPL_TENSOR);
  /* These offsets come from no header. The classes, and a pointer that both of them hold, must
   * bear them out. */
  bool as_expected = class_is_a(rtti_class_of(program, tensor), "torch_xla::XLATensor");
  uint64_t data = as_expected ? torch_read(program, tensor, F_LAZY_TENSOR_DATA) : 0;
  if (!as_expected || data != torch_read(program, tensor, F_XLA_TENSOR_DATA)) {
    impl->tensor->shape_is_stale = true;
    impl->tensor->reason = "<opaque: a torch_xla release with another layout>";
    return;
  }
  bool is_view = torch_read(program, data, F_XLA_DATA_VIEW) != 0;
  uint64_t generation = torch_read(program, impl->address, F_XLA_IMPL_GENERATION);
  read_data(impl,
            (struct lazy_state){
                .data = data, .cached_generation = generation, .is_view = is_view, .is_xla = true});
}
