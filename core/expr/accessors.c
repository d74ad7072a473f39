#include "expr/accessors.h"

#include "adapters/family.h"
#include "adapters/raw.h"
#include "base/numbers.h"
#include "expr/pointers.h"
#include "tensor/views.h"

#include <inttypes.h>
#include <string.h>

/* An accessor being applied. Its function replaces `operand`, or sets an error. */
struct access {
  const struct scope *scope;
  struct request *request;
  const struct selection *selection;
  struct operand *operand;
  const struct tensor *tensor;
  int64_t arguments[RANK_LIMIT];
  int argument_count;
};

static void give_integer(struct access *access, int64_t integer) {
  operand_become_number(access->operand, scalar_integer(SCALAR_LONG, integer));
}

static void give_text(struct access *access, const char *text) {
  operand_become_item(access->operand, item_from_text(text));
}

/* `view` is null after an error. */
static void give_view(struct access *access, struct tensor *view) {
  if (view)
    operand_become_item(access->operand, item_from_tensor(view));
}

static void give_integers(struct access *access, const int64_t *integers) {
  operand_become_item(access->operand,
                      item_from_integers(access->scope->program, integers, access->tensor->rank));
}

static void refuse(struct access *access, const char *why) {
  error_set(&access->request->error, ERROR_REFUSED, "%s has no %s: %s", access->operand->text,
            access->selection->name, why);
}

/* ---- Metadata */

static void get_sizes(struct access *access) {
  if (tensor_require_sizes(access->request, access->tensor))
    give_integers(access, access->tensor->sizes);
}

static void get_size(struct access *access) {
  int64_t size;
  if (access->argument_count == 1) {
    if (tensor_size_of(access->request, access->tensor, access->arguments[0], &size))
      give_integer(access, size);
  } else if (access->tensor->family) {
    get_sizes(access);
  } else { /* to Eigen it is the number of elements, and to OpenCV the width and then the height */
    error_set(&access->request->error, ERROR_REFUSED,
              "size() means different things in different libraries: write sizes() or numel()");
  }
}

static void get_strides(struct access *access) {
  int64_t strides[RANK_LIMIT];
  int dimension;
  if (!tensor_element_strides(access->tensor, strides))
    refuse(access, "its elements are not evenly spaced in one storage");
  else if (access->argument_count == 0)
    give_integers(access, strides);
  else if (tensor_find_dimension(access->request, access->tensor->rank, access->arguments[0],
                                 &dimension))
    give_integer(access, strides[dimension]);
}

static void get_numel(struct access *access) {
  if (!tensor_require_sizes(access->request, access->tensor))
    return;
  if (tensor_count(access->tensor) == INT64_MAX)
    refuse(access, "it has more elements than can be counted");
  give_integer(access, tensor_count(access->tensor));
}

static void get_dim(struct access *access) {
  if (access->tensor->shape_is_stale)
    refuse(access, "its shape is not known");
  give_integer(access, access->tensor->rank);
}

static void get_dtype(struct access *access) {
  const char *module = access->tensor->family ? "torch." : "";
  give_text(access,
            arena_format(access->request->arena, "%s%s", module, access->tensor->dtype->name));
}

static void get_device(struct access *access) {
  give_text(access, access->tensor->device);
}

static void get_key_set(struct access *access) {
  const char *keys = tensor_attribute_text(access->tensor, "dispatch_keys", NULL);
  if (keys)
    give_text(access, arena_format(access->request->arena, "DispatchKeySet(%s)", keys));
  else
    refuse(access, "only a whole PyTorch tensor has, so put it before any index or view");
}

static void get_grad(struct access *access) {
  const struct tensor *tensor = access->tensor;
  struct program *program = access->scope->program;
  if (!tensor->object || !tensor->family) {
    error_set(&access->request->error, ERROR_REFUSED,
              "only a whole PyTorch tensor has a .grad: put it before any index");
    return;
  }
  uint64_t gradient = tensor->family->gradient_of(program, tensor->object);
  if (!gradient && request_ok(access->request))
    give_text(access, "None");
  else
    give_view(access,
              tensor_absorb_error(access->request, tensor->family->read(program, gradient)));
}

