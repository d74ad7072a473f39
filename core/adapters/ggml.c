#include "adapters/ggml.h"

#include "adapters/ggml_buffer.h"
#include "adapters/raw.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tensor/computation.h"

#include <inttypes.h>
#include <string.h>

enum { DIMENSIONS = 4, NAME_LIMIT = 128, FLAG_OUTPUT = 2, SOURCE_LIMIT = 64 };

/* Returns the name of an enum member's value, in lower case and without `prefix`. */
static const char *read_enumerator(struct program *program, struct value value, const char *path,
                                   const char *prefix) {
  int64_t number = (int64_t)raw_member(program, value, path);
  struct value member;
  const char *name = NULL;
  if (value_member(program, value, path, &member))
    name = type_enumerator_name(program, member.type, number);
  if (name && string_starts_with(name, prefix) && !string_ends_with(name, "_COUNT"))
    return string_lower(program->request->arena, name + strlen(prefix));
  error_set(&program->request->error, ERROR_INVALID, "its %s is %" PRId64, path, number);
  return "";
}

/* Converts the strides of a block-quantized tensor from bytes to elements. Returns false if the
 * view cuts across blocks, which run along ggml's first dimension. */
static bool count_strides_in_elements(struct raw_shape *shape, const struct packing *packing) {
  int last = shape->rank - 1;
  bool is_whole =
      shape->strides[last] == packing->bytes && shape->sizes[last] % packing->elements == 0;
  for (int d = 0; d < last; d++) {
    if (shape->strides[d] < 0 || shape->strides[d] % packing->bytes != 0)
      is_whole = false;
    shape->strides[d] = saturating_product(shape->strides[d] / packing->bytes, packing->elements);
  }
  shape->strides[last] = 1;
  return is_whole;
}

/* ggml lists the fastest dimension first, and always has four. */
static bool read_shape(struct program *program, struct value value, struct raw_shape *shape) {
  struct value sizes_member;
  struct value strides_member;
  int64_t sizes[DIMENSIONS];
  int64_t strides[DIMENSIONS];
  if (!value_member(program, value, "ne", &sizes_member) ||
      !value_member(program, value, "nb", &strides_member) ||
      !value_integers(program, sizes_member, DIMENSIONS, sizes) ||
      !value_integers(program, strides_member, DIMENSIONS, strides))
    return false;
  *shape = (struct raw_shape){.rank = DIMENSIONS, .order = STRIDES_IN_BYTES};
  while (shape->rank > 1 && sizes[shape->rank - 1] == 1)
    shape->rank--;
  for (int d = 0; d < shape->rank; d++) {
    shape->sizes[d] = sizes[shape->rank - 1 - d];
    shape->strides[d] = strides[shape->rank - 1 - d];
  }
  return true;
}

/* Whether `op` may have moved the dimension along which the blocks run, so that it is not the last.
 * The last one's stride does not tell: a row of one block has the stride of a block too. */
static bool is_transposed(const char *op, const struct raw_shape *shape) {
  if (!string_equals(op, "transpose") && !string_equals(op, "permute"))
    return false;
  int last = shape->rank - 1;
  for (int d = 0; d < last; d++)
    if (shape->sizes[d] > 1 && shape->strides[d] <= shape->strides[last])
      return true;
  return false;
}

/* Converts the strides in `shape` to elements if the dtype is packed. */
static struct tensor *view_elements(struct program *program, const char *type, const char *op,
                                    uint64_t data, struct raw_shape *shape) {
  const struct dtype *dtype = dtype_spelled(type);
  const char *reason = NULL;
  if (!dtype) {
    dtype = raw_dtype_unknown(program->request, type);
    reason = arena_format(program->request->arena, "<opaque: %s blocks>", type);
  } else if (dtype->packing) {
    bool was_transposed = is_transposed(op, shape);
    if (!count_strides_in_elements(shape, dtype->packing) || was_transposed)
      reason = "<opaque: a view across its blocks>";
  }
  struct tensor *tensor = raw_view(program->request, dtype, program->memory, data, shape);
  tensor->reason = reason;
  if (reason) {
    tensor->form = FORM_OPAQUE;
  } else if (dtype->packing) {
    tensor->quantization = ARENA_NEW(program->request->arena, struct quantization, 1);
    tensor->quantization->scale = 1;
  }
  return tensor;
}

