#include "tensor/dense_parts.h"

#include "base/text.h"
#include "tensor/compressed.h"
#include "tensor/doubts.h"
#include "tensor/elements.h"
#include "tensor/ragged.h"

bool tensor_require_values(struct request *request, const struct tensor *tensor) {
  tensor_report_doubts(request, tensor);
  tensor = tensor_unwrap(tensor);
  if (string_equals(tensor->reason, "<on device>") && string_starts_with(tensor->device, "cuda"))
    return request_refuse(request,
                          "there are no values to read: <on device>; a CUDA core dump has them: "
                          "give it with --gpu-core, or \"tensor config gpu-core\"");
  if (tensor->reason || tensor->shape_only)
    return request_refuse(request, "there are no values to read: %s",
                          tensor->reason ? tensor->reason : "it is a meta tensor");
  if (tensor->form == FORM_DENSE && tensor_count(tensor) == INT64_MAX)
    return request_refuse(request, "it has more elements than can be counted");
  return request_ok(request);
}

int64_t dense_parts_count(const struct tensor *tensor) {
  tensor = tensor_unwrap(tensor);
  return tensor->form == FORM_RAGGED ? tensor->sizes[0] : 1;
}

const struct tensor *dense_parts_get(struct request *request, const struct tensor *tensor,
                                     int64_t number) {
  tensor = tensor_unwrap(tensor);
  if (tensor->form == FORM_RAGGED)
    return ragged_component(request, tensor, number);
  return tensor->form == FORM_SPARSE ? tensor->parts[tensor->part_count - 1].tensor : tensor;
}

const char *dense_parts_remark(const struct tensor *tensor) {
  tensor = tensor_unwrap(tensor);
  bool is_complex = tensor->dtype->kind == NUMBER_COMPLEX;
  if (tensor->form == FORM_SPARSE)
    return is_complex ? "the stored values' magnitudes" : "the stored values";
  if (is_complex)
    return "the magnitudes";
  return tensor->dtype->is_raw ? "the raw bits" : NULL;
}

const struct tensor *tensor_require_dense(struct request *request, const struct tensor *tensor) {
  enum { MADE_UP_LIMIT = 1 << 28 };
  bool is_sparse = tensor_unwrap(tensor)->form == FORM_SPARSE;
  tensor = tensor_prefer_dense(tensor);
  if (is_sparse && tensor->form == FORM_DENSE && tensor_count(tensor) > MADE_UP_LIMIT)
    error_set(&request->error, ERROR_REFUSED,
              "this takes a sparse matrix as dense, up to %d elements: take a slice, or .values",
              MADE_UP_LIMIT);
  if (tensor_require_values(request, tensor) && tensor->form != FORM_DENSE)
    error_set(&request->error, ERROR_REFUSED, "this needs a dense tensor: take %s",
              tensor->form == FORM_SPARSE ? "a part of the sparse one, such as .values"
                                          : "a component of the nested one, such as [0]");
  return request_ok(request) ? tensor : NULL;
}

int dense_parts_index(struct request *request, const struct tensor *tensor,
                      struct location location, int64_t *index) {
  const struct tensor *part = dense_parts_get(request, tensor, location.part);
  index[0] = location.part;
  if (!request_ok(request))
    return 0;
  if (tensor_unwrap(tensor)->form == FORM_RAGGED) {
    elements_index_of(part, location.position, index + 1);
    return part->rank + 1;
  }
  if (tensor_unwrap(tensor)->as_dense) {
    compressed_index_of(request, tensor_unwrap(tensor), location.position, index);
    return request_ok(request) ? 2 : 0;
  }
  elements_index_of(part, location.position, index);
  return part->rank;
}
