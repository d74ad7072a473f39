/* A tensor's sizes, and PyTorch's views of it other than indexing. No value is read.
 *
 * A dimension may be negative, and then counts from the last. A view is of the tensor inside any
 * wrappers, as an index is. Each view_ function returns null, with an error, where PyTorch would
 * refuse. */
#pragma once

#include "tensor/tensor.h"

/* Turns `given` into a dimension from 0 on, or fails if a tensor of that rank has no such. */
bool tensor_find_dimension(struct request *request, int rank, int64_t given, int *dimension);

/* Fails if there is no such dimension, or if its size is symbolic, irregular or stale. */
bool tensor_size_of(struct request *request, const struct tensor *tensor, int64_t dimension,
                    int64_t *size);

/* Fails unless all of its sizes are known. */
bool tensor_require_sizes(struct request *request, const struct tensor *tensor);

/* `order` must name each dimension once. */
struct tensor *view_permute(struct request *request, const struct tensor *tensor,
                            const int64_t *order, int count);
struct tensor *view_transpose(struct request *request, const struct tensor *tensor, int64_t first,
                              int64_t second);

/* One of `sizes` may be -1, for whatever is left. If the strides cannot express the new shape,
 * PyTorch's `view` refuses and its `reshape` copies. With `may_copy`, the result then picks each
 * element from where it is, and cannot be set, since setting a copy would change nothing. */
struct tensor *view_reshape(struct request *request, const struct tensor *tensor,
                            const int64_t *sizes, int rank, bool may_copy);

/* Joins the dimensions from `first` to `last`, as a reshape does. */
struct tensor *view_flatten(struct request *request, const struct tensor *tensor, int64_t first,
                            int64_t last);

/* Removes `*dimension` if its size is 1; or if that is null, every such dimension. */
struct tensor *view_squeeze(struct request *request, const struct tensor *tensor,
                            const int64_t *dimension);
struct tensor *view_unsqueeze(struct request *request, const struct tensor *tensor,
                              int64_t dimension);

/* The real or the imaginary parts. A real tensor is its own real part, and has no imaginary one. */
struct tensor *view_complex_part(struct request *request, const struct tensor *tensor,
                                 bool is_imaginary);
