#include "adapters/torch/storage.h"

#include "adapters/raw.h"
#include "adapters/torch/devices.h"
#include "adapters/torch/keys.h"
#include "adapters/torch/subclass.h"
#include "base/numbers.h"
#include "program/symbols.h"

#include <string.h>

static bool is_on(const char *device, const char *kind) {
  return strcspn(device, ":") == strlen(kind) && string_starts_with(device, kind);
}

static const char *wrapper_subclass_reason(const struct torch_impl *impl) {
  return arena_format(impl->program->request->arena, "<wrapper subclass: %s>",
                      impl->tensor->kind ? impl->tensor->kind : "unknown");
}

static const char NULL_STORAGE[] = "<no data: its storage's pointer is null>";

static const char *why_unreadable_on_gpu(const struct torch_impl *impl, struct tensor *tensor,
                                         struct address_range storage) {
  struct program *program = impl->program;
  const char *reason = raw_move_to_gpu(program, tensor, storage);
  if (reason)
    return reason;
  /* As for a CPU tensor, that key vouches for the conjugate and negative bits below it. */
  if (!string_equals(torch_keys_backend(program, impl->keys), "CUDABit") ||
      !torch_keys_have(program, impl->keys, "AutocastCUDA"))
    return "<opaque: its dispatch keys are not those of a CUDA tensor>";
  return storage.start ? NULL : NULL_STORAGE;
}

static const char *why_unreadable(const struct torch_impl *impl, struct tensor *tensor,
                                  uint64_t storage, uint64_t start, int64_t available) {
  struct program *program = impl->program;
  int64_t first, needed;
  if (!tensor_extent(tensor, &first, &needed) ||
      __builtin_add_overflow(needed, tensor->data - start, &needed))
    torch_invalid(program, "its offset and strides overflow");
  bool is_subclass = torch_keys_have(program, impl->keys, "Python");
  if (is_subclass && start == 0 && (tensor_count(tensor) > 0 || available > 0))
    return wrapper_subclass_reason(impl);
  if (tensor->shape_only || tensor->all_zeros || tensor_count(tensor) == 0)
    return NULL;
  if (needed > available) {
    tensor_set_overrun(program->request, tensor, (uint64_t)needed, (uint64_t)available);
    return tensor->reason;
  }
  /* Three places name the device. Its memory is read only if they all say so. */
  const char *storage_device = torch_device_in(program, storage, F_STORAGE_DEVICE);
  if (is_on(tensor->device, "cuda") && is_on(storage_device, "cuda"))
    return why_unreadable_on_gpu(impl, tensor,
                                 (struct address_range){start, start + (uint64_t)available});
  if (!is_on(tensor->device, "cpu") || !is_on(storage_device, "cpu"))
    return "<on device>";
  if (!string_equals(torch_keys_backend(program, impl->keys), "CPUBit"))
    torch_invalid(program, "its dispatch keys disagree with its device");
  return start ? NULL : NULL_STORAGE;
}

/* The deleter of storages that share their bytes until one side writes; 0 if there is none. */
static uint64_t copy_on_write_deleter(struct program *program) {
  static const char MEMO_KEY;
  static const char NAME[] = "_ZN3c104impl3cow11cow_deleterEPv";
  static const char NAME_IN_2_1[] = "_ZN3c104impl3cow14delete_contextEPv";
  void **memo = program_memo(program, &MEMO_KEY);
  if (*memo)
    return *(uint64_t *)*memo;
  if (!request_ok(program->request))
    return 0;
  struct module *c10 = framework_library(program, &torch_framework);
  struct symbol deleter = {0};
  if (c10 && !symbols_find(program, c10, NAME, &deleter))
    symbols_find(program, c10, NAME_IN_2_1, &deleter);
  if (!request_ok(program->request))
    return 0;
  uint64_t *kept = ARENA_NEW(&program->lasting, uint64_t, 1);
  *kept = deleter.address;
  *memo = kept;
  return deleter.address;
}

/* A storage's context is what keeps its bytes alive. from_blob with no deleter leaves it null. */
static void read_ownership(struct program *program, uint64_t storage, struct tensor *tensor) {
  uint64_t deleter = copy_on_write_deleter(program);
  uint64_t context[2]; /* a pointer and a deleter, in either order */
  memory_read(program, torch_address(program, storage, F_STORAGE_CONTEXT), context, sizeof context);
  tensor->is_borrowed = tensor->data && (!context[0] || !context[1]);
  if (deleter && (context[0] == deleter || context[1] == deleter))
    tensor->why_read_only = "its storage is copy-on-write, so other tensors would change too";
}

/* The allocator's context is the very pointer that it will free. */
bool torch_storage_is_own(struct program *program, uint64_t storage) {
  uint64_t data = torch_read(program, storage, F_STORAGE_DATA);
  uint64_t context[2];
  memory_read(program, torch_address(program, storage, F_STORAGE_CONTEXT), context, sizeof context);
  return data && (context[0] == data || context[1] == data);
}

void torch_require_storage(struct program *program, uint64_t storage) {
  rtti_require(program, storage, "c10::StorageImpl");
  torch_require_live(program, storage, "storage");
}

int64_t torch_storage_bytes(struct program *program, uint64_t impl) {
  uint64_t storage = torch_read(program, impl, F_IMPL_STORAGE);
  int64_t bytes = storage ? (int64_t)torch_read(program, storage, F_STORAGE_BYTES) : 0;
  if (bytes < 0 && !torch_is_symbolic((uint64_t)bytes))
    torch_invalid(program, "its storage has %" PRId64 " bytes", bytes);
  return MAX(bytes, 0);
}

