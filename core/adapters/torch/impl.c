#include "adapters/torch/impl.h"

#include "adapters/torch/autograd.h"
#include "adapters/torch/devices.h"
#include "adapters/torch/interned.h"
#include "adapters/torch/keys.h"
#include "adapters/torch/names.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "python/object.h"

#include <string.h>

/* Wrappers, parts and tangents together. It is what ends a cycle of wrappers. */
enum { TENSORS_PER_TENSOR = 64 };

/* The first that a class derives from is taken, so the base class comes last. */
static const struct subclass {
  const char *class_name;
  void (*read)(struct torch_impl *);
} SUBCLASSES[] = {
    {"at::SparseTensorImpl", torch_read_coo},
    {"at::SparseCsrTensorImpl", torch_read_compressed},
    {"at::QTensorImpl", torch_read_quantized},
    {"at::native::NestedTensorImpl", torch_read_nested},
    {"at::FunctionalTensorWrapper", torch_read_functional},
    {"at::functorch::BatchedTensorImpl", torch_read_batched},
    {"at::functorch::TensorWrapper", torch_read_tracked},
    {"torch::lazy::LTCTensorImpl", torch_read_lazy},
    {"torch_xla::XLATensorImpl", torch_read_xla},
    {"c10::TensorImpl", torch_read_dense},
};

/* Null if the class is no TensorImpl. */
static const struct subclass *subclass_of(const struct class_info *class_info) {
  for (size_t i = 0; i < COUNT_OF(SUBCLASSES); i++)
    if (class_is_a(class_info, SUBCLASSES[i].class_name))
      return &SUBCLASSES[i];
  return NULL;
}

static bool set_rank(struct torch_impl *impl, uint64_t rank) {
  if (rank > RANK_LIMIT)
    torch_invalid(impl->program, "rank %" PRIu64 " is over the limit of %d", rank, RANK_LIMIT);
  impl->tensor->rank = request_ok(impl->program->request) ? (int)rank : 0;
  return request_ok(impl->program->request);
}

/* The array ends its struct. Its own size will not do: LLDB misreads gcc's description of it. */
size_t torch_inline_dims_bytes(struct program *program) {
  struct layout_field dims = torch_field(program, F_IMPL_DIMS);
  uint32_t inline_bits =
      dims.bit_offset + dims.bit_size - torch_field(program, F_IMPL_INLINE_DIMS).bit_offset;
  return inline_bits / 8 / 2;
}

static void read_sizes_and_strides(struct torch_impl *impl) {
  struct program *program = impl->program;
  if (!set_rank(impl, torch_read(program, impl->address, F_IMPL_RANK)))
    return;
  /* Sizes, then strides: in the two halves of an array inside, or one after the other outside. */
  size_t bytes = (size_t)impl->tensor->rank * sizeof(int64_t);
  size_t half = torch_inline_dims_bytes(program);
  uint64_t sizes = bytes <= half ? torch_address(program, impl->address, F_IMPL_INLINE_DIMS)
                                 : torch_read(program, impl->address, F_IMPL_OUTSIDE_DIMS);
  memory_read(program, sizes, impl->tensor->sizes, bytes);
  memory_read(program, sizes + MAX(bytes, half), impl->strides, bytes);
  for (int d = 0; d < impl->tensor->rank; d++)
    if (impl->tensor->sizes[d] < 0)
      torch_invalid(program, "dimension %d has size %" PRId64, d, impl->tensor->sizes[d]);
}

static void read_symbolic_sizes(struct torch_impl *impl) {
  struct program *program = impl->program;
  uint64_t extra = torch_read(program, impl->address, F_IMPL_EXTRA);
  uint64_t shape =
      torch_has(program, F_EXTRA_SYMBOLIC) ? torch_read(program, extra, F_EXTRA_SYMBOLIC) : extra;
  uint64_t sizes = torch_address(program, shape, F_SYMBOLIC_SIZES);
  set_rank(impl, torch_read(program, sizes, F_SMALL_VECTOR_LENGTH));
  uint64_t first = torch_read(program, sizes, F_SMALL_VECTOR_DATA);
  for (int d = 0; d < impl->tensor->rank; d++) {
    int64_t size = (int64_t)memory_word(program, first + (uint64_t)d * sizeof size);
    impl->tensor->sizes[d] = size < 0 ? SIZE_UNKNOWN : size;
    if (size < 0)
      impl->tensor->reason = "<symbolic>";
  }
}

