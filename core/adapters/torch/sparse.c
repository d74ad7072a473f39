/* Sparse tensors, whose indices and values are dense tensors of their own. */
#include "adapters/torch/impl.h"
#include "adapters/torch/names.h"
#include "base/numbers.h"
#include "tensor/sparse_indices.h"

static bool can_read(const struct torch_impl *impl) {
  return request_ok(impl->program->request) && !impl->tensor->reason && !impl->tensor->shape_only;
}

static struct tensor *add_part(struct torch_impl *impl, const char *label, enum torch_field field) {
  struct tensor *child = torch_dense_child(impl, field);
  impl->tensor->parts[impl->tensor->part_count++] = (struct part){label, child};
  return child;
}

/* Every part but the last holds indices. */
static bool indices_are_integers(const struct tensor *tensor) {
  for (int i = 0; i < tensor->part_count - 1; i++) {
    const struct tensor *indices = tensor->parts[i].tensor;
    if (indices->dtype->kind != NUMBER_SIGNED || indices->quantization)
      return false;
  }
  return true;
}

/* Makes the tensor a sparse one, and an invalid one unless its parts' shapes and dtypes agree.
 * Returns whether they do. After an earlier error it only returns false. */
static bool accept_parts(struct torch_impl *impl, const char *layout, bool shapes_agree) {
  struct program *program = impl->program;
  struct tensor *tensor = impl->tensor;
  if (!request_ok(program->request))
    return false;
  const struct tensor *values = tensor->parts[tensor->part_count - 1].tensor;
  bool agrees = shapes_agree && indices_are_integers(tensor) && values->dtype == tensor->dtype;
  if (!agrees)
    tensor_set_invalid(program->request, tensor,
                       arena_format(program->request->arena,
                                    "its indices and values do not agree on an nnz of %" PRId64,
                                    tensor->stored_count));
  tensor->form = FORM_SPARSE;
  tensor->kind = layout;
  tensor->shape_only = values->shape_only;
  tensor_add_suffix(program->request, tensor,
                    arena_format(program->request->arena, "layout=torch.%s", layout));
  tensor_add_text_attribute(program->request, tensor, "layout", layout);
  tensor_add_attribute(program->request, tensor, "nnz", ATTRIBUTE_COUNT, tensor->stored_count);
  return agrees;
}

static bool same_sizes(const int64_t *left, const int64_t *right, int count) {
  for (int d = 0; d < count; d++)
    if (left[d] != right[d])
      return false;
  return true;
}

void torch_read_coo(struct torch_impl *impl) {
  struct program *program = impl->program;
  struct tensor *tensor = impl->tensor;
  if (tensor->reason)
    return;
  const struct tensor *indices = add_part(impl, "indices", F_COO_INDICES);
  const struct tensor *values = add_part(impl, "values", F_COO_VALUES);
  int64_t count = values->sizes[0];
  tensor->stored_count = count;
  int sparse_rank = (int)MIN(torch_read(program, impl->address, F_COO_SPARSE_RANK), RANK_LIMIT + 1);
  tensor->suffixes_on_new_line = true;
  /* The indices are [sparse_rank, nnz], and the values are [nnz, the remaining sizes...]. */
  bool shapes_agree = sparse_rank <= tensor->rank && indices->rank == 2 &&
                      indices->sizes[0] == sparse_rank && indices->sizes[1] == count &&
                      values->rank == 1 + tensor->rank - sparse_rank &&
                      same_sizes(values->sizes + 1, tensor->sizes + sparse_rank, values->rank - 1);
  if (!accept_parts(impl, "sparse_coo", shapes_agree))
    return;
  tensor_add_attribute(program->request, tensor, "coalesced", ATTRIBUTE_FLAG,
                       (int64_t)torch_read(program, impl->address, F_COO_COALESCED));
  struct index_rules rules = {
      .part = &tensor->parts[0], .row_length = count, .limits = tensor->sizes};
  if (can_read(impl))
    sparse_check_indices(program->request, tensor, &rules);
}

void torch_read_compressed(struct torch_impl *impl) {
  struct program *program = impl->program;
  struct tensor *tensor = impl->tensor;
  if (tensor->reason)
    return;
  const char *layout = torch_snake_case(
      program,
      torch_enum_name(program, T_LAYOUT, torch_read(program, impl->address, F_COMPRESSED_LAYOUT)));
  bool by_column = string_equals(layout, "sparse_csc") || string_equals(layout, "sparse_bsc");
  bool blocked = string_starts_with(layout, "sparse_bs");
  if (!blocked && !string_starts_with(layout, "sparse_cs"))
    torch_invalid(program, "a compressed tensor cannot have the layout %s", layout);
  const struct tensor *starts =
      add_part(impl, by_column ? "ccol_indices" : "crow_indices", F_COMPRESSED_STARTS);
  const struct tensor *indices =
      add_part(impl, by_column ? "row_indices" : "col_indices", F_COMPRESSED_INDICES);
  const struct tensor *values = add_part(impl, "values", F_COMPRESSED_VALUES);
  int batch_rank = MAX(indices->rank - 1, 0);
  int64_t count = indices->sizes[batch_rank];
  tensor->stored_count = count;
  /* The indices are [batch..., nnz]. The values go on with a block's rows and columns, if any. */
  int block_rank = blocked ? 2 : 0;
  bool shapes_agree = indices->rank > 0 && starts->rank == indices->rank &&
                      tensor->rank >= batch_rank + 2 &&
                      values->rank >= indices->rank + block_rank &&
                      same_sizes(values->sizes, indices->sizes, indices->rank);
  if (!accept_parts(impl, layout, shapes_agree) || !can_read(impl))
    return;

  int indexed_axis = by_column ? 0 : 1; /* `indices` holds rows if columns are compressed */
  int64_t block_size = blocked ? MAX(values->sizes[indices->rank + indexed_axis], 1) : 1;
  int64_t start_limit = MIN(count, INT64_MAX - 1) + 1;
  int64_t index_limit = tensor->sizes[batch_rank + indexed_axis] / block_size;
  sparse_check_indices(program->request, tensor,
                       &(struct index_rules){.part = &tensor->parts[0],
                                             .row_length = starts->sizes[batch_rank],
                                             .limits = &start_limit,
                                             .has_one_limit = true,
                                             .must_ascend = true});
  sparse_check_indices(program->request, tensor,
                       &(struct index_rules){.part = &tensor->parts[1],
                                             .row_length = count,
                                             .limits = &index_limit,
                                             .has_one_limit = true});
}
