#include "adapters/ggml.h"

#include "adapters/raw.h"
#include "base/numbers.h"
#include "base/text.h"
#include "target/memory.h"
#include "target/modules.h"

#include <inttypes.h>
#include <string.h>

enum { DIMENSIONS = 4, NAME_LIMIT = 128, INTERFACE_WORDS = 16, WORD = 8 };

/* Returns the name of an enum member's value, in lower case and without `prefix`. */
static const char *read_enumerator(struct target *target, struct value value, const char *path,
                                   const char *prefix) {
  int64_t number = (int64_t)raw_member(target, value, path);
  struct value member;
  const char *name = NULL;
  if (value_member(target, value, path, &member))
    name = type_enumerator_name(target, member.type, number);
  if (name && string_starts_with(name, prefix) && !string_ends_with(name, "_COUNT"))
    return string_lower(&target->arena, name + strlen(prefix));
  error_set(&target->error, ERROR_INVALID, "its %s is %" PRId64, path, number);
  return "";
}

/* A buffer's struct is private. It starts with functions, then points to its buffer type, which
 * starts with the function that gives its name. Returns that function, or 0. */
static uint64_t find_naming_function(struct target *target, uint64_t buffer) {
  for (uint64_t i = 0; i < INTERFACE_WORDS && target_ok(target); i++) {
    uint64_t word = memory_word(target, buffer + i * WORD);
    if (!target_ok(target) || !word)
      continue;
    /* Only the buffer type leads to a readable address: a function's first bytes are no pointer. */
    uint64_t function;
    char byte;
    if (memory_read_constant(target, word, &function, sizeof function) &&
        memory_read_constant(target, function, &byte, 1))
      return function;
    error_clear(&target->error);
  }
  return 0;
}

/* On x86-64, a function that returns a literal loads it with `lea rax, [rip + N]`. */
static const char *literal_returned_by(struct target *target, uint64_t function) {
  static const unsigned char LEA_RAX[] = {0x48, 0x8d, 0x05}, RETURN = 0xc3;
  unsigned char code[32];
  int32_t distance;
  memory_read_constant(target, function, code, sizeof code);
  const unsigned char *load = memmem(code, sizeof code - sizeof distance, LEA_RAX, sizeof LEA_RAX);
  if (!load || memchr(code, RETURN, (size_t)(load - code)))
    return NULL;
  memcpy(&distance, load + sizeof LEA_RAX, sizeof distance);
  return memory_string(target,
                       function + (uint64_t)(load - code) + sizeof LEA_RAX + sizeof distance +
                           (uint64_t)(int64_t)distance,
                       NAME_LIMIT);
}

/* Returns NAME for a function in libggml-NAME.so, and "?" for any other. */
static const char *back_end_of(struct target *target, uint64_t function) {
  static const char PREFIX[] = "libggml-";
  struct module *module = modules_before(target, function);
  if (!module)
    return "?";
  const char *file = string_printable(&target->arena, basename(module->path));
  if (!string_starts_with(file, PREFIX))
    return "?";
  const char *back_end = file + strlen(PREFIX);
  return arena_copy(&target->arena, back_end, strcspn(back_end, "."));
}

/* On some back ends `data` is a made-up address that may be readable too, and some of the CPU's
 * rearrange the elements. So only the kinds of buffer that are known to be plain are read. */
static void place_in_buffer(struct target *target, struct tensor *tensor, uint64_t buffer) {
  uint64_t function = find_naming_function(target, buffer);
  const char *name = function ? literal_returned_by(target, function) : NULL;
  if (!function)
    error_set(&target->error, ERROR_INVALID, "0x%" PRIx64 " is not a buffer", buffer);
  tensor_add_text_fact(target, tensor, "buffer", name);
  if (!target_ok(target) || string_equals(name, "CPU") || string_equals(name, "CPU_Mapped") ||
      (name && string_ends_with(name, "_Host")))
    return;
  if (name && (string_starts_with(name, "CPU") || string_equals(name, "AMX"))) {
    tensor->reason = arena_format(&target->arena, "<opaque: a %s buffer>", name);
    return;
  }
  const char *back_end = back_end_of(target, function);
  tensor->device = name ? string_lower(&target->arena, name) : back_end;
  tensor->reason = "<on device>";
}

