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
  struct request *request;
  struct tensor *view;
  int dimension; /* the next one of the view to index */
  int original;  /* the same dimension as the user counts it, for messages */
  struct picker pickers[RANK_LIMIT];
  int picker_count;
};

static bool is_mask(const struct tensor *index) {
  return string_equals(index->dtype->name, "bool") || string_equals(index->dtype->name, "uint8");
}

/* Refuses an index tensor of the wrong dtype, and replaces one of rank 0 with its number. */
static bool normalize_term(struct request *request, struct index_term *term) {
  if (term->kind != TERM_TENSOR)
    return true;
  const struct tensor *index = term->tensor;
  bool is_integer = index->dtype->kind == NUMBER_SIGNED && !index->quantization &&
                    (index->rank == 0 || index->dtype->size >= (int)sizeof(int32_t));
  if (!is_integer && !is_mask(index))
    return request_refuse(request, "an index tensor must be int64, int32, uint8 or bool, not %s",
                          index->dtype->name);
  union number number;
  if (index->rank == 0 && elements_read_flat(request, index, 0, 1, &number))
    *term =
        (struct index_term){.kind = is_integer ? TERM_INTEGER : TERM_BOOL, .start = number.integer};
  return request_ok(request);
}

/* How many of the tensor's dimensions the term names. */
static int dimensions_taken(const struct index_term *term) {
  switch (term->kind) {
  case TERM_TENSOR:
    return is_mask(term->tensor) ? term->tensor->rank : 1;
  case TERM_INTEGER:
  case TERM_SLICE:
    return 1;
  default:
    return 0;
  }
}

/* Keeps `size` positions of dimension `d`, `step` apart, from `start` on. */
static void narrow(struct tensor *view, int d, int64_t start, int64_t size, int64_t step) {
  struct affine *affines[AFFINE_LIMIT];
  int affine_count = tensor_affines(view, affines);
  for (int i = 0; i < affine_count; i++) {
    /* Only an empty view can overflow here, and nothing reads it. */
    (void)checked_add_product(&affines[i]->offset, start, affines[i]->strides[d]);
    (void)__builtin_mul_overflow(affines[i]->strides[d], size > 1 ? step : 1,
                                 &affines[i]->strides[d]);
  }
  view->sizes[d] = size;
}

static void remove_dimension(struct tensor *view, int removed) {
  int sources[RANK_LIMIT];
  for (int d = 0; d < view->rank - 1; d++)
    sources[d] = d < removed ? d : d + 1;
  tensor_arrange(view, view->rank - 1, sources);
}

static void insert_dimension(struct tensor *view, int inserted) {
  int sources[RANK_LIMIT];
  for (int d = 0; d < view->rank + 1; d++) {
    if (d < inserted)
      sources[d] = d;
    else if (d == inserted)
      sources[d] = NEW_DIMENSION;
    else
      sources[d] = d - 1;
  }
  tensor_arrange(view, view->rank + 1, sources);
}

static bool apply_integer(struct indexing *indexing, int64_t position) {
  if (!gather_check_index(indexing->request, &position, indexing->original,
                          indexing->view->sizes[indexing->dimension]))
    return false;
  narrow(indexing->view, indexing->dimension, position, 1, 1);
  remove_dimension(indexing->view, indexing->dimension);
  return true;
}

static int64_t clamp_bound(int64_t bound, int64_t size) {
  return bound < 0 ? MAX(bound + size, 0) : MIN(bound, size);
}

static bool apply_slice(struct indexing *indexing, const struct index_term *term) {
  if (term->step <= 0)
    return request_refuse(indexing->request,
                          "a slice's step must be positive, but that of dimension %d is %" PRId64,
                          indexing->original, term->step);
  int64_t size = indexing->view->sizes[indexing->dimension];
  int64_t start = clamp_bound(term->start, size);
  int64_t stop = clamp_bound(term->stop, size);
  int64_t kept = stop > start ? (stop - start - 1) / term->step + 1 : 0;
  narrow(indexing->view, indexing->dimension, start, kept, term->step);
  indexing->dimension++;
  return true;
}

static bool apply_new_axis(struct indexing *indexing) {
  if (indexing->view->rank == RANK_LIMIT)
    return request_refuse(indexing->request, "the result would have over %d dimensions",
                          RANK_LIMIT);
  insert_dimension(indexing->view, indexing->dimension);
  indexing->dimension++;
  return true;
}

/* True and False add a dimension, and pick its one element or none. */
static bool apply_bool(struct indexing *indexing, bool value) {
  static int64_t position_zero;
  int added = indexing->dimension;
  if (!apply_new_axis(indexing))
    return false;
  indexing->pickers[indexing->picker_count++] = (struct picker){
      .dimension = added,
      .original = indexing->original,
      .rank = 1,
      .sizes = {value ? 1 : 0},
      .positions = &position_zero,
  };
  return true;
}

/* Starts a picker for the view's next dimension, which the user knows as `original`. */
static struct picker *add_picker(struct indexing *indexing, int original) {
  struct picker *picker = &indexing->pickers[indexing->picker_count];
  *picker = (struct picker){.dimension = indexing->dimension, .original = original};
  indexing->picker_count++;
  indexing->dimension++;
  return picker;
}

