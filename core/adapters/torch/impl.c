#include "adapters/torch/impl.h"

#include "adapters/python.h"
#include "adapters/torch/autograd.h"
#include "adapters/torch/interned.h"
#include "adapters/torch/keys.h"
#include "adapters/torch/names.h"
#include "base/numbers.h"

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
    torch_invalid(impl->target, "rank %" PRIu64 " is over the limit of %d", rank, RANK_LIMIT);
  impl->tensor->rank = target_ok(impl->target) ? (int)rank : 0;
  return target_ok(impl->target);
}

static void read_sizes_and_strides(struct torch_impl *impl) {
  struct target *target = impl->target;
  if (!set_rank(impl, torch_read(target, impl->address, F_IMPL_RANK)))
    return;
  /* Sizes, then strides: in the two halves of an array inside, or one after the other outside. */
  size_t bytes = (size_t)impl->tensor->rank * sizeof(int64_t);
  /* The array ends its struct. Its own size will not do: LLDB misreads gcc's description of it. */
  struct layout_field dims = torch_field(target, F_IMPL_DIMS);
  uint32_t inline_bits =
      dims.bit_offset + dims.bit_size - torch_field(target, F_IMPL_INLINE_DIMS).bit_offset;
  size_t half = inline_bits / 8 / 2;
  uint64_t sizes = bytes <= half ? torch_address(target, impl->address, F_IMPL_INLINE_DIMS)
                                 : torch_read(target, impl->address, F_IMPL_OUTSIDE_DIMS);
  memory_read(target, sizes, impl->tensor->sizes, bytes);
  memory_read(target, sizes + MAX(bytes, half), impl->strides, bytes);
  for (int d = 0; d < impl->tensor->rank; d++)
    if (impl->tensor->sizes[d] < 0)
      torch_invalid(target, "dimension %d has size %" PRId64, d, impl->tensor->sizes[d]);
}

static void read_symbolic_sizes(struct torch_impl *impl) {
  struct target *target = impl->target;
  uint64_t extra = torch_read(target, impl->address, F_IMPL_EXTRA);
  uint64_t shape =
      torch_has(target, F_EXTRA_SYMBOLIC) ? torch_read(target, extra, F_EXTRA_SYMBOLIC) : extra;
  uint64_t sizes = torch_address(target, shape, F_SYMBOLIC_SIZES);
  set_rank(impl, torch_read(target, sizes, F_SMALL_VECTOR_LENGTH));
  uint64_t first = torch_read(target, sizes, F_SMALL_VECTOR_DATA);
  for (int d = 0; d < impl->tensor->rank; d++) {
    int64_t size = (int64_t)memory_word(target, first + (uint64_t)d * sizeof size);
    impl->tensor->sizes[d] = size < 0 ? SIZE_UNKNOWN : size;
    if (size < 0)
      impl->tensor->reason = "<symbolic>";
  }
}

static const char *read_device(const struct torch_impl *impl) {
  struct target *target = impl->target;
  if (torch_read(target, impl->address, F_IMPL_HAS_DEVICE) != 1)
    torch_invalid(target, "the tensor at 0x%" PRIx64 " has no device", impl->address);
  return torch_device_name(target, torch_address(target, impl->address, F_IMPL_DEVICE));
}

static bool read_basics(struct torch_impl *impl) {
  struct target *target = impl->target;
  struct tensor *tensor = impl->tensor;
  uint32_t references = torch_require_live(target, impl->address, "tensor");
  const char *dtype =
      torch_enum_name(target, T_SCALAR_TYPE, torch_read(target, impl->address, F_IMPL_DTYPE));
  impl->keys = torch_read(target, impl->address, F_IMPL_KEYS);
  tensor->device = read_device(impl);
  if (torch_read(target, impl->address, F_IMPL_SYMBOLIC))
    read_symbolic_sizes(impl);
  else
    read_sizes_and_strides(impl);
  if (target_ok(target))
    tensor->dtype = torch_dtype_named(target, dtype);
  if (target_ok(target) && !tensor->dtype)
    torch_invalid(target, "its dtype, %s, is not one that tensorloupe knows", dtype);
  tensor->framework = TORCH_FRAMEWORK;
  tensor->object = impl->address;
  tensor_add_text_fact(target, tensor, "class", class_name(impl->class_info));
  tensor_add_fact(target, tensor, "refcount", FACT_COUNT, references);
  tensor_add_text_fact(target, tensor, "dispatch_keys", torch_keys_names(target, impl->keys));
  return target_ok(target);
}

/* `CUDABit` gives `cuda`. */
static const char *device_of_backend(struct target *target, const char *backend) {
  size_t length = strlen(backend);
  length -= MIN(length, strlen("Bit"));
  return torch_lower_case(target, arena_copy(&target->arena, backend, length));
}

/* If the tensor is a fake one, finishes its descriptor and returns true. A fake tensor is stored as
 * a meta tensor, and keeps the device that it pretends to be on in its dispatch keys. A C++ fake
 * tensor has a key of its own. */
static bool read_fake(struct torch_impl *impl, const char *python_class) {
  struct target *target = impl->target;
  const char *backend = torch_keys_backend(target, impl->keys);
  bool pretends =
      string_equals(impl->tensor->device, "meta") && *backend && !string_equals(backend, "MetaBit");
  if (!pretends && !string_equals(python_class, "FakeTensor") &&
      !torch_keys_have(target, impl->keys, "Fake"))
    return false;
  if (pretends)
    impl->tensor->device = device_of_backend(target, backend);
  impl->tensor->kind = python_class ? python_class : "fake";
  if (!impl->tensor->reason)
    impl->tensor->reason = "<fake: it has no values>";
  return true;
}