static const char *read_device(const struct torch_impl *impl) {
  struct program *program = impl->program;
  if (torch_read(program, impl->address, F_IMPL_HAS_DEVICE) != 1)
    torch_invalid(program, "the tensor at 0x%" PRIx64 " has no device", impl->address);
  return torch_device_in(program, impl->address, F_IMPL_DEVICE);
}

static bool read_basics(struct torch_impl *impl) {
  struct program *program = impl->program;
  struct tensor *tensor = impl->tensor;
  uint32_t references = torch_require_live(program, impl->address, "tensor");
  const char *dtype =
      torch_enum_name(program, T_SCALAR_TYPE, torch_read(program, impl->address, F_IMPL_DTYPE));
  impl->keys = torch_read(program, impl->address, F_IMPL_KEYS);
  tensor->device = read_device(impl);
  if (request_ok(program->request))
    tensor->dtype = torch_dtype_named(program, dtype);
  if (request_ok(program->request) && !tensor->dtype)
    torch_invalid(program, "its dtype, %s, is not one that tensorloupe knows", dtype);
  if (torch_read(program, impl->address, F_IMPL_SYMBOLIC))
    read_symbolic_sizes(impl);
  else
    read_sizes_and_strides(impl);
  if (!request_ok(program->request)) { /* what stands in `sizes` may be anything */
    tensor->shape_is_stale = true;
    tensor->rank = 0;
  }
  tensor->family = &torch_family;
  tensor->space = program->memory;
  tensor->object = impl->address;
  tensor_add_text_attribute(program->request, tensor, "class", class_name(impl->class_info));
  tensor_add_attribute(program->request, tensor, "refcount", ATTRIBUTE_COUNT, references);
  tensor_add_text_attribute(program->request, tensor, "dispatch_keys",
                            torch_keys_names(program, impl->keys));
  return request_ok(program->request);
}

/* `CUDABit` gives `cuda`. */
static const char *device_of_backend(struct program *program, const char *backend) {
  size_t length = strlen(backend);
  length -= MIN(length, strlen("Bit"));
  return torch_device_type_name(program, arena_copy(program->request->arena, backend, length));
}

/* If the tensor is a fake one, finishes its descriptor and returns true. A fake tensor is stored as
 * a meta tensor, and keeps the device that it pretends to be on in its dispatch keys. A C++ fake
 * tensor has a key of its own. */
static bool read_fake(struct torch_impl *impl, const char *python_class) {
  struct program *program = impl->program;
  const char *backend = torch_keys_backend(program, impl->keys);
  bool pretends =
      string_equals(impl->tensor->device, "meta") && *backend && !string_equals(backend, "MetaBit");
  if (!pretends && !string_equals(python_class, "FakeTensor") &&
      !torch_keys_have(program, impl->keys, "Fake"))
    return false;
  if (pretends)
    impl->tensor->device = device_of_backend(program, backend);
  impl->tensor->kind = python_class ? python_class : "fake";
  if (!impl->tensor->reason)
    impl->tensor->reason = "<fake: it has no values>";
  return true;
}

static void read_dimension_names(struct torch_impl *impl) {
  struct program *program = impl->program;
  uint64_t extra =
      torch_has(program, F_EXTRA_NAMES) ? torch_read(program, impl->address, F_IMPL_EXTRA) : 0;
  uint64_t meta = extra ? torch_read(program, extra, F_EXTRA_NAMES) : 0;
  if (!meta)
    return;
  struct sequence names = torch_vector(program, torch_address(program, meta, F_NAMES_LIST),
                                       torch_size_of(program, T_DIMNAME));
  if (names.count != (uint64_t)impl->tensor->rank)
    torch_invalid(program, "it has %" PRIu64 " names for %d dimensions", names.count,
                  impl->tensor->rank);
  struct text text = text_create(program->request->arena);
  for (uint64_t d = 0; d < names.count && request_ok(program->request); d++) {
    uint64_t symbol = torch_read(program, names.first + d * names.step, F_DIMNAME_SYMBOL);
    const char *name = torch_symbol_name(program, symbol, F_SYMBOL_UNQUALIFIED);
    text_add(&text, d ? ", " : "");
    if (!name)
      text_add(&text, "<unknown>");
    else if (string_equals(name, "*"))
      text_add(&text, "None");
    else
      text_format(&text, "'%s'", name);
  }
  tensor_add_suffix(program->request, impl->tensor,
                    arena_format(program->request->arena, "names=(%s%s)", text.data,
                                 names.count == 1 ? "," : ""));
}