static bool apply_mask(struct indexing *indexing, const struct tensor *mask) {
  struct picker *first = &indexing->pickers[indexing->picker_count];
  for (int d = 0; d < mask->rank; d++) {
    const struct picker *picker = add_picker(indexing, indexing->original + d);
    int64_t size = indexing->view->sizes[picker->dimension];
    if (mask->sizes[d] != size)
      return request_refuse(
          indexing->request, "a mask of shape %s does not fit dimension %d of size %" PRId64,
          shape_text(indexing->request->arena, mask->rank, mask->sizes), picker->original, size);
  }
  return gather_read_mask(indexing->request, mask, first);
}

static bool apply_tensor(struct indexing *indexing, const struct tensor *index) {
  if (is_mask(index))
    return apply_mask(indexing, index);
  struct picker *picker = add_picker(indexing, indexing->original);
  return gather_read_integers(indexing->request, index, picker);
}

/* `unnamed` is how many dimensions no term names, which is what an ellipsis stands for. */
static bool apply_term(struct indexing *indexing, const struct index_term *term, int unnamed) {
  if (term->kind != TERM_ELLIPSIS &&
      indexing->dimension + dimensions_taken(term) > indexing->view->rank)
    return request_refuse(indexing->request,
                          "too many indices: each ... stands for all %d unnamed dimensions",
                          unnamed);
  switch (term->kind) {
  case TERM_INTEGER:
    return apply_integer(indexing, term->start);
  case TERM_SLICE:
    return apply_slice(indexing, term);
  case TERM_ELLIPSIS:
    indexing->dimension += unnamed;
    indexing->original += unnamed;
    return true;
  case TERM_NEW_AXIS:
    return apply_new_axis(indexing);
  case TERM_BOOL:
    return apply_bool(indexing, term->start != 0);
  default:
    return apply_tensor(indexing, term->tensor);
  }
}

/* A copy that keeps only what is true of a part of the tensor too. */
static struct tensor *view_of(struct request *request, const struct tensor *tensor) {
  const struct tensor *whole = tensor_unwrap(tensor);
  struct tensor *view = tensor_copy(request, whole);
  view->object = 0;
  view->computation = NULL;
  view->attributes = NULL;
  view->note = tensor->note ? tensor->note : whole->note;
  view->suffixes = NULL;
  for (const struct suffix *suffix = whole->suffixes; suffix; suffix = suffix->next) {
    if (!suffix->holds_for_slices)
      continue;
    struct suffix *kept = tensor_add_suffix(request, view, suffix->text);
    kept->holds_for_slices = true;
  }
  view->why_read_only = tensor_why_read_only(tensor);
  return view;
}

static bool shape_is_known(const struct tensor *view) {
  if (!view->dtype || view->shape_is_stale)
    return false;
  for (int d = 0; d < view->rank; d++)
    if (view->sizes[d] == SIZE_UNKNOWN)
      return false;
  return true;
}

static bool require_plain_shape(struct request *request, const struct tensor *view) {
  if (view->form == FORM_SPARSE)
    return request_refuse(request,
                          "a sparse tensor cannot be indexed, but its parts can: .%s or .values",
                          view->parts[0].label);
  if (view->form == FORM_RAGGED)
    return request_refuse(
        request, "a nested tensor's first index must be an integer, which picks a component");
  if (!shape_is_known(view))
    return request_refuse(request, "it cannot be indexed without a shape: %s",
                          view->reason ? view->reason : "that is stale");
  return true;
}

/* Replaces a nested view with one of its components. */
static void enter_component(struct indexing *indexing, int64_t number) {
  struct request *request = indexing->request;
  if (!gather_check_index(request, &number, indexing->original, indexing->view->sizes[0]))
    return;
  indexing->view = view_of(request, ragged_component(request, indexing->view, number));
  indexing->original++;
}

static bool apply_terms(struct indexing *indexing, const struct index_term *terms, int count) {
  struct request *request = indexing->request;
  int taken = 0;
  for (int i = 0; i < count; i++)
    taken += dimensions_taken(&terms[i]);
  int unnamed = indexing->view->rank - taken;
  if (unnamed < 0)
    return error_set(&request->error, ERROR_REFUSED,
                     "too many indices: %d for a tensor of %d dimensions",
                     taken + indexing->original, indexing->view->rank + indexing->original);
  for (int i = 0; i < count && request_ok(request); i++) {
    if (!apply_term(indexing, &terms[i], unnamed))
      return false;
    indexing->original += dimensions_taken(&terms[i]);
  }
  if (request_ok(request) && indexing->picker_count > 0)
    gather_apply(request, indexing->view, indexing->pickers, indexing->picker_count);
  return request_ok(request);
}

struct tensor *index_apply(struct request *request, const struct tensor *tensor,
                           const struct index_term *given, int count) {
  struct index_term *terms = ARENA_NEW(request->arena, struct index_term, (size_t)count);
  for (int i = 0; i < count; i++) {
    terms[i] = given[i];
    normalize_term(request, &terms[i]);
  }
  struct indexing *indexing = ARENA_NEW(request->arena, struct indexing, 1);
  indexing->request = request;
  indexing->view = view_of(request, tensor_prefer_dense(tensor));
  if (indexing->view->form == FORM_RAGGED && count > 0 && terms[0].kind == TERM_INTEGER) {
    enter_component(indexing, terms[0].start);
    terms++;
    count--;
  }
  if (!request_ok(request) || !require_plain_shape(request, indexing->view))
    return NULL;
  return apply_terms(indexing, terms, count) ? indexing->view : NULL;
}