static void get_data_ptr(struct access *access) {
  const struct tensor *tensor = tensor_unwrap(access->tensor);
  struct type *pointee = access->selection->type;
  if (tensor->form != FORM_DENSE || tensor->place.table || !tensor->space->is_program_memory) {
    refuse(access, "its elements are not in one storage of the program's");
    return;
  }
  if (!pointee)
    pointee = type_create(access->scope->program, TL_TYPE_OTHER, 0, "void");
  const struct dtype *asked = raw_dtype_of_type(access->scope->program, pointee);
  if (asked && !string_equals(asked->name, tensor->dtype->name)) {
    error_set(&access->request->error, ERROR_REFUSED,
              "%s holds %s, not %.200s: to read its bytes as another type, write data_ptr() and "
              "add --dtype",
              access->operand->text, tensor->dtype->name, pointee->name);
    return;
  }
  pointer_become(access->scope, access->operand, pointee,
                 tensor->data ? tensor_first_address(tensor) : 0);
}

static void get_item(struct access *access) {
  struct scalar element;
  if (operand_to_number(access->scope, access->operand, &element))
    operand_become_number(access->operand, element);
}

/* ---- Views */

static void view_reversed(struct access *access) {
  int rank = tensor_unwrap(access->tensor)->rank;
  int64_t order[RANK_LIMIT];
  for (int d = 0; d < rank; d++)
    order[d] = rank - 1 - d;
  give_view(access, view_permute(access->request, access->tensor, order, rank));
}

static void view_t(struct access *access) {
  if (tensor_unwrap(access->tensor)->rank > 2)
    error_set(&access->request->error, ERROR_REFUSED,
              "t() is for at most 2 dimensions: write transpose(D, E) or permute(...)");
  view_reversed(access);
}

static void view_matrices_transposed(struct access *access) {
  if (tensor_unwrap(access->tensor)->rank == 0) /* which PyTorch leaves as it is */
    view_reversed(access);
  else
    give_view(access, view_transpose(access->request, access->tensor, -2, -1));
}

static void view_transposed(struct access *access) {
  give_view(access, view_transpose(access->request, access->tensor, access->arguments[0],
                                   access->arguments[1]));
}

static void view_permuted(struct access *access) {
  give_view(access, view_permute(access->request, access->tensor, access->arguments,
                                 access->argument_count));
}

static void view_resized(struct access *access) {
  bool may_copy = string_equals(access->selection->name, "reshape");
  give_view(access, view_reshape(access->request, access->tensor, access->arguments,
                                 access->argument_count, may_copy));
}

static void view_flattened(struct access *access) {
  int64_t first = access->argument_count > 0 ? access->arguments[0] : 0;
  int64_t last = access->argument_count > 1 ? access->arguments[1] : -1;
  give_view(access, view_flatten(access->request, access->tensor, first, last));
}

static void view_squeezed(struct access *access) {
  give_view(access, view_squeeze(access->request, access->tensor,
                                 access->argument_count ? access->arguments : NULL));
}

static void view_unsqueezed(struct access *access) {
  give_view(access, view_unsqueeze(access->request, access->tensor, access->arguments[0]));
}

static void view_real_part(struct access *access) {
  give_view(access, view_complex_part(access->request, access->tensor, false));
}

static void view_imaginary_part(struct access *access) {
  give_view(access, view_complex_part(access->request, access->tensor, true));
}

/* ---- The table */

struct accessor {
  const char *name;
  void (*apply)(struct access *access);
  /* How to write its arguments, for the message. Null if it takes none, and then its parentheses
   * are optional, since C++ has them where Python does not. */
  const char *parameters;
  int least, most; /* arguments */
};

static const struct accessor ACCESSORS[] = {
    {.name = "sizes", .apply = get_sizes},
    {.name = "shape", .apply = get_sizes},
    {.name = "sym_sizes", .apply = get_sizes},
    {.name = "size", .apply = get_size, .parameters = "D", .most = 1},
    {.name = "strides", .apply = get_strides, .parameters = ""}, /* NumPy's attribute is in bytes */
    {.name = "stride", .apply = get_strides, .parameters = "D", .most = 1},
    {.name = "numel", .apply = get_numel},
    {.name = "dim", .apply = get_dim},
    {.name = "ndim", .apply = get_dim},
    {.name = "dtype", .apply = get_dtype},
    {.name = "scalar_type", .apply = get_dtype},
    {.name = "device", .apply = get_device},
    {.name = "key_set", .apply = get_key_set},
    {.name = "grad", .apply = get_grad},
    {.name = "data_ptr", .apply = get_data_ptr},
    {.name = "item", .apply = get_item},
    {.name = "T", .apply = view_reversed},
    {.name = "t", .apply = view_t},
    {.name = "mT", .apply = view_matrices_transposed},
    {.name = "transpose", .apply = view_transposed, .parameters = "D, E", .least = 2, .most = 2},
    {.name = "permute", .apply = view_permuted, .parameters = "D, E, ...", .most = RANK_LIMIT},
    {.name = "view", .apply = view_resized, .parameters = "SIZE, ...", .most = RANK_LIMIT},
    {.name = "reshape", .apply = view_resized, .parameters = "SIZE, ...", .most = RANK_LIMIT},
    {.name = "flatten", .apply = view_flattened, .parameters = "FIRST, LAST", .most = 2},
    {.name = "squeeze", .apply = view_squeezed, .parameters = "D", .most = 1},
    {.name = "unsqueeze", .apply = view_unsqueezed, .parameters = "D", .least = 1, .most = 1},
    {.name = "real", .apply = view_real_part},
    {.name = "imag", .apply = view_imaginary_part},
};

