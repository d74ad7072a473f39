#include "tensor/views.h"

#include "base/numbers.h"
#include "base/text.h"
#include "tensor/elements.h"
#include "tensor/gather.h"
#include "tensor/index.h"
#include "tensor/shape.h"

#include <inttypes.h>
#include <string.h>

bool tensor_find_dimension(struct request *request, int rank, int64_t given, int *dimension) {
  if (given < -rank || given >= rank)
    return request_refuse(request, "a tensor of %d dimensions has no dimension %" PRId64, rank,
                          given);
  *dimension = (int)(given < 0 ? given + rank : given);
  return true;
}

bool tensor_size_of(struct request *request, const struct tensor *tensor, int64_t dimension,
                    int64_t *size) {
  int d;
  if (!tensor_find_dimension(request, tensor->rank, dimension, &d))
    return false;
  if (tensor->shape_is_stale || tensor->sizes[d] == SIZE_UNKNOWN)
    return request_refuse(request, "the size of dimension %d is not known", d);
  *size = tensor->sizes[d];
  return true;
}

bool tensor_require_sizes(struct request *request, const struct tensor *tensor) {
  int64_t size;
  for (int d = 0; d < tensor->rank; d++)
    if (!tensor_size_of(request, tensor, d, &size))
      return false;
  if (tensor->shape_is_stale)
    return request_refuse(request, "its shape is not known");
  return true;
}

/* A view of all of it, which may be changed freely. */
static struct tensor *view_whole(struct request *request, const struct tensor *tensor) {
  enum tensor_form form = tensor_prefer_dense(tensor)->form;
  if (form == FORM_SPARSE || form == FORM_RAGGED)
    error_set(&request->error, ERROR_REFUSED, "a view needs a dense tensor: take %s",
              form == FORM_SPARSE ? "a part of the sparse one, such as .values"
                                  : "a component of the nested one, such as [0]");
  if (!request_ok(request))
    return NULL;
  return index_apply(request, tensor, &(struct index_term){.kind = TERM_ELLIPSIS}, 1);
}

/* PyTorch lets a tensor of rank 0 be treated as having one dimension. */
static bool find_dimension_of(struct request *request, const struct tensor *view, int64_t given,
                              int *dimension) {
  return tensor_find_dimension(request, MAX(view->rank, 1), given, dimension);
}

struct tensor *view_permute(struct request *request, const struct tensor *tensor,
                            const int64_t *order, int count) {
  struct tensor *view = view_whole(request, tensor);
  if (!view)
    return NULL;
  int sources[RANK_LIMIT];
  bool is_named[RANK_LIMIT] = {false};
  bool names_each_once = count == view->rank;
  for (int d = 0; d < count && names_each_once; d++) {
    if (!tensor_find_dimension(request, view->rank, order[d], &sources[d]))
      return NULL;
    names_each_once = !is_named[sources[d]];
    is_named[sources[d]] = true;
  }
  if (!names_each_once) {
    error_set(&request->error, ERROR_REFUSED,
              "permute must name each of the %d dimensions once, and %s does not", view->rank,
              shape_text(request->arena, count, order));
    return NULL;
  }
  tensor_arrange(view, count, sources);
  return view;
}

struct tensor *view_transpose(struct request *request, const struct tensor *tensor, int64_t first,
                              int64_t second) {
  struct tensor *view = view_whole(request, tensor);
  int a;
  int b;
  if (!view || !find_dimension_of(request, view, first, &a) ||
      !find_dimension_of(request, view, second, &b))
    return NULL;
  int sources[RANK_LIMIT];
  for (int d = 0; d < RANK_LIMIT; d++)
    sources[d] = d;
  sources[a] = b;
  sources[b] = a;
  tensor_arrange(view, view->rank, sources);
  return view;
}

/* Fills in `shape`'s sizes, with any -1 worked out. */
static bool resolve_sizes(struct request *request, const struct tensor *view, const int64_t *sizes,
                          struct tensor *shape) {
  int open = -1;
  int64_t known = 1;
  bool is_valid = true;
  for (int d = 0; d < shape->rank; d++) {
    shape->sizes[d] = sizes[d];
    if (sizes[d] == -1 && open < 0)
      open = d;
    else if (sizes[d] < 0)
      is_valid = false;
    else
      known = saturating_product(known, sizes[d]);
  }
  int64_t count = tensor_count(view);
  if (open >= 0 && known > 0)
    shape->sizes[open] = count / known;
  bool fits = open < 0 ? known == count : known > 0 && count % known == 0;
  if (!is_valid || !fits || count == INT64_MAX)
    return request_refuse(request, "the shape %s does not fit a tensor of %" PRId64 " elements",
                          shape_text(request->arena, shape->rank, sizes), count);
  return true;
}

/* Finds the strides with which `to` reaches the same places as `strides` do in `from`, in the same
 * row-major order. Both have the same, positive number of elements. False if there are none. */
static bool find_strides(const struct tensor *from, const int64_t *strides, const struct tensor *to,
                         int64_t *found) {
  int old = from->rank; /* the dimensions from here on have been used */
  int64_t run = 1;      /* how many evenly spaced places are left of those, and their spacing */
  int64_t step = from->rank > 0 ? strides[from->rank - 1] : 0;
  for (int d = to->rank - 1; d >= 0; d--) {
    while (run % to->sizes[d] != 0) {
      old--;
      if (from->sizes[old] == 1)
        continue;
      if (run == 1)
        step = strides[old];
      else if (strides[old] != saturating_product(run, step))
        return false;
      run *= from->sizes[old];
    }
    found[d] = step;
    run /= to->sizes[d];
    step = saturating_product(step, to->sizes[d]);
  }
  return true;
}

