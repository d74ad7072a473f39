#include "adapters/xtensor.h"

#include "adapters/raw.h"
#include "adapters/type_name.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tensor/gather.h"
#include "tensor/shape.h"
#include "tensor/views.h"

#include <inttypes.h>
#include <string.h>

bool xtensor_accepts(const char *name) {
  static const char *const VIEWS[] = {"xt::xview<", "xt::xstrided_view<", NULL};
  static const char *const CONTAINERS[] = {"xt::xarray_", "xt::xtensor_", "xt::xfixed_", NULL};
  while (string_starts_with_any(name, VIEWS))
    name = strchr(name, '<') + 1;
  if (!string_starts_with_any(name, CONTAINERS))
    return false;
  /* The type of the elements comes first, in the container or in its storage. */
  for (int level = 0; level < 2 && strchr(name, '<'); level++) {
    name = strchr(name, '<') + 1;
    if (type_name_is_number(name, strcspn(name, ",*")))
      return true;
  }
  return false;
}

/* Returns a copy that may be changed, or null if there is nothing to cut a view from. `*failure` is
 * then what to show. */
static struct tensor *read_viewed(struct program *program, struct value owner,
                                  struct inner_reader inner, struct item *failure) {
  struct value viewed;
  bool has_member = value_member(program, owner, "m_e", &viewed);
  if (has_member && viewed.type->kind == TL_TYPE_POINTER)
    viewed = value_target(program, viewed);
  if (!has_member || !inner.read(inner.context, program, viewed, failure)) {
    *failure = raw_fail_for_members(program, owner.type);
    return NULL;
  }
  if (failure->kind != ITEM_TENSOR || !request_ok(program->request))
    return NULL;
  if (failure->tensor->form != FORM_DENSE || failure->tensor->reason) {
    *failure = item_from_text(failure->tensor->reason); /* its shape is not the view's */
    return NULL;
  }
  return tensor_copy(program->request, failure->tensor);
}

/* An svector, a std::vector or a std::array. */
static struct span span_of(struct program *program, struct value owner, const char *path) {
  struct span span = {.first = value_untyped(program, 0)};
  struct value container;
  struct value begin;
  if (!value_member(program, owner, path, &container)) {
    raw_fail_for_members(program, owner.type);
  } else if (value_member(program, container, "m_begin", &begin)) {
    struct value first = value_target(program, begin);
    uint64_t end = raw_member(program, container, "m_end");
    span = raw_span_between(program->request, first, end, "m_begin", "m_end");
  } else {
    value_span(program, container, &span);
  }
  if (!value_is_integer(span.first))
    raw_fail_for_members(program, owner.type);
  return span;
}

/* Returns its integers, in the request's arena. After an error there are none. */
static int64_t *read_integers(struct program *program, struct value owner, const char *path,
                              int limit, int *count) {
  struct span span = span_of(program, owner, path);
  uint64_t length = request_ok(program->request) ? span.bytes / span.first.type->size : 0;
  if (length > (uint64_t)limit)
    error_set(&program->request->error, ERROR_INVALID, "its %s has %" PRIu64 " numbers", path,
              length);
  *count = request_ok(program->request) ? (int)length : 0;
  int64_t *numbers = ARENA_NEW(program->request->arena, int64_t, (size_t)*count);
  span_integers(program, &span, *count, numbers);
  return numbers;
}

static int64_t *read_own_shape(struct program *program, struct value view, int *rank) {
  struct value shape;
  if (!value_member(program, view, "m_shape", &shape) ||
      !string_starts_with(shape.type->name, "xt::fixed_shape<"))
    return read_integers(program, view, "m_shape", RANK_LIMIT, rank);
  int64_t *sizes = ARENA_NEW(program->request->arena, int64_t, RANK_LIMIT + 1);
  int count = 0;
  while (count <= RANK_LIMIT && type_argument_number(program, shape.type, count, &sizes[count]))
    count++;
  *rank = raw_rank(program->request, count);
  return sizes;
}

/* ---- Slices */

/* A view is cut from the dimensions of another, one after another. */
struct cutting {
  struct program *program;
  const struct tensor *from;
  struct tensor *view;
  int dimension; /* of `from`: the next to be cut */
  struct picker pickers[RANK_LIMIT];
  int picker_count;
};

struct range {
  int64_t start, count, step;
};

static bool lies_within(struct range range, int64_t size) {
  int64_t last = range.start;
  if (range.count <= 0)
    return range.count == 0;
  return range.start >= 0 && range.start < size &&
         checked_add_product(&last, range.count - 1, range.step) && last >= 0 && last < size;
}

static void add_dimension(struct cutting *cutting, int64_t size, int64_t stride,
                          int64_t pick_stride) {
  struct tensor *view = cutting->view;
  if (raw_rank(cutting->program->request, view->rank + 1) == 0)
    return;
  view->sizes[view->rank] = size;
  view->place.direct.strides[view->rank] = stride;
  view->place.pick.strides[view->rank] = pick_stride;
  view->rank++;
}