void torch_attach_storage(const struct torch_impl *impl, struct tensor *tensor, int64_t offset) {
  struct program *program = impl->program;
  uint64_t storage = torch_read(program, impl->address, F_IMPL_STORAGE);
  tensor->shape_only = is_on(tensor->device, "meta");
  if (!storage) {
    tensor->reason = is_on(tensor->device, "cpu") ? "<opaque: it has no storage>" : "<on device>";
    return;
  }
  torch_require_storage(program, storage);
  uint64_t start = memory_untag(program, torch_read(program, storage, F_STORAGE_DATA));
  int64_t available = torch_storage_bytes(program, impl->address);
  int64_t skipped = 0;
  if (offset < 0 || !checked_add_product(&skipped, offset, tensor->dtype->size))
    torch_invalid(program, "its storage offset is %" PRId64, offset);
  tensor->data = start + (uint64_t)skipped;
  tensor->reason = why_unreadable(impl, tensor, storage, start, available);
  if (!start)
    tensor->data = 0;
  tensor->storage_offset = offset;
  read_ownership(program, storage, tensor);
  tensor_add_attribute(program->request, impl->tensor, "storage", ATTRIBUTE_ADDRESS,
                       (int64_t)storage);
  tensor_add_attribute(program->request, impl->tensor, "storage_bytes", ATTRIBUTE_COUNT, available);
}

/* PyTorch stores a count and a flag that follow from the sizes and strides. An overwritten word
 * seldom agrees with them. */
static void check_consistency(const struct torch_impl *impl) {
  struct program *program = impl->program;
  const struct tensor *tensor = impl->tensor;
  int64_t count = (int64_t)torch_read(program, impl->address, F_IMPL_NUMEL);
  if (count != tensor_count(tensor))
    torch_invalid(program, "its sizes do not make its %" PRId64 " elements", count);
  if (torch_read(program, impl->address, F_IMPL_CONTIGUOUS) && !tensor_is_row_major(tensor))
    torch_invalid(program, "it is marked contiguous, but its strides are not");
}

/* With custom sizes, strides or device, the stored ones need not describe the storage. */
static bool has_custom_metadata(const struct torch_impl *impl) {
  return torch_read(impl->program, impl->address, F_IMPL_SHAPE_POLICY) ||
         torch_read(impl->program, impl->address, F_IMPL_CUSTOM_DEVICE);
}

/* Returns a reason if the storage may not hold the tensor's values as they are, and otherwise null.
 */
static const char *why_opaque(const struct torch_impl *impl, const char *expected_key) {
  struct program *program = impl->program;
  const char *key = torch_keys_unexpected(program, impl->keys, expected_key);
  bool is_subclass = torch_keys_have(program, impl->keys, "Python") && impl->tensor->kind;
  uint64_t storage = torch_read(program, impl->address, F_IMPL_STORAGE);
  if (!key && !has_custom_metadata(impl))
    return NULL;
  if (is_subclass && storage && !torch_read(program, storage, F_STORAGE_DATA))
    return wrapper_subclass_reason(impl);
  if (key)
    return arena_format(program->request->arena, "<opaque: %s>",
                        string_equals(key, "MkldnnCPU") ? "mkldnn" : key);
  if (is_subclass)
    return arena_format(program->request->arena, "<opaque: %s>", impl->tensor->kind);
  if (impl->tensor->reason)
    return impl->tensor->reason;
  return arena_format(program->request->arena, "<opaque: %s>", class_name(impl->class_info));
}

void torch_read_strided(struct torch_impl *impl, const char *expected_key) {
  struct program *program = impl->program;
  struct tensor *tensor = impl->tensor;
  tensor->reason = why_opaque(impl, expected_key);
  if (tensor->reason)
    return;
  for (int d = 0; d < tensor->rank; d++)
    if (impl->strides[d] < 0 && tensor->sizes[d] > 1)
      torch_invalid(program, "dimension %d has stride %" PRId64, d, impl->strides[d]);
  if (!tensor_set_strides(program->request, tensor, impl->strides))
    return;
  tensor->form = FORM_DENSE;
  tensor->all_zeros = torch_keys_have(program, impl->keys, "ZeroTensor");
  tensor->conjugate = torch_keys_have(program, impl->keys, "Conjugate");
  tensor->negative = torch_keys_have(program, impl->keys, "Negative");
  check_consistency(impl);
  torch_attach_storage(impl, tensor, (int64_t)torch_read(program, impl->address, F_IMPL_OFFSET));
}

/* A subclass may answer for its sizes or its device itself, and store only placeholders. Symbolic
 * sizes have the same policy, but are the real ones. */
static void discount_placeholders(const struct torch_impl *impl) {
  enum { POLICY_CUSTOM_SIZES = 2 };
  struct program *program = impl->program;
  if (torch_read(program, impl->address, F_IMPL_SHAPE_POLICY) >= POLICY_CUSTOM_SIZES &&
      !torch_read(program, impl->address, F_IMPL_SYMBOLIC))
    impl->tensor->shape_is_stale = true;
  if (torch_read(program, impl->address, F_IMPL_CUSTOM_DEVICE))
    impl->tensor->device = "?";
}

void torch_read_dense(struct torch_impl *impl) {
  struct program *program = impl->program;
  torch_read_strided(impl, NULL);
  discount_placeholders(impl);
  if (impl->tensor->kind && torch_keys_have(program, impl->keys, "Python"))
    impl->tensor->note = arena_format(
        program->request->arena,
        "these are the stored values of a %s, whose __torch_dispatch__ may give others",
        impl->tensor->kind);
  if (impl->tensor->kind && string_equals(impl->tensor->reason, wrapper_subclass_reason(impl)))
    torch_read_subclass(impl);
  if (impl->tensor->dtype->is_quantized && !impl->tensor->reason)
    impl->tensor->reason = "<opaque: a quantized dtype with no quantizer>";
}