/* Gives each of the view's affine maps the strides for its new shape, if all have some. */
static bool restride(struct tensor *before, struct tensor *view) {
  struct affine *old[AFFINE_LIMIT];
  struct affine *new[AFFINE_LIMIT];
  int count = tensor_affines(before, old);
  tensor_affines(view, new);
  for (int i = 0; i < count; i++) {
    memset(new[i]->strides, 0, sizeof new[i]->strides);
    if (tensor_count(view) > 0 && !find_strides(before, old[i]->strides, view, new[i]->strides))
      return false;
  }
  return true;
}

/* Replaces the view's mapping with a table of what `before` gives for each element. */
static void tabulate(struct request *request, const struct tensor *before,
                     const struct mapping *mapping_before, const struct tensor *view,
                     struct mapping *mapping) {
  int64_t count = tensor_count(view);
  int64_t *table = ARENA_NEW(request->arena, int64_t, (size_t)count);
  int64_t index[RANK_LIMIT];
  for (int64_t position = 0; position < count; position++) {
    elements_index_of(before, position, index);
    table[position] = mapping_at(mapping_before, index, before->rank);
  }
  *mapping = (struct mapping){.table = table};
  int64_t step = 1;
  for (int d = view->rank - 1; d >= 0; d--) {
    mapping->pick.strides[d] = step;
    step *= view->sizes[d];
  }
}

struct tensor *view_reshape(struct request *request, const struct tensor *tensor,
                            const int64_t *sizes, int rank, bool may_copy) {
  struct tensor *before = view_whole(request, tensor);
  if (!before)
    return NULL;
  struct tensor *view = tensor_copy(request, before);
  view->rank = rank;
  if (!resolve_sizes(request, before, sizes, view))
    return NULL;
  if (restride(before, view)) {
    if (tensor_count(view) == 0) { /* any strides would do, and these are PyTorch's */
      tensor_set_row_major(view);
      view->place.direct.offset = before->place.direct.offset;
    }
    return view;
  }
  /* What lists or tensors have picked is a new, contiguous tensor to PyTorch. */
  if (!may_copy && !before->place.table) {
    error_set(
        &request->error, ERROR_REFUSED,
        "its strides allow no view of shape %s: write reshape, which reads it as a copy would",
        shape_text(request->arena, rank, view->sizes));
    return NULL;
  }
  if (tensor_count(view) > GATHER_LIMIT) {
    error_set(&request->error, ERROR_REFUSED,
              "its strides allow no view of shape %s, and at most %d elements can be rearranged",
              shape_text(request->arena, rank, view->sizes), GATHER_LIMIT);
    return NULL;
  }
  tabulate(request, before, &before->place, view, &view->place);
  if (view->quantization && view->quantization->scales)
    tabulate(request, before, &before->quantization->channel, view, &view->quantization->channel);
  view->why_read_only = "PyTorch would make a copy to give it this shape";
  return view;
}

struct tensor *view_flatten(struct request *request, const struct tensor *tensor, int64_t first,
                            int64_t last) {
  const struct tensor *whole = view_whole(request, tensor);
  int from;
  int to;
  if (!whole || !find_dimension_of(request, whole, first, &from) ||
      !find_dimension_of(request, whole, last, &to))
    return NULL;
  if (from > to) {
    error_set(&request->error, ERROR_REFUSED, "flatten's first dimension comes after its last");
    return NULL;
  }
  int64_t sizes[RANK_LIMIT] = {1};
  int rank = 0;
  for (int d = 0; d < whole->rank; d++)
    if (d > from && d <= to)
      sizes[rank - 1] = saturating_product(sizes[rank - 1], whole->sizes[d]);
    else
      sizes[rank++] = whole->sizes[d];
  return view_reshape(request, whole, sizes, MAX(rank, 1), true);
}

struct tensor *view_squeeze(struct request *request, const struct tensor *tensor,
                            const int64_t *dimension) {
  struct tensor *view = view_whole(request, tensor);
  int only = 0;
  if (!view || (dimension && !find_dimension_of(request, view, *dimension, &only)))
    return NULL;
  int sources[RANK_LIMIT];
  int rank = 0;
  for (int d = 0; d < view->rank; d++)
    if (view->sizes[d] != 1 || (dimension && d != only))
      sources[rank++] = d;
  tensor_arrange(view, rank, sources);
  return view;
}

struct tensor *view_unsqueeze(struct request *request, const struct tensor *tensor,
                              int64_t dimension) {
  const struct tensor *whole = view_whole(request, tensor);
  int at;
  if (!whole || !tensor_find_dimension(request, whole->rank + 1, dimension, &at))
    return NULL;
  struct index_term terms[RANK_LIMIT + 1];
  for (int d = 0; d < at; d++)
    terms[d] = (struct index_term){.kind = TERM_SLICE, .stop = INT64_MAX, .step = 1};
  terms[at] = (struct index_term){.kind = TERM_NEW_AXIS};
  return index_apply(request, whole, terms, at + 1);
}

struct tensor *view_complex_part(struct request *request, const struct tensor *tensor,
                                 bool is_imaginary) {
  struct tensor *view = view_whole(request, tensor);
  if (!view)
    return NULL;
  if (view->dtype->kind != NUMBER_COMPLEX) {
    if (is_imaginary)
      error_set(&request->error, ERROR_REFUSED, "a %s tensor has no imaginary part",
                view->dtype->name);
    return is_imaginary ? NULL : view;
  }
  view->dtype = dtype_of_parts(view->dtype);
  view->storage_offset = saturating_product(view->storage_offset, 2);
  if (is_imaginary) {
    view->place.direct.offset += view->dtype->size;
    view->negative = view->negative != view->conjugate;
  }
  view->conjugate = false;
  return view;
}