/* With no `keeps_dimension`, the range has one element, which an integer has picked. */
static void take_range(struct cutting *cutting, struct range range, bool keeps_dimension) {
  const struct tensor *from = cutting->from;
  struct mapping *place = &cutting->view->place;
  int d = cutting->dimension++;
  if (!lies_within(range, from->sizes[d])) {
    error_set(&cutting->program->request->error, ERROR_INVALID,
              "its slice of dimension %d leaves what it views, of size %" PRId64, d,
              from->sizes[d]);
    return;
  }
  int64_t start = range.count > 0 ? range.start : 0;
  int64_t step = range.count > 1 ? range.step : 1;
  place->direct.offset += start * from->place.direct.strides[d];
  place->pick.offset += start * from->place.pick.strides[d];
  if (keeps_dimension)
    add_dimension(cutting, range.count, step * from->place.direct.strides[d],
                  step * from->place.pick.strides[d]);
}

static void take_all(struct cutting *cutting) {
  take_range(cutting, (struct range){.count = cutting->from->sizes[cutting->dimension], .step = 1},
             true);
}

static void keep_the_rest(struct request *request, int64_t size, struct picker *picker) {
  if (size > GATHER_LIMIT) {
    error_set(&request->error, ERROR_INVALID, "it drops from %" PRId64 " elements", size);
    return;
  }
  bool *is_dropped = ARENA_NEW(request->arena, bool, (size_t)size);
  for (int64_t i = 0; i < picker->sizes[0]; i++)
    if (picker->positions[i] >= 0 && picker->positions[i] < size)
      is_dropped[picker->positions[i]] = true;
  picker->positions = ARENA_NEW(request->arena, int64_t, (size_t)size);
  picker->sizes[0] = 0;
  for (int64_t i = 0; i < size; i++)
    if (!is_dropped[i])
      picker->positions[picker->sizes[0]++] = i;
}

/* The dimension is taken whole for now, and picked from at the end. */
static void take_list(struct cutting *cutting, struct value slice, bool drops) {
  struct request *request = cutting->program->request;
  struct picker *picker = &cutting->pickers[cutting->picker_count++];
  int count;
  *picker = (struct picker){
      .dimension = cutting->view->rank,
      .original = cutting->dimension,
      .rank = 1,
      .positions = read_integers(cutting->program, slice, "m_indices", GATHER_LIMIT, &count)};
  picker->sizes[0] = count;
  if (drops)
    keep_the_rest(request, cutting->from->sizes[cutting->dimension], picker);
  for (int64_t i = 0; i < picker->sizes[0]; i++)
    if (picker->positions[i] < 0 ||
        picker->positions[i] >= cutting->from->sizes[cutting->dimension])
      error_set(&request->error, ERROR_INVALID, "it keeps element %" PRId64 " of dimension %d",
                picker->positions[i], cutting->dimension);
  take_all(cutting);
}

static void take_slice(struct cutting *cutting, struct value slice) {
  struct program *program = cutting->program;
  const char *kind = slice.type->name;
  if (value_is_integer(slice)) {
    take_range(cutting, (struct range){.start = value_integer(program, slice), .count = 1}, false);
  } else if (string_starts_with(kind, "xt::xall<")) {
    take_range(cutting,
               (struct range){.count = (int64_t)raw_member(program, slice, "m_size"), .step = 1},
               true);
  } else if (string_starts_with(kind, "xt::xrange<") ||
             string_starts_with(kind, "xt::xstepped_range<")) {
    bool has_step = string_starts_with(kind, "xt::xstepped_range<");
    take_range(cutting,
               (struct range){.start = (int64_t)raw_member(program, slice, "m_start"),
                              .count = (int64_t)raw_member(program, slice, "m_size"),
                              .step = has_step ? (int64_t)raw_member(program, slice, "m_step") : 1},
               true);
  } else if (string_starts_with(kind, "xt::xkeep_slice<") ||
             string_starts_with(kind, "xt::xdrop_slice<")) {
    take_list(cutting, slice, string_starts_with(kind, "xt::xdrop_slice<"));
  } else {
    error_set(&program->request->error, ERROR_UNKNOWN_LAYOUT, "a slice of type %.200s is not known",
              kind);
  }
}

/* The slices' types follow that of what is viewed. */
static void take_slices(struct cutting *cutting, struct value view) {
  struct program *program = cutting->program;
  struct value slices = value_untyped(program, 0);
  value_member(program, view, "m_slices", &slices);
  for (int i = 0; request_ok(program->request); i++) {
    const char *kind = type_template_argument(program, view.type, i + 1);
    struct value slice;
    if (!kind)
      return;
    if (string_starts_with(kind, "xt::xnewaxis<"))
      add_dimension(cutting, 1, 0, 0);
    else if (cutting->dimension == cutting->from->rank)
      error_set(&program->request->error, ERROR_INVALID,
                "it has more slices than the %d dimensions of what it views", cutting->from->rank);
    else if (value_tuple_element(program, slices, i, &slice))
      take_slice(cutting, slice);
    else
      raw_fail_for_members(program, view.type);
  }
}

