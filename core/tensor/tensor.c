#include "tensor/tensor.h"

#include "base/numbers.h"

#include <string.h>

struct tensor *tensor_create(struct target *target) {
  return ARENA_NEW(&target->arena, struct tensor, 1);
}

struct tensor *tensor_copy(struct target *target, const struct tensor *tensor) {
  struct tensor *copy = memcpy(tensor_create(target), tensor, sizeof *tensor);
  if (tensor->quantization)
    copy->quantization = memcpy(ARENA_NEW(&target->arena, struct quantization, 1),
                                tensor->quantization, sizeof *copy->quantization);
  return copy;
}

struct tensor *tensor_over(struct target *target, const struct dtype *dtype, uint64_t data,
                           int rank, const int64_t *sizes) {
  struct tensor *tensor = tensor_create(target);
  *tensor = (struct tensor){
      .dtype = dtype, .device = "cpu", .rank = rank, .form = FORM_DENSE, .data = data};
  for (int d = 0; d < rank; d++)
    tensor->sizes[d] = sizes[d];
  tensor_set_row_major(tensor);
  return tensor;
}

const char *reason_from_error(struct target *target) {
  static const char *const LABELS[] = {[ERROR_UNMAPPED] = "invalid",
                                       [ERROR_NOT_IN_CORE] = "not in core",
                                       [ERROR_INVALID] = "invalid",
                                       [ERROR_UNKNOWN_LAYOUT] = "unknown layout",
                                       [ERROR_DESCRIPTION] = NULL};
  const char *label = LABELS[target->error.kind];
  if (!label)
    return NULL;
  error_clear(&target->error);
  target->is_partial = true;
  return arena_format(&target->arena, "<%s: %s>", label, target->error.message);
}

struct tensor *tensor_absorb_error(struct target *target, struct tensor *tensor) {
  bool invalid = target->error.kind == ERROR_INVALID || target->error.kind == ERROR_UNMAPPED;
  if (target_ok(target))
    return tensor;
  if (invalid || !tensor->dtype)
    *tensor = (struct tensor){0};
  tensor->form = FORM_OPAQUE;
  tensor->reason = reason_from_error(target);
  if (!tensor->reason) /* the error still stands, so this is never shown */
    tensor->reason = "<error>";
  return tensor;
}

const struct tensor *tensor_unwrap(const struct tensor *tensor) {
  while (tensor->form == FORM_WRAPPER && !tensor->reason)
    tensor = tensor->wrapper.inner;
  return tensor;
}

const char *tensor_why_read_only(const struct tensor *tensor) {
  while (!tensor->why_read_only && tensor->form == FORM_WRAPPER)
    tensor = tensor->wrapper.inner;
  return tensor->why_read_only;
}

struct suffix *tensor_add_suffix(struct target *target, struct tensor *tensor, const char *text) {
  struct suffix **end = &tensor->suffixes;
  while (*end)
    end = &(*end)->next;
  *end = ARENA_NEW(&target->arena, struct suffix, 1);
  (*end)->text = text;
  return *end;
}

static void add_fact(struct target *target, struct tensor *tensor, struct fact fact) {
  struct fact **end = &tensor->facts;
  while (*end)
    end = &(*end)->next;
  *end = memcpy(ARENA_NEW(&target->arena, struct fact, 1), &fact, sizeof fact);
}

void tensor_add_fact(struct target *target, struct tensor *tensor, const char *key,
                     enum fact_kind kind, int64_t number) {
  if (target_ok(target))
    add_fact(target, tensor, (struct fact){.key = key, .kind = kind, .number = number});
}

void tensor_add_text_fact(struct target *target, struct tensor *tensor, const char *key,
                          const char *text) {
  if (target_ok(target))
    add_fact(target, tensor, (struct fact){.key = key, .kind = FACT_TEXT, .text = text});
}

const struct fact *tensor_fact(const struct tensor *tensor, const char *key) {
  const struct fact *fact = tensor->facts;
  while (fact && strcmp(fact->key, key) != 0)
    fact = fact->next;
  return fact;
}

const char *tensor_fact_text(const struct tensor *tensor, const char *key, const char *otherwise) {
  const struct fact *fact = tensor_fact(tensor, key);
  return fact && fact->text ? fact->text : otherwise;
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

bool tensor_set_strides(struct target *target, struct tensor *tensor, const int64_t *strides) {
  int64_t start, end, *bytes = tensor->place.direct.strides;
  bool fits = true;
  for (int d = 0; d < tensor->rank; d++)
    if (__builtin_mul_overflow(strides[d], (int64_t)tensor->dtype->size, &bytes[d]))
      fits &= tensor->sizes[d] <= 1;
  return (fits && tensor_extent(tensor, &start, &end)) ||
         target_fail(target, ERROR_INVALID, "its sizes and strides overflow");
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
  bool whole = tensor->form == FORM_DENSE && !tensor->place.table;
  for (int d = 0; d < tensor->rank; d++) {
    strides[d] = tensor->place.direct.strides[d] / tensor->dtype->size;
    whole &= tensor->place.direct.strides[d] % tensor->dtype->size == 0;
  }
  return whole;
}

uint64_t tensor_address_of(const struct tensor *tensor, int64_t place) {
  const struct packing *packing = tensor->dtype->packing;
  return tensor->data + (packing ? (uint64_t)(place / packing->elements) * (uint64_t)packing->bytes
                                 : (uint64_t)place);
}

uint64_t tensor_first_address(const struct tensor *tensor) {
  return tensor_address_of(tensor, tensor->place.direct.offset);
}

bool tensor_extent(const struct tensor *tensor, int64_t *start, int64_t *end) {
  *start = *end = 0;
  if (tensor_count(tensor) == 0)
    return true;
  *start = *end = tensor->place.direct.offset;
  for (int d = 0; d < tensor->rank; d++) {
    int64_t stride = tensor->place.direct.strides[d];
    if (!checked_add_product(stride < 0 ? start : end, tensor->sizes[d] - 1, stride))
      return false;
  }
  const struct packing *packing = tensor->dtype->packing;
  if (packing && (__builtin_mul_overflow(*start / packing->elements, packing->bytes, start) ||
                  __builtin_mul_overflow(*end / packing->elements, packing->bytes, end)))
    return false;
  return checked_add_product(end, 1, packing ? packing->bytes : tensor->dtype->size);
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