static void read_dimension_names(struct torch_impl *impl) {
  struct target *target = impl->target;
  uint64_t extra =
      torch_has(target, F_EXTRA_NAMES) ? torch_read(target, impl->address, F_IMPL_EXTRA) : 0;
  uint64_t meta = extra ? torch_read(target, extra, F_EXTRA_NAMES) : 0;
  if (!meta)
    return;
  struct sequence names = torch_vector(target, torch_address(target, meta, F_NAMES_LIST),
                                       torch_size_of(target, T_DIMNAME));
  if (names.count != (uint64_t)impl->tensor->rank)
    torch_invalid(target, "it has %" PRIu64 " names for %d dimensions", names.count,
                  impl->tensor->rank);
  struct text text = text_create(&target->arena);
  for (uint64_t d = 0; d < names.count && target_ok(target); d++) {
    uint64_t symbol = torch_read(target, names.first + d * names.step, F_DIMNAME_SYMBOL);
    const char *name = torch_symbol_name(target, symbol, F_SYMBOL_UNQUALIFIED);
    text_add(&text, d ? ", " : "");
    if (!name)
      text_add(&text, "<unknown>");
    else if (string_equals(name, "*"))
      text_add(&text, "None");
    else
      text_format(&text, "'%s'", name);
  }
  tensor_add_suffix(
      target, impl->tensor,
      arena_format(&target->arena, "names=(%s%s)", text.data, names.count == 1 ? "," : ""));
}

static void read_tangent(struct torch_impl *impl) {
  struct target *target = impl->target;
  struct torch_tangent tangent = torch_tangent_of(target, impl->address);
  if (tangent.impl) {
    struct suffix *suffix = tensor_add_suffix(target, impl->tensor, "tangent=");
    suffix->tensor = torch_child(impl, tangent.impl);
  } else if (tangent.is_stale) {
    tensor_add_suffix(target, impl->tensor, "tangent=<stale>");
  }
}

/* The name of the Python subclass that the tensor dispatches to, or null. */
static const char *python_subclass_of(const struct torch_impl *impl) {
  struct target *target = impl->target;
  if (!torch_keys_have(target, impl->keys, "Python"))
    return NULL;
  uint64_t object = torch_read(target, impl->address, F_IMPL_PYTHON);
  return object ? python_class_name(target, object) : NULL;
}

static struct tensor *read_tensor(struct target *target, uint64_t address, int *budget) {
  struct torch_impl impl = {
      .target = target, .address = address, .tensor = tensor_create(target), .budget = budget};
  if (address == 0)
    torch_invalid(target, "a null pointer");
  *budget -= 1;
  if (*budget < 0)
    torch_invalid(target, "its wrappers form a cycle, or number more than %d", TENSORS_PER_TENSOR);
  if (torch_is_undefined(target, address)) {
    impl.tensor->reason = "<undefined>";
    return impl.tensor;
  }
  impl.class_info = rtti_class_of(target, address);
  const struct subclass *subclass = subclass_of(impl.class_info);
  if (!subclass) {
    rtti_require(target, address, "c10::TensorImpl"); /* fails, and says what is there instead */
    return impl.tensor;
  }
  if (!read_basics(&impl))
    return impl.tensor;

  const char *python_class = python_subclass_of(&impl);
  impl.tensor->kind = python_class;
  if (!read_fake(&impl, python_class))
    subclass->read(&impl);
  /* Each of these adds suffixes, which are printed in this order. */
  torch_read_autograd(target, address, impl.tensor);
  read_dimension_names(&impl);
  read_tangent(&impl);
  return impl.tensor;
}

struct tensor *torch_tensor_read(struct target *target, uint64_t impl) {
  int budget = TENSORS_PER_TENSOR;
  return read_tensor(target, impl, &budget);
}

struct tensor *torch_child(const struct torch_impl *parent, uint64_t impl) {
  struct tensor *child = read_tensor(parent->target, impl, parent->budget);
  if (!child->dtype)
    torch_invalid(parent->target, "a tensor inside it is undefined");
  return child;
}

struct tensor *torch_dense_child(const struct torch_impl *parent, enum torch_field field) {
  struct tensor *child = torch_child(parent, torch_read(parent->target, parent->address, field));
  if (child->form != FORM_DENSE && !child->reason)
    torch_invalid(parent->target, "a tensor inside it is not dense");
  if (!parent->tensor->reason)
    parent->tensor->reason = child->reason;
  return child;
}

bool torch_is_impl(struct target *target, uint64_t address) {
  bool found = subclass_of(rtti_class_of(target, address)) != NULL;
  error_clear_if_wild(&target->error);
  return found;
}

bool torch_is_python_object_of(struct target *target, uint64_t impl, uint64_t object) {
  return (torch_read(target, impl, F_IMPL_PYTHON) | 1) == (object | 1); /* the low bit is a flag */
}

uint64_t torch_impl_at(struct target *target, uint64_t address) {
  for (uint64_t i = 0; i < PYTHON_TENSOR_WORDS; i++) {
    uint64_t word = memory_word(target, address + i * sizeof word);
    /* An at::Tensor has the pointer first. A later one could belong to a neighbouring object, so it
     * counts only if the TensorImpl points back. */
    if (torch_is_impl(target, word) && (i == 0 || torch_is_python_object_of(target, word, address)))
      return word;
  }
  return 0;
}
