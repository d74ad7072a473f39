#include "tensor/tensor.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

struct tensor *tensor_create(struct request *request) {
  return ARENA_NEW(request->arena, struct tensor, 1);
}

struct tensor *tensor_with_reason(struct request *request, const char *reason) {
  struct tensor *tensor = tensor_create(request);
  tensor->reason = reason;
  return tensor;
}

struct tensor *tensor_copy(struct request *request, const struct tensor *tensor) {
  struct tensor *copy = tensor_create(request);
  *copy = *tensor;
  if (tensor->quantization) {
    copy->quantization = ARENA_NEW(request->arena, struct quantization, 1);
    *copy->quantization = *tensor->quantization;
  }
  return copy;
}

struct tensor *tensor_over(struct request *request, const struct dtype *dtype, struct space *space,
                           uint64_t data, int rank, const int64_t *sizes) {
  struct tensor *tensor = tensor_create(request);
  *tensor = (struct tensor){.dtype = dtype,
                            .device = "cpu",
                            .rank = rank,
                            .form = FORM_DENSE,
                            .space = space,
                            .data = data};
  for (int d = 0; d < rank; d++)
    tensor->sizes[d] = sizes[d];
  tensor_set_row_major(tensor);
  return tensor;
}

/* Null for the kinds of error that never become a reason. */
static const char *reason_label(enum error_kind kind) {
  switch (kind) {
  case ERROR_UNMAPPED:
  case ERROR_INVALID:
    return "invalid";
  case ERROR_NOT_IN_CORE:
  case ERROR_ONLY_IN_FILE:
    return "not in core";
  case ERROR_UNKNOWN_LAYOUT:
    return "unknown layout";
  default:
    return NULL;
  }
}

const char *reason_from_error(struct request *request) {
  const char *label = reason_label(request->error.kind);
  if (!label)
    return NULL;
  const char *reason = arena_format(request->arena, "<%s: %s>", label, request->error.message);
  /* The attempt is all that the caller has done so far. */
  attempt_end((struct attempt){.request = request}, ERRORS_OF_MEMORY);
  request->is_partial = true;
  return reason;
}

const char *reason_of_failure(struct request *request, const struct error *failure) {
  struct request apart = {.arena = request->arena, .error = *failure};
  const char *reason = failure->kind == ERROR_UNMAPPED ? NULL : reason_from_error(&apart);
  return reason ? reason : arena_format(request->arena, "%s", failure->message);
}

struct tensor *tensor_absorb_error(struct request *request, struct tensor *tensor) {
  if (request_ok(request))
    return tensor;
  bool is_invalid = request->error.kind == ERROR_INVALID || request->error.kind == ERROR_UNMAPPED;
  if (is_invalid || !tensor->dtype)
    *tensor = (struct tensor){0};
  tensor->form = FORM_OPAQUE;
  tensor->reason = reason_from_error(request);
  if (!tensor->reason) /* the error still stands, so this is never shown */
    tensor->reason = "<error>";
  return tensor;
}

const struct tensor *tensor_unwrap(const struct tensor *tensor) {
  while (tensor->form == FORM_WRAPPER && !tensor->reason)
    tensor = tensor->wrapper.inner;
  return tensor;
}

const struct tensor *tensor_prefer_dense(const struct tensor *tensor) {
  tensor = tensor_unwrap(tensor);
  return tensor->as_dense && !tensor->reason ? tensor->as_dense : tensor;
}

bool tensor_is_fake(const struct tensor *tensor) {
  const char *reason = tensor_unwrap(tensor)->reason;
  return reason && (string_starts_with(reason, "<fake") || string_equals(reason, "<symbolic>"));
}

int tensor_list_inner(const struct tensor *tensor, const struct tensor **inner) {
  const struct quantization *quantization = tensor->quantization;
  const struct tensor *candidates[] = {tensor->wrapper.inner,
                                       tensor->ragged.sizes,
                                       tensor->ragged.strides,
                                       tensor->ragged.offsets,
                                       quantization ? quantization->scales : NULL,
                                       quantization ? quantization->zero_points : NULL};
  int count = 0;
  for (size_t i = 0; i < COUNT_OF(candidates); i++)
    if (candidates[i])
      inner[count++] = candidates[i];
  for (int i = 0; i < tensor->part_count; i++)
    inner[count++] = tensor->parts[i].tensor;
  return count;
}

