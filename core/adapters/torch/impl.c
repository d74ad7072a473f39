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

static const struct {
  const char *class_name;
  void (*read)(struct torch_impl *);
} KINDS[] = {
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

bool torch_is_undefined(struct target *target, uint64_t impl) {
  return class_is_a(rtti_class_of(target, impl), "c10::UndefinedTensorImpl");
}

/* Which of KINDS it is, or -1. */
static int kind_of(const struct class_info *class_info) {
  for (size_t i = 0; i < COUNT_OF(KINDS); i++)
    if (class_is_a(class_info, KINDS[i].class_name))
      return (int)i;
  return -1;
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
  size_t half =
      (dims.bit_offset + dims.bit_size - torch_field(target, F_IMPL_INLINE_DIMS).bit_offset) / 16;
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
  if (target_ok(target) && !(tensor->dtype = torch_dtype_named(target, dtype)))
    torch_invalid(target, "its dtype, %s, is not one that tensorloupe knows", dtype);
  tensor->framework = TORCH_FRAMEWORK;
  tensor->object = impl->address;
  tensor_add_text_fact(target, tensor, "class", class_name(impl->class_info));
  tensor_add_fact(target, tensor, "refcount", FACT_COUNT, references);
  tensor_add_text_fact(target, tensor, "dispatch_keys", torch_keys_names(target, impl->keys));
  return target_ok(target);
}

/* A fake tensor is stored as a meta tensor, and keeps the device that it pretends to be on in
 * its dispatch keys. A C++ fake tensor has a key of its own. */
static bool read_fake(struct torch_impl *impl, const char *python_class) {
  struct target *target = impl->target;
  const char *backend = torch_keys_backend(target, impl->keys);
  bool pretends =
      string_equals(impl->tensor->device, "meta") && *backend && !string_equals(backend, "MetaBit");
  if (!pretends && !string_equals(python_class, "FakeTensor") &&
      !torch_keys_have(target, impl->keys, "Fake"))
    return false;
  if (pretends)
    impl->tensor->device =
        torch_lower_case(target, arena_copy(&target->arena, backend,
                                            strlen(backend) - MIN(strlen(backend), strlen("Bit"))));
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
    if (!name || string_equals(name, "*"))
      text_add(&text, name ? "None" : "<unknown>");
    else
      text_format(&text, "'%s'", name);
  }
  tensor_add_suffix(
      target, impl->tensor,
      arena_format(&target->arena, "names=(%s%s)", text.data, names.count == 1 ? "," : ""));
}

static struct tensor *read_tensor(struct target *target, uint64_t address, int *budget) {
  struct torch_impl impl = {target, address, .tensor = tensor_create(target), .budget = budget};
  if (address == 0)
    torch_invalid(target, "a null pointer");
  if (--*budget < 0)
    torch_invalid(target, "its wrappers form a cycle, or number more than %d", TENSORS_PER_TENSOR);
  if (torch_is_undefined(target, address)) {
    impl.tensor->reason = "<undefined>";
    return impl.tensor;
  }
  impl.class_info = rtti_class_of(target, address);
  int kind = kind_of(impl.class_info);
  if (kind < 0)
    rtti_require(target, address, "c10::TensorImpl");
  if (kind < 0 || !read_basics(&impl))
    return impl.tensor;

  uint64_t python =
      torch_keys_have(target, impl.keys, "Python") ? torch_read(target, address, F_IMPL_PYTHON) : 0;
  const char *python_class = python ? python_class_name(target, python) : NULL;
  impl.tensor->kind = python_class;
  if (!read_fake(&impl, python_class))
    KINDS[kind].read(&impl);
  torch_read_autograd(&impl);
  read_dimension_names(&impl);
  torch_read_tangent(&impl);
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
  bool found = kind_of(rtti_class_of(target, address)) >= 0;
  error_clear_if_wild(&target->error);
  return found;
}

bool torch_is_python_object_of(struct target *target, uint64_t impl, uint64_t object) {
  return (torch_read(target, impl, F_IMPL_PYTHON) | 1) == (object | 1); /* the low bit is a flag */
}

uint64_t torch_impl_at(struct target *target, uint64_t address) {

  for (uint64_t i = 0; i < PYTHON_TENSOR_WORDS; i++) {
    uint64_t word = memory_word(target, address + i * sizeof word);

    if (torch_is_impl(target, word) && (i == 0 || torch_is_python_object_of(target, word, address)))
      return word;
  }
  return 0;
}