/* Converts the strides of a block-quantized tensor from bytes to elements. Returns false if the
 * view cuts across blocks, which run along ggml's first dimension. */
static bool count_strides_in_elements(struct raw_shape *shape, const struct packing *packing) {
  int last = shape->rank - 1;
  bool is_whole =
      shape->strides[last] == packing->bytes && shape->sizes[last] % packing->elements == 0;
  for (int d = 0; d < last; d++) {
    if (shape->strides[d] % packing->bytes != 0)
      is_whole = false;
    shape->strides[d] = saturating_product(shape->strides[d] / packing->bytes, packing->elements);
  }
  shape->strides[last] = 1;
  return is_whole;
}

/* ggml lists the fastest dimension first, and always has four. */
static bool read_shape(struct target *target, struct value value, struct raw_shape *shape) {
  struct value sizes_member;
  struct value strides_member;
  int64_t sizes[DIMENSIONS];
  int64_t strides[DIMENSIONS];
  if (!value_member(target, value, "ne", &sizes_member) ||
      !value_member(target, value, "nb", &strides_member) ||
      !value_integers(target, sizes_member, DIMENSIONS, sizes) ||
      !value_integers(target, strides_member, DIMENSIONS, strides))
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

/* Whether `op` has swapped the last two dimensions, so that the blocks no longer run along the
 * last. */
static bool is_transposed(const char *op, const struct raw_shape *shape) {
  if (!string_equals(op, "transpose") && !string_equals(op, "permute"))
    return false;
  return shape->rank > 1 && shape->strides[shape->rank - 2] <= shape->strides[shape->rank - 1];
}

/* Converts the strides in `shape` to elements if the dtype is packed. */
static struct tensor *view_elements(struct target *target, const char *type, const char *op,
                                    uint64_t data, struct raw_shape *shape) {
  const struct dtype *dtype = dtype_spelled(type);
  const char *reason = NULL;
  if (!dtype) {
    dtype = raw_dtype_unknown(target, type);
    reason = arena_format(&target->arena, "<opaque: %s blocks>", type);
  } else if (dtype->packing) {
    bool was_transposed = is_transposed(op, shape);
    if (!count_strides_in_elements(shape, dtype->packing) || was_transposed)
      reason = "<opaque: a view across its blocks>";
  }
  struct tensor *tensor = raw_view(target, dtype, data, shape);
  tensor->reason = reason;
  if (reason) {
    tensor->form = FORM_OPAQUE;
  } else if (dtype->packing) {
    tensor->quantization = ARENA_NEW(&target->arena, struct quantization, 1);
    tensor->quantization->scale = 1;
  }
  return tensor;
}

/* The buffer of the tensor that `value` is a view of, or 0. */
static uint64_t buffer_of_source(struct target *target, struct value value) {
  struct value source;
  if (!value_member(target, value, "view_src", &source) || !value_integer(target, source))
    return 0;
  return raw_member(target, value_target(target, source), "buffer");
}

struct item ggml_item(struct target *target, struct value value) {
  struct raw_shape shape;
  struct value name;
  if (!read_shape(target, value, &shape) || !value_member(target, value, "name", &name))
    return raw_lacks_members(target, value.type);
  const char *type = read_enumerator(target, value, "type", "GGML_TYPE_");
  const char *op = read_enumerator(target, value, "op", "GGML_OP_");
  uint64_t data = raw_member(target, value, "data");
  uint64_t buffer = raw_member(target, value, "buffer");
  struct tensor *tensor = view_elements(target, type, op, data, &shape);
  if (!buffer) /* a view has no buffer of its own until a graph is allocated */
    buffer = buffer_of_source(target, value);
  if (buffer)
    place_in_buffer(target, tensor, buffer);
  if (!data && tensor_count(tensor) > 0)
    tensor->reason = "<no data: it is not allocated>";
  const char *label = memory_string(target, name.address, MIN(name.type->size, NAME_LIMIT));
  tensor_add_text_fact(target, tensor, "name", *label ? label : NULL);
  tensor_add_text_fact(target, tensor, "op", string_equals(op, "none") ? NULL : op);
  return item_from_tensor(raw_on_host(target, tensor));
}