const char *tensor_problem(const struct tensor *tensor) {
  if (tensor->problem)
    return tensor->problem;
  if (tensor->form == FORM_WRAPPER)
    return tensor_problem(tensor->wrapper.inner);
  for (int i = 0; i < tensor->part_count; i++)
    if (tensor->parts[i].tensor->problem)
      return tensor->parts[i].tensor->problem;
  return NULL;
}

void tensor_set_invalid(struct request *request, struct tensor *tensor, const char *problem) {
  if (tensor->problem)
    return;
  tensor->problem = arena_format(request->arena, "%s", problem);
  tensor->reason = arena_format(request->arena, "<invalid: %s>", problem);
}

void tensor_set_overrun(struct request *request, struct tensor *tensor, uint64_t needed,
                        uint64_t available) {
  tensor->problem =
      arena_format(request->arena, "storage too small: needs %" PRIu64 " bytes, has %" PRIu64,
                   needed, available);
  tensor->reason = arena_format(request->arena, "<%s>", tensor->problem);
}

bool tensor_is_direct(const struct tensor *tensor) {
  const struct quantization *quantization = tensor->quantization;
  if (quantization && quantization->scales &&
      !(tensor_is_direct(quantization->scales) && tensor_is_direct(quantization->zero_points)))
    return false;
  return !tensor->space || tensor->space->is_direct;
}

bool tensor_has_address(const struct tensor *tensor) {
  return tensor->data && tensor->space->is_program_memory;
}

const char *tensor_why_read_only(const struct tensor *tensor) {
  while (!tensor->why_read_only && tensor->form == FORM_WRAPPER)
    tensor = tensor->wrapper.inner;
  return tensor->why_read_only;
}

struct suffix *tensor_add_suffix(struct request *request, struct tensor *tensor, const char *text) {
  struct suffix **end = &tensor->suffixes;
  while (*end)
    end = &(*end)->next;
  *end = ARENA_NEW(request->arena, struct suffix, 1);
  (*end)->text = text;
  return *end;
}

static void add_attribute(struct request *request, struct tensor *tensor,
                          struct attribute attribute) {
  struct attribute **end = &tensor->attributes;
  while (*end)
    end = &(*end)->next;
  *end = ARENA_NEW(request->arena, struct attribute, 1);
  **end = attribute;
}

void tensor_add_attribute(struct request *request, struct tensor *tensor, const char *key,
                          enum attribute_kind kind, int64_t number) {
  if (request_ok(request))
    add_attribute(request, tensor, (struct attribute){.key = key, .kind = kind, .number = number});
}

void tensor_add_text_attribute(struct request *request, struct tensor *tensor, const char *key,
                               const char *text) {
  if (request_ok(request))
    add_attribute(request, tensor,
                  (struct attribute){.key = key, .kind = ATTRIBUTE_TEXT, .text = text});
}

const struct attribute *tensor_attribute(const struct tensor *tensor, const char *key) {
  const struct attribute *attribute = tensor->attributes;
  while (attribute && strcmp(attribute->key, key) != 0)
    attribute = attribute->next;
  return attribute;
}

const char *tensor_attribute_text(const struct tensor *tensor, const char *key,
                                  const char *otherwise) {
  const struct attribute *attribute = tensor_attribute(tensor, key);
  return attribute && attribute->text ? attribute->text : otherwise;
}

int64_t tensor_count(const struct tensor *tensor) {
  int64_t count = 1;
  for (int d = 0; d < tensor->rank; d++)
    count = saturating_product(count, tensor->sizes[d] < 0 ? 1 : tensor->sizes[d]);
  return count;
}

enum number_kind tensor_number_kind(const struct tensor *tensor) {
  return tensor->quantization ? NUMBER_REAL : tensor->dtype->kind;
}