static const struct accessor *find_accessor(const char *name) {
  for (size_t i = 0; i < COUNT_OF(ACCESSORS); i++)
    if (string_equals(ACCESSORS[i].name, name))
      return &ACCESSORS[i];
  return NULL;
}

bool accessor_exists(const char *name) {
  return find_accessor(name) != NULL;
}

const char *accessor_name_at(size_t index) {
  return index < COUNT_OF(ACCESSORS) ? ACCESSORS[index].name : NULL;
}

static const char *advice_for(struct arena *arena, const char *name) {
  static const struct {
    const char *names; /* each with a space on either side */
    const char *advice;
  } ADVICE[] = {
      {" sum mean std var min max amin amax norm abs count_nonzero ",
       "nothing is calculated here, but see \"tensor stats\""},
      {" isnan isinf isfinite any all nonzero argmax argmin eq ne gt ge lt le ",
       "nothing is calculated here, but see \"tensor find\""},
      {" allclose isclose equal ", "see \"tensor diff\""},
      {" contiguous clone detach data cpu to float double half long numpy tolist ",
       "leave it out, since any tensor is read as it is"},
      {" select slice narrow index index_select at row col block ",
       "write brackets, as in t[0, 2:5]"},
      {" grad_fn ", "see \"tensor graph\""},
      {" requires_grad is_contiguous is_leaf is_cuda storage storage_offset layout options "
       "defined ",
       "see \"tensor info\""},
  };
  const char *word = arena_format(arena, " %s ", name);
  for (size_t i = 0; i < COUNT_OF(ADVICE); i++)
    if (strstr(ADVICE[i].names, word))
      return ADVICE[i].advice;
  struct text known = text_create(arena);
  text_add(&known, "a tensor has");
  for (size_t i = 0; i < COUNT_OF(ACCESSORS); i++)
    text_format(&known, "%s %s", i > 0 ? "," : "", ACCESSORS[i].name);
  return known.data;
}

/* The numbers may be given one by one, or as one list: `view(2, 3)`, `view({2, 3})`. */
static bool read_arguments(struct access *access, const struct accessor *accessor) {
  const struct selection *selection = access->selection;
  struct operand all = {.kind = OPERAND_TUPLE,
                        .items = selection->arguments,
                        .item_count = selection->argument_count};
  bool may_be_list = accessor->most == RANK_LIMIT && selection->argument_count == 1;
  access->argument_count =
      operand_to_integers(access->scope, may_be_list ? all.items : &all, access->arguments);
  if (access->argument_count < 0)
    return false;
  bool lacks_call = accessor->parameters && !selection->is_call;
  if (lacks_call || access->argument_count < accessor->least ||
      access->argument_count > accessor->most)
    return request_refuse(access->request, "write %s.%s(%s)", access->operand->text, accessor->name,
                          accessor->parameters ? accessor->parameters : "");
  return true;
}

/* The part of a sparse tensor that has this name, or null. PyTorch also spells it `_values`. */
static struct tensor *find_part(const struct tensor *tensor, const char *name) {
  for (int i = 0; i < tensor->part_count; i++)
    if (string_equals(tensor->parts[i].label, *name == '_' ? name + 1 : name))
      return tensor->parts[i].tensor;
  return NULL;
}

bool accessor_apply(const struct scope *scope, const struct selection *selection,
                    const char *description, struct operand *operand) {
  struct request *request = scope_request(scope);
  struct access access = {.scope = scope,
                          .request = request,
                          .selection = selection,
                          .operand = operand,
                          .tensor = operand_to_tensor(scope, operand)};
  if (!access.tensor)
    return false;
  struct tensor *part = find_part(access.tensor, selection->name);
  if (part && selection->argument_count == 0) {
    give_view(&access, part);
    return true;
  }
  const struct accessor *accessor = find_accessor(selection->name);
  if (!accessor)
    return request_refuse(request, "%s has no member %s: %s", description, selection->name,
                          advice_for(request->arena, selection->name));
  if (read_arguments(&access, accessor))
    accessor->apply(&access);
  return request_ok(request);
}