/* The tensor that owns the elements: the one that `value` is a view of, or else itself. */
static struct value owner_of(struct program *program, struct value value) {
  struct value source;
  if (!value_member(program, value, "view_src", &source) || !value_integer(program, source))
    return value;
  return value_target(program, source);
}

/* A graph's allocator reuses the memory of every tensor but its outputs. */
static bool is_output(struct program *program, struct value value) {
  struct value flags;
  return value_member(program, value, "flags", &flags) &&
         (value_integer(program, flags) & FLAG_OUTPUT);
}

/* Returns null if the sources cannot be read, or this release has no array of them. */
static const struct computation *read_computation(struct program *program, struct value value,
                                                  const char *op) {
  struct arena *arena = program->request->arena;
  struct value sources;
  if (!value_member(program, value, "src", &sources) || sources.type->kind != TL_TYPE_ARRAY)
    return NULL;
  struct type *pointer = type_target(program, sources.type);
  uint64_t slots = MIN(sources.type->size / sizeof(uint64_t), SOURCE_LIMIT);
  struct value *inputs = ARENA_NEW(arena, struct value, slots);
  struct computation *computation = ARENA_NEW(arena, struct computation, 1);
  *computation = (struct computation){.operation = op,
                                      .address = value.space->is_program_memory ? value.address : 0,
                                      .inputs = inputs,
                                      .read_input = ggml_item};
  /* An input that is left out, such as a mask, may have others after it. */
  for (uint64_t slot = 0; slot < slots; slot++) {
    uint64_t source = value_word(program, value_beside(sources, pointer, slot * sizeof source));
    if (source)
      inputs[computation->input_count++] = value_in_program(program, value.type, source);
  }
  return request_ok(program->request) ? computation : NULL;
}

struct item ggml_item(struct program *program, struct value value) {
  struct raw_shape shape;
  struct value name;
  if (!read_shape(program, value, &shape) || !value_member(program, value, "name", &name))
    return raw_fail_for_members(program, value.type);
  const char *type = read_enumerator(program, value, "type", "GGML_TYPE_");
  const char *op = read_enumerator(program, value, "op", "GGML_OP_");
  uint64_t data = raw_member(program, value, "data");
  uint64_t buffer = raw_member(program, value, "buffer");
  struct tensor *tensor = view_elements(program, type, op, data, &shape);
  const char *op_name = string_equals(op, "none") ? NULL : op;
  tensor->computation = read_computation(program, value, op_name);
  struct value owner = owner_of(program, value);
  if (!buffer) /* a view has no buffer of its own until a graph is allocated */
    buffer = raw_member(program, owner, "buffer");
  bool is_reused = buffer && ggml_place_in_buffer(program, tensor, buffer);
  if (is_reused && !is_output(program, value) && !is_output(program, owner))
    tensor->note = "these may be another node's values, since a graph's allocator reuses the "
                   "memory of each tensor that is not marked with ggml_set_output";
  if (!data && tensor_count(tensor) > 0)
    tensor->reason = "<no data: it is not allocated>";
  const char *label = space_read_string(name.space, program->request, name.address,
                                        MIN(name.type->size, NAME_LIMIT));
  tensor_add_text_attribute(program->request, tensor, "name", *label ? label : NULL);
  tensor_add_text_attribute(program->request, tensor, "op", op_name);
  return item_from_tensor(raw_on_device(program, tensor, tensor->device));
}