bool tensor_set_strides(struct request *request, struct tensor *tensor, const int64_t *strides) {
  int64_t *byte_strides = tensor->place.direct.strides;
  bool strides_fit = true;
  for (int d = 0; d < tensor->rank; d++) {
    bool overflows =
        __builtin_mul_overflow(strides[d], (int64_t)tensor->dtype->size, &byte_strides[d]);
    /* A dimension with one position never takes a step, so its stride may be anything. */
    if (overflows && tensor->sizes[d] > 1)
      strides_fit = false;
  }
  int64_t start;
  int64_t end;
  if (!strides_fit || !tensor_extent(tensor, &start, &end))
    return request_fail(request, ERROR_INVALID, "its sizes and strides overflow");
  return true;
}

void tensor_set_row_major(struct tensor *tensor) {
  int64_t stride = tensor->dtype->size;
  tensor->place = (struct mapping){0};
  for (int d = tensor->rank - 1; d >= 0; d--) {
    tensor->place.direct.strides[d] = stride;
    stride = saturating_product(stride, MAX(tensor->sizes[d], 1));
  }
}

bool tensor_is_row_major(const struct tensor *tensor) {
  int64_t stride = tensor->dtype->size;
  for (int d = tensor->rank - 1; d >= 0; d--) {
    if (tensor->sizes[d] != 1 && tensor->place.direct.strides[d] != stride)
      return tensor_count(tensor) == 0;
    stride = saturating_product(stride, tensor->sizes[d]);
  }
  return !tensor->place.table;
}

bool tensor_element_strides(const struct tensor *tensor, int64_t *strides) {
  bool are_whole = true;
  for (int d = 0; d < tensor->rank; d++) {
    int64_t byte_stride = tensor->place.direct.strides[d];
    strides[d] = byte_stride / tensor->dtype->size;
    if (byte_stride % tensor->dtype->size != 0)
      are_whole = false;
  }
  return are_whole && tensor->form == FORM_DENSE && !tensor->place.table;
}

uint64_t tensor_address_of(const struct tensor *tensor, int64_t place) {
  const struct packing *packing = tensor->dtype->packing;
  if (!packing)
    return tensor->data + (uint64_t)place;
  return tensor->data + (uint64_t)(place / packing->elements) * (uint64_t)packing->bytes;
}

uint64_t tensor_first_address(const struct tensor *tensor) {
  return tensor_address_of(tensor, tensor->place.direct.offset);
}

/* Turns an element's place into the offset of its block in bytes. Returns false on overflow. */
static bool to_block_offset(const struct packing *packing, int64_t *place) {
  return !__builtin_mul_overflow(*place / packing->elements, packing->bytes, place);
}

bool tensor_extent(const struct tensor *tensor, int64_t *start, int64_t *end) {
  if (tensor_count(tensor) == 0) {
    *start = 0;
    *end = 0;
    return true;
  }
  *start = tensor->place.direct.offset;
  *end = tensor->place.direct.offset;
  for (int d = 0; d < tensor->rank; d++) {
    int64_t stride = tensor->place.direct.strides[d];
    int64_t last = tensor->sizes[d] - 1;
    if (stride < 0 && !checked_add_product(start, last, stride))
      return false;
    if (stride > 0 && !checked_add_product(end, last, stride))
      return false;
  }
  const struct packing *packing = tensor->dtype->packing;
  if (!packing)
    return checked_add_product(end, 1, tensor->dtype->size);
  return to_block_offset(packing, start) && to_block_offset(packing, end) &&
         checked_add_product(end, 1, packing->bytes);
}

static int64_t affine_at(const struct affine *affine, const int64_t *index, int rank) {
  int64_t sum = affine->offset;
  for (int d = 0; d < rank; d++)
    sum += index[d] * affine->strides[d];
  return sum;
}

int64_t mapping_at(const struct mapping *mapping, const int64_t *index, int rank) {
  int64_t gathered = mapping->table ? mapping->table[affine_at(&mapping->pick, index, rank)] : 0;
  return affine_at(&mapping->direct, index, rank) + gathered;
}