/* Its own shape is set when it is made, so a difference means that what it views has changed. */
static void require_own_shape(struct program *program, struct value value,
                              const struct tensor *view) {
  struct value borrowed; /* a view of whole rows takes its shape from what it views */
  if (value_member(program, value, "m_shape.m_sequence", &borrowed))
    return;
  int rank;
  const int64_t *sizes = read_own_shape(program, value, &rank);
  if (!tensor_has_shape(view, rank, sizes))
    error_set(&program->request->error, ERROR_INVALID,
              "its shape does not follow from its slices: what it views may have been resized");
}

struct item xtensor_item_view(struct program *program, struct value value,
                              struct inner_reader inner) {
  struct request *request = program->request;
  struct item failure;
  const struct tensor *from = read_viewed(program, value, inner, &failure);
  if (!from)
    return failure;
  struct cutting *cutting = ARENA_NEW(request->arena, struct cutting, 1);
  cutting->program = program;
  cutting->from = from;
  cutting->view = tensor_copy(request, from);
  cutting->view->rank = 0;
  take_slices(cutting, value);
  while (cutting->dimension < from->rank && request_ok(request))
    take_all(cutting);
  /* Each list picks by itself, unlike PyTorch's. */
  for (int i = 0; i < cutting->picker_count && request_ok(request); i++)
    gather_apply(request, cutting->view, &cutting->pickers[i], 1);
  require_own_shape(program, value, cutting->view);
  return request_ok(request) ? item_from_tensor(cutting->view) : item_from_text("");
}

/* ---- Views of a flattened tensor */

static bool counts_by_columns(struct program *program, const struct type *flattener) {
  enum { ARGUMENT_ORDER = 1, ROW_MAJOR = 1, COLUMN_MAJOR = 2 };
  int64_t order = 0;
  type_argument_number(program, flattener, ARGUMENT_ORDER, &order);
  if (order != ROW_MAJOR && order != COLUMN_MAJOR)
    raw_fail_for_members(program, flattener);
  return order == COLUMN_MAJOR;
}

/* Returns the elements in one row, or null with an error. */
static struct tensor *flatten(struct request *request, struct tensor *tensor, bool by_columns) {
  int64_t order[RANK_LIMIT];
  for (int d = 0; d < tensor->rank; d++)
    order[d] = by_columns ? tensor->rank - 1 - d : d;
  const struct tensor *turned = view_permute(request, tensor, order, tensor->rank);
  int64_t count = tensor_count(tensor);
  return turned ? view_reshape(request, turned, &count, 1, true) : NULL;
}

/* The view's numbers count the elements of `flat`, which may themselves be spaced or gathered. */
static void restride(struct request *request, const struct tensor *flat, int64_t offset,
                     struct tensor *view) {
  int64_t start, end;
  int64_t size = view->dtype->size;
  if (tensor_count(view) == 0 || !request_ok(request) || !tensor_extent(view, &start, &end))
    return;
  if (offset < -start / size || offset > flat->sizes[0] - end / size) {
    error_set(&request->error, ERROR_INVALID, "its elements lie outside what it views");
    return;
  }
  struct mapping place = flat->place;
  place.direct.offset += offset * flat->place.direct.strides[0];
  place.pick.offset += offset * flat->place.pick.strides[0];
  for (int d = 0; d < view->rank; d++) {
    int64_t step = view->sizes[d] > 1 ? view->place.direct.strides[d] / size : 0;
    place.direct.strides[d] = step * flat->place.direct.strides[0];
    place.pick.strides[d] = step * flat->place.pick.strides[0];
  }
  view->place = place;
}

struct item xtensor_item_flat_view(struct program *program, struct value value,
                                   struct inner_reader inner) {
  struct request *request = program->request;
  /* A view of such a view may share that one's flattener, and so pass over it. */
  struct value flattener;
  if (!value_member(program, value, "m_storage", &flattener) ||
      !string_starts_with(flattener.type->name, "xt::detail::flat_expression_adaptor<"))
    return raw_fail_for_members(program, value.type);
  struct item failure;
  struct tensor *from = read_viewed(program, flattener, inner, &failure);
  if (!from)
    return failure;
  struct raw_shape shape = {.order = STRIDES_IN_ELEMENTS};
  int stride_count;
  const int64_t *sizes = read_own_shape(program, value, &shape.rank);
  const int64_t *strides = read_integers(program, value, "m_strides", RANK_LIMIT, &stride_count);
  int64_t offset = (int64_t)raw_member(program, value, "m_offset");
  if (stride_count != shape.rank)
    error_set(&request->error, ERROR_INVALID, "it has %d strides for %d dimensions", stride_count,
              shape.rank);
  const struct tensor *flat = flatten(request, from, counts_by_columns(program, flattener.type));
  if (!flat || !request_ok(request))
    return item_from_text("");
  memcpy(shape.sizes, sizes, (size_t)shape.rank * sizeof *sizes);
  memcpy(shape.strides, strides, (size_t)shape.rank * sizeof *strides);
  struct tensor *view = raw_view(request, flat->dtype, flat->space, flat->data, &shape);
  restride(request, flat, offset, view);
  return item_from_tensor(view);
}