static void read_tangent(struct torch_impl *impl) {
  struct program *program = impl->program;
  struct torch_tangent tangent = torch_tangent_of(program, impl->address);
  if (tangent.impl) {
    struct suffix *suffix = tensor_add_suffix(program->request, impl->tensor, "tangent=");
    suffix->tensor = torch_child(impl, tangent.impl);
  } else if (tangent.is_stale) {
    tensor_add_suffix(program->request, impl->tensor, "tangent=<stale>");
  }
}

/* The name of the Python subclass that the tensor dispatches to, or null. */
static const char *python_subclass_of(const struct torch_impl *impl) {
  struct program *program = impl->program;
  if (!torch_keys_have(program, impl->keys, "Python"))
    return NULL;
  uint64_t object = torch_read(program, impl->address, F_IMPL_PYTHON);
  return object ? python_class_name(program, object) : NULL;
}

static struct tensor *read_tensor(struct program *program, uint64_t address, int *budget) {
  address = memory_untag(program, address);
  struct torch_impl impl = {.program = program,
                            .address = address,
                            .tensor = tensor_create(program->request),
                            .budget = budget};
  if (address == 0)
    torch_invalid(program, "a null pointer");
  *budget -= 1;
  if (*budget < 0)
    torch_invalid(program, "its wrappers form a cycle, or number more than %d", TENSORS_PER_TENSOR);
  if (torch_is_undefined(program, address)) {
    impl.tensor->reason = "<undefined>";
    return impl.tensor;
  }
  impl.class_info = rtti_class_of(program, address);
  const struct subclass *subclass = subclass_of(impl.class_info);
  if (!subclass) {
    rtti_require(program, address, "c10::TensorImpl"); /* fails, and says what is there instead */
    return impl.tensor;
  }
  if (!read_basics(&impl))
    return impl.tensor;

  const char *python_class = python_subclass_of(&impl);
  impl.tensor->kind = python_class;
  if (!read_fake(&impl, python_class))
    subclass->read(&impl);
  /* Each of these adds suffixes, which are printed in this order. */
  torch_read_autograd(program, address, impl.tensor);
  read_dimension_names(&impl);
  read_tangent(&impl);
  return impl.tensor;
}

struct tensor *torch_tensor_read(struct program *program, uint64_t impl) {
  int budget = TENSORS_PER_TENSOR;
  return read_tensor(program, impl, &budget);
}

struct tensor *torch_child(const struct torch_impl *parent, uint64_t impl) {
  struct tensor *child = read_tensor(parent->program, impl, parent->budget);
  if (!child->dtype)
    torch_invalid(parent->program, "a tensor inside it is undefined");
  return child;
}

struct tensor *torch_dense_child(const struct torch_impl *parent, enum torch_field field) {
  struct tensor *child = torch_child(parent, torch_read(parent->program, parent->address, field));
  if (child->form != FORM_DENSE && !child->reason)
    torch_invalid(parent->program, "a tensor inside it is not dense");
  if (!parent->tensor->reason)
    parent->tensor->reason = child->reason;
  return child;
}

bool torch_is_impl(struct program *program, uint64_t address) {
  struct attempt attempt = attempt_begin(program->request);
  const struct class_info *class_info = rtti_class_of(program, address);
  return attempt_end(attempt, ERRORS_OF_A_WILD_POINTER) && subclass_of(class_info) != NULL;
}

bool torch_is_python_object_of(struct program *program, uint64_t impl, uint64_t object) {
  uint64_t own = memory_untag(program, torch_read(program, impl, F_IMPL_PYTHON));
  return (own | 1) == (memory_untag(program, object) | 1); /* the low bit is a flag */
}

uint64_t torch_impl_at(struct program *program, uint64_t address) {
  for (uint64_t i = 0; i < PYTHON_TENSOR_WORDS; i++) {
    struct attempt attempt = attempt_begin(program->request);
    uint64_t word = memory_untag(program, memory_word(program, address + i * sizeof word));
    /* An at::Tensor has the pointer first. A later one could belong to a neighbouring object, so it
     * counts only if the TensorImpl points back. */
    bool is_held = torch_is_impl(program, word) &&
                   (i == 0 || torch_is_python_object_of(program, word, address));
    if (attempt_end(attempt, ERRORS_OF_A_WILD_POINTER) && is_held)
      return word;
  }
  return 0;
}
