/* From a c10::TensorImpl of any subclass to a descriptor. Each kind has a file of its own. */
#pragma once

#include "adapters/torch/fields.h"

#define TORCH_FRAMEWORK "torch"

struct torch_impl {
  struct target *target;
  uint64_t address, keys;
  const struct class_info *class_info;
  struct tensor *tensor;
  int64_t strides[RANK_LIMIT];
  int *budget; /* how many more tensors may be read on behalf of the first */
};

/* Never null. What goes wrong is left as the target's error, for tensor_absorb_error. */
struct tensor *torch_tensor_read(struct target *target, uint64_t impl);

/* The same for a tensor that `parent` holds. It is an error if that is undefined. */
struct tensor *torch_child(const struct torch_impl *parent, uint64_t impl);

/* A dense child that `parent` cannot be shown without, and whose reason becomes its own. */
struct tensor *torch_dense_child(const struct torch_impl *parent, enum torch_field field);

bool torch_is_undefined(struct target *target, uint64_t impl);

/* No is not an error. */
bool torch_is_impl(struct target *target, uint64_t address);
/* The TensorImpl of an at::Tensor or a Python tensor. 0, with no error, if it is neither. */
uint64_t torch_impl_at(struct target *target, uint64_t address);

/* A Python tensor has its head, perhaps a flag, then the TensorImpl, which points back at it. */
enum { PYTHON_TENSOR_WORDS = 6 };
bool torch_is_python_object_of(struct target *target, uint64_t impl, uint64_t object);

/* Each fills in `impl->tensor`, whose dtype, device and sizes are already there. */
void torch_read_dense(struct torch_impl *impl);
void torch_read_coo(struct torch_impl *impl);
void torch_read_compressed(struct torch_impl *impl);
void torch_read_quantized(struct torch_impl *impl);
void torch_read_nested(struct torch_impl *impl);
void torch_read_functional(struct torch_impl *impl);
void torch_read_batched(struct torch_impl *impl);
void torch_read_tracked(struct torch_impl *impl);
void torch_read_lazy(struct torch_impl *impl);
void torch_read_xla(struct torch_impl *impl);
