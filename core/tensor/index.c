#include "tensor/index.h"

#include "base/numbers.h"
#include "base/text.h"
#include "tensor/elements.h"
#include "tensor/gather.h"
#include "tensor/ragged.h"
#include "tensor/shape.h"

#include <inttypes.h>
#include <string.h>

struct indexing {
  struct target *target;
  struct tensor *view;
  int at, original; /* the next dimension to index: of the view, and as the user counts */
  struct picker pickers[RANK_LIMIT];
  int picker_count;
};

static bool is_mask(const struct tensor *index) {
  return string_equals(index->dtype->name, "bool") || string_equals(index->dtype->name, "uint8");
}

/* A tensor of rank 0 counts as its number. */
static bool simplify(struct target *target, struct index_term *term) {
  const struct tensor *index = term->tensor;
  if (term->kind != TERM_TENSOR)
    return true;
  bool is_integer = index->dtype->kind == NUMBER_SIGNED && !index->quantization &&
                    (index->rank == 0 || index->dtype->size >= 4);
  if (!is_integer && !is_mask(index))
    return target_refuse(target, "an index tensor must be int64, int32, uint8 or bool, not %s",
                         index->dtype->name);
  union number number;
  if (index->rank == 0 && elements_read_flat(target, index, 0, 1, &number))
    *term = (struct index_term){is_integer ? TERM_INTEGER : TERM_BOOL, .start = number.integer};
  return target_ok(target);
}

static int dimensions_taken(const struct index_term *term) {
  if (term->kind == TERM_TENSOR)
    return is_mask(term->tensor) ? term->tensor->rank : 1;
  return term->kind == TERM_INTEGER || term->kind == TERM_SLICE;
}

static void narrow(struct tensor *view, int d, int64_t start, int64_t size, int64_t step) {
  struct affine *affines[AFFINE_LIMIT];
  for (int i = tensor_affines(view, affines); i-- > 0;) {
    /* Only an empty view can overflow here, and nothing reads it. */
    (void)checked_add_product(&affines[i]->offset, start, affines[i]->strides[d]);
    (void)__builtin_mul_overflow(affines[i]->strides[d], size > 1 ? step : 1,
                                 &affines[i]->strides[d]);
  }
  view->sizes[d] = size;
}

/* Removes dimension `at`, or adds one before it. */
static void change_rank(struct tensor *view, int at, int change) {
  int sources[RANK_LIMIT];
  for (int d = 0; d < view->rank + change; d++)
    sources[d] = d < at ? d : d == at && change > 0 ? -1 : d - change;
  tensor_arrange(view, view->rank + change, sources);
}

static int64_t clamp_bound(int64_t bound, int64_t size) {
  return bound < 0 ? MAX(bound + size, 0) : MIN(bound, size);
}

static bool apply_slice(struct indexing *indexing, const struct index_term *term) {
  if (term->step <= 0)
    return target_refuse(indexing->target,
                         "a slice's step must be positive, but that of dimension %d is %" PRId64,
                         indexing->original, term->step);
  int64_t size = indexing->view->sizes[indexing->at];
  int64_t start = clamp_bound(term->start, size), stop = clamp_bound(term->stop, size);
  narrow(indexing->view, indexing->at++, start,
         stop > start ? (stop - start - 1) / term->step + 1 : 0, term->step);
  return true;
}

static bool add_axis(struct indexing *indexing) {
  if (indexing->view->rank == RANK_LIMIT)
    return target_refuse(indexing->target, "the result would have over %d dimensions", RANK_LIMIT);
  change_rank(indexing->view, indexing->at++, 1);
  return true;
}

/* True and False add a dimension, and pick its one element or none. */
static bool apply_bool(struct indexing *indexing, bool value) {
  static int64_t zero;
  if (!add_axis(indexing))
    return false;
  indexing->pickers[indexing->picker_count++] =
      (struct picker){indexing->at - 1, indexing->original, 1, {value}, &zero};
  return true;
}

static bool apply_tensor(struct indexing *indexing, const struct tensor *index) {
  struct picker *first = &indexing->pickers[indexing->picker_count];
  int count = is_mask(index) ? index->rank : 1;
  for (int i = 0; i < count; i++, indexing->at++) {
    first[i] = (struct picker){.dimension = indexing->at, .original = indexing->original + i};
    if (is_mask(index) && index->sizes[i] != indexing->view->sizes[indexing->at])
      return target_refuse(indexing->target,
                           "a mask of shape %s does not fit dimension %d of size %" PRId64,
                           shape_text(&indexing->target->arena, index->rank, index->sizes),
                           first[i].original, indexing->view->sizes[indexing->at]);
  }
  indexing->picker_count += count;
  return is_mask(index) ? gather_read_mask(indexing->target, index, first)
                        : gather_read_integers(indexing->target, index, first);
}

