#include "analysis/pieces.h"

#include "tensor/elements.h"
#include "tensor/ragged.h"

bool pieces_require(struct target *target, const struct tensor *tensor) {
  tensor = tensor_unwrap(tensor);
  if (tensor->reason || tensor->shape_only)
    return target_refuse(target, "there are no values to read: %s",
                         tensor->reason ? tensor->reason : "it is a meta tensor");
  if (tensor->form == FORM_DENSE && tensor_count(tensor) == INT64_MAX)
    return target_refuse(target, "it has more elements than can be counted");
  return target_ok(target);
}

int64_t pieces_count(const struct tensor *tensor) {
  tensor = tensor_unwrap(tensor);
  return tensor->form == FORM_RAGGED ? tensor->sizes[0] : 1;
}

const struct tensor *pieces_get(struct target *target, const struct tensor *tensor,
                                int64_t number) {
  tensor = tensor_unwrap(tensor);
  if (tensor->form == FORM_RAGGED)
    return ragged_component(target, tensor, number);
  return tensor->form == FORM_SPARSE ? tensor->parts[tensor->part_count - 1].tensor : tensor;
}

const char *pieces_remark(const struct tensor *tensor) {
  tensor = tensor_unwrap(tensor);
  bool is_complex = tensor->dtype->kind == NUMBER_COMPLEX;
  if (tensor->form == FORM_SPARSE)
    return is_complex ? "the stored values' magnitudes" : "the stored values";
  if (is_complex)
    return "the magnitudes";
  return tensor->dtype->is_raw ? "the raw bits" : NULL;
}

const struct tensor *pieces_require_dense(struct target *target, const struct tensor *tensor) {
  tensor = tensor_unwrap(tensor);
  if (pieces_require(target, tensor) && tensor->form != FORM_DENSE)
    error_set(&target->error, ERROR_REFUSED, "this needs a dense tensor: take %s",
              tensor->form == FORM_SPARSE ? "a part of the sparse one, such as .values"
                                          : "a component of the nested one, such as [0]");
  return target_ok(target) ? tensor : NULL;
}

int pieces_index(struct target *target, const struct tensor *tensor, struct location location,
                 int64_t *index) {
  const struct tensor *piece = pieces_get(target, tensor, location.piece);
  index[0] = location.piece;
  if (!target_ok(target))
    return 0;
  if (tensor_unwrap(tensor)->form == FORM_RAGGED) {
    elements_index_of(piece, location.position, index + 1);
    return piece->rank + 1;
  }
  elements_index_of(piece, location.position, index);
  return piece->rank;
}
