/* Reads a c10::TensorImpl of any subclass into a descriptor. impl.c reads what all subclasses
 * share, then calls the reader for the subclass, each of which has a file of its own. Those readers
 * come back here for the tensors that theirs holds. */
#pragma once

#include "adapters/torch/fields.h"

/* The state of reading one TensorImpl. */
struct torch_impl {
  struct program *program;
  uint64_t address;
  uint64_t keys; /* its DispatchKeySet */
  const struct class_info *class_info;
  struct tensor *tensor;       /* the descriptor being filled in */
  int64_t strides[RANK_LIMIT]; /* as stored, in elements, and not yet checked */
  int *budget; /* how many more tensors may be read on behalf of the outermost one */
};

/* Reads the TensorImpl at `impl`. The result is in the request's arena and is never null. An
 * undefined tensor has a reason and no dtype. A failure sets the request's error and leaves the
 * result partly filled in; tensor_absorb_error turns that into a reason. */
struct tensor *torch_tensor_read(struct program *program, uint64_t impl);

/* The same for a tensor that `parent` holds, except that an undefined one sets the request's error
 * too. It counts against the parent's budget, which is what ends a cycle. */
struct tensor *torch_child(const struct torch_impl *parent, uint64_t impl);

/* The same for the tensor in the parent's `field`, which must be dense. If the child's values
 * cannot be read, neither can the parent's, so the parent gets its reason unless it has one. */
struct tensor *torch_dense_child(const struct torch_impl *parent, enum torch_field field);

/* Returns the room for sizes that a TensorImpl has inside it. As much for strides follows. */
size_t torch_inline_dims_bytes(struct program *program);

/* Whether there is a TensorImpl at `address`. Any address may be tried: one that holds none gives
 * false without setting an error. */
bool torch_is_impl(struct program *program, uint64_t address);

/* Returns the TensorImpl of the at::Tensor or Python tensor at `address`, or 0 if it is neither.
 * Any address may be tried. Memory that a core lacks sets the request's error. */
uint64_t torch_impl_at(struct program *program, uint64_t address);

/* A Python tensor's pointer to its TensorImpl is among its first so many words: it follows the
 * object's head and, in some releases, a flag. */
enum { PYTHON_TENSOR_WORDS = 6 };

/* Returns the Python object of the TensorImpl at `impl`, or 0 if it has none. */
static inline uint64_t torch_python_object_of(struct program *program, uint64_t impl) {
  return torch_read(program, impl, F_IMPL_PYTHON) & ~TORCH_TAG_BITS;
}

/* Whether the TensorImpl at `impl` points back at `object` as its Python object. A failed read sets
 * the request's error. */
bool torch_is_python_object_of(struct program *program, uint64_t impl, uint64_t object);

/* The readers for the subclasses. Each is given an `impl->tensor` that has its dtype, device and
 * sizes, and adds its form and the way to its values, or a reason why they cannot be read. Each
 * sets the request's error if the object makes no sense. */
void torch_read_dense(struct torch_impl *impl);      /* storage.c */
void torch_read_coo(struct torch_impl *impl);        /* sparse.c */
void torch_read_compressed(struct torch_impl *impl); /* sparse.c: CSR, CSC, BSR and BSC */
void torch_read_quantized(struct torch_impl *impl);  /* quantized.c */
void torch_read_nested(struct torch_impl *impl);     /* nested.c */
void torch_read_functional(struct torch_impl *impl); /* wrappers.c */
void torch_read_batched(struct torch_impl *impl);    /* wrappers.c: inside vmap */
void torch_read_tracked(struct torch_impl *impl);    /* wrappers.c: inside functorch's grad */
void torch_read_lazy(struct torch_impl *impl);       /* lazy.c */
void torch_read_xla(struct torch_impl *impl);        /* lazy.c */