static bool apply_term(struct indexing *indexing, const struct index_term *term, int unnamed) {
  if (term->kind != TERM_ELLIPSIS && indexing->at + dimensions_taken(term) > indexing->view->rank)
    return target_refuse(indexing->target,
                         "too many indices: each ... stands for all %d unnamed dimensions",
                         unnamed);
  int64_t position = term->start;
  switch (term->kind) {
  case TERM_INTEGER:
    if (!gather_check_index(indexing->target, &position, indexing->original,
                            indexing->view->sizes[indexing->at]))
      return false;
    narrow(indexing->view, indexing->at, position, 1, 1);
    change_rank(indexing->view, indexing->at, -1);
    return true;
  case TERM_SLICE:
    return apply_slice(indexing, term);
  case TERM_ELLIPSIS:
    indexing->at += unnamed;
    indexing->original += unnamed;
    return true;
  case TERM_NEW_AXIS:
    return add_axis(indexing);
  case TERM_BOOL:
    return apply_bool(indexing, term->start != 0);
  default:
    return apply_tensor(indexing, term->tensor);
  }
}

/* A copy that keeps only what is true of a part of the tensor too. */
static struct tensor *view_of(struct target *target, const struct tensor *tensor) {
  struct tensor *view = tensor_copy(target, tensor_unwrap(tensor));
  const struct suffix *suffix = view->suffixes;
  view->object = 0;
  view->facts = NULL;
  for (view->suffixes = NULL; suffix; suffix = suffix->next)
    if (suffix->holds_for_slices)
      tensor_add_suffix(target, view, suffix->text)->holds_for_slices = true;
  view->why_read_only = tensor_why_read_only(tensor);
  return view;
}

static bool has_plain_shape(struct target *target, const struct tensor *view) {
  bool known = view->dtype && !view->shape_is_stale;
  for (int d = 0; d < view->rank; d++)
    known &= view->sizes[d] != SIZE_UNKNOWN;
  if (view->form == FORM_SPARSE)
    return target_refuse(target,
                         "a sparse tensor cannot be indexed, but its parts can: .%s or .values",
                         view->parts[0].label);
  if (view->form == FORM_RAGGED)
    return target_refuse(
        target, "a nested tensor's first index must be an integer, which picks a component");
  return known || target_refuse(target, "it cannot be indexed without a shape: %s",
                                view->reason ? view->reason : "that is stale");
}

struct tensor *index_apply(struct target *target, const struct tensor *tensor,
                           const struct index_term *given, int count) {
  struct index_term *terms = memcpy(ARENA_NEW(&target->arena, struct index_term, (size_t)count),
                                    given, (size_t)count * sizeof *given);
  int taken = 0;
  for (int i = 0; i < count; i++)
    taken += simplify(target, &terms[i]) ? dimensions_taken(&terms[i]) : 0;
  struct indexing *indexing = ARENA_NEW(&target->arena, struct indexing, 1);
  indexing->target = target;
  indexing->view = view_of(target, tensor);
  if (indexing->view->form == FORM_RAGGED && count > 0 && terms->kind == TERM_INTEGER &&
      gather_check_index(target, &terms->start, indexing->original++, indexing->view->sizes[0])) {
    indexing->view = view_of(target, ragged_component(target, indexing->view, terms->start));
    terms++, count--, taken--;
  }
  if (!target_ok(target) || !has_plain_shape(target, indexing->view))
    return NULL;
  int unnamed = indexing->view->rank - taken;
  if (unnamed < 0)
    error_set(&target->error, ERROR_REFUSED, "too many indices: %d for a tensor of %d dimensions",
              taken + indexing->original, indexing->view->rank + indexing->original);
  for (int i = 0; i < count && target_ok(target) && apply_term(indexing, &terms[i], unnamed); i++)
    indexing->original += dimensions_taken(&terms[i]);
  if (target_ok(target) && indexing->picker_count > 0)
    gather_apply(target, indexing->view, indexing->pickers, indexing->picker_count);
  return target_ok(target) ? indexing->view : NULL;
}
