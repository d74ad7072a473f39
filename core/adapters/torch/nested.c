/* Nested tensors: components of different sizes in one buffer, described by three int64 tables. */
#include "adapters/torch/autograd.h"
#include "adapters/torch/keys.h"
#include "adapters/torch/storage.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "tensor/elements.h"
#include "tensor/ragged.h"

/* With more sizes than this, the header does not say which dimensions are regular. */
enum { SIZES_COMPARED = 1 << 16 };

static const struct tensor *read_table(struct torch_impl *impl, enum torch_field field) {
  struct program *program = impl->program;
  const struct dtype *int64 = dtype_named("int64");
  if (torch_field(program, field).bit_size > 64) { /* up to 2.0, the offsets are a std::vector */
    struct sequence vector =
        torch_vector(program, torch_address(program, impl->address, field), sizeof(int64_t));
    int64_t count = (int64_t)vector.count;
    return tensor_over(program->request, int64, vector.space, vector.first, 1, &count);
  }
  const struct tensor *table = torch_dense_child(impl, field);
  if (table->rank > 0 && (table->dtype != int64 || table->shape_only))
    torch_invalid(program, "the sizes of its components are not int64");
  return table;
}

/* A dimension gets a size only if every component has the same one there. */
static void find_regular_sizes(struct program *program, struct tensor *tensor) {
  int64_t count = tensor_count(tensor->ragged.sizes);
  int64_t rank = tensor->rank - 1; /* of a component */
  for (int d = 1; d < tensor->rank; d++)
    tensor->sizes[d] = SIZE_UNKNOWN;
  if (count > SIZES_COMPARED || rank == 0 || tensor->ragged.sizes->reason)
    return;
  union number *sizes = ARENA_NEW(program->request->arena, union number, (size_t)count);
  elements_read_flat(program->request, tensor->ragged.sizes, 0, count, sizes);
  for (int64_t i = 0; i < count; i++) {
    int64_t *shared = &tensor->sizes[1 + i % rank];
    int64_t size = sizes[i].integer;
    bool is_first_component = i < rank;
    bool is_regular = size >= 0 && (is_first_component || *shared == size);
    *shared = is_regular ? size : SIZE_UNKNOWN;
  }
}

/* The sizes and strides have a row for each component, and the offsets an element. */
static bool tables_agree(const struct ragged *ragged) {
  if (ragged->sizes->rank != 2 || ragged->strides->rank != 2 || ragged->offsets->rank != 1)
    return false;
  int64_t count = ragged->sizes->sizes[0];
  int64_t rank = ragged->sizes->sizes[1];
  return rank >= 0 && rank < RANK_LIMIT && tensor_count(ragged->offsets) == count &&
         tensor_count(ragged->strides) == tensor_count(ragged->sizes);
}

/* Returns the whole storage as a tensor of one dimension. */
static struct tensor *read_buffer(struct torch_impl *impl) {
  struct program *program = impl->program;
  const struct tensor *tensor = impl->tensor;
  struct tensor *buffer =
      tensor_over(program->request, tensor->dtype, program->memory, 0, 1, &(int64_t){0});
  buffer->device = tensor->device;
  buffer->family = tensor->family;
  buffer->conjugate = torch_keys_have(program, impl->keys, "Conjugate");
  buffer->negative = torch_keys_have(program, impl->keys, "Negative");
  buffer->sizes[0] = torch_storage_bytes(program, impl->address) / tensor->dtype->size;
  torch_attach_storage(impl, buffer, 0);
  /* repr takes the components as views under no_grad, which have no grad_fn. */
  if (torch_history_of(program, impl->address).requires_grad)
    tensor_add_suffix(program->request, buffer, "requires_grad=True");
  return buffer;
}

/* The other components can still be read, so one that is damaged is no reason to show none. */
static void check_components(struct request *request, struct tensor *tensor) {
  struct error failure;
  struct attempt attempt = attempt_begin(request);
  for (int64_t i = 0; i < MIN(tensor->sizes[0], SIZES_COMPARED) && request_ok(request); i++) {
    WITH_SCRATCH(request);
    ragged_component(request, tensor, i);
  }
  attempt_end_keeping(attempt, ERRORS_OF_MEMORY, &failure);
  if (failure.kind == ERROR_INVALID)
    tensor->problem = arena_format(request->arena, "%s", failure.message);
}

void torch_read_nested(struct torch_impl *impl) {
  struct program *program = impl->program;
  struct tensor *tensor = impl->tensor;
  struct ragged *ragged = &tensor->ragged;
  ragged->sizes = read_table(impl, F_NESTED_SIZES);
  ragged->strides = read_table(impl, F_NESTED_STRIDES);
  ragged->offsets = read_table(impl, F_NESTED_OFFSETS);
  bool is_empty = ragged->sizes->rank == 0; /* with no components, the tables have rank 0 */
  int64_t count = is_empty ? 0 : ragged->sizes->sizes[0];
  int64_t rank = is_empty ? 0 : ragged->sizes->sizes[1];
  if (!is_empty && !tables_agree(ragged))
    torch_invalid(program, "its tables of sizes, strides and offsets do not agree");
  if (!request_ok(program->request))
    return;
  tensor->form = FORM_RAGGED;
  tensor->kind = "nested";
  tensor->rank = 1 + (int)rank;
  tensor->sizes[0] = count;
  find_regular_sizes(program, tensor);

  const struct tensor *buffer = read_buffer(impl);
  ragged->buffer = buffer;
  tensor->shape_only = buffer->shape_only;
  if (!tensor->reason)
    tensor->reason = buffer->reason;
  if (!tensor->reason && !tensor->shape_only && tensor_is_direct(buffer))
    check_components(program->request, tensor);
}
