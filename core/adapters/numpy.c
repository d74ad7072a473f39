#include "adapters/numpy.h"

#include "adapters/raw.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/memory.h"
#include "python/object.h"

#include <inttypes.h>

/* What follows the object's head. Compiled extensions read these inline, so NumPy 1 and 2 agree. */
struct numpy_array {
  uint64_t data;
  int32_t rank;
  uint64_t sizes;
  uint64_t strides;
  uint64_t base;
  uint64_t descriptor;
  int32_t flags;
};

struct descriptor {
  uint64_t scalar_type;
  char kind;
  char letter;
  char byte_order;
  char flags;
  int32_t number;
};

enum { FLAG_WRITEABLE = 0x400, FIRST_USER_DTYPE = 256, HEAD_SIZE_WITH_GIL = 16 };

/* By number. Those that are missing cannot be decoded, and are named after their scalar type. */
static const char *const DTYPES[] = {
    [0] = "bool",     [1] = "int8",       [2] = "uint8",       [3] = "int16",
    [4] = "uint16",   [5] = "int32",      [6] = "uint32",      [7] = "int64",
    [8] = "uint64",   [9] = "int64",      [10] = "uint64",     [11] = "float32",
    [12] = "float64", [14] = "complex64", [15] = "complex128", [23] = "float16"};

static bool find_array(struct program *program, uint64_t address, struct python_object *object) {
  return python_object_at(program, address, object) &&
         python_is_a(program, object, "numpy.ndarray");
}

bool numpy_is_array(struct program *program, uint64_t address) {
  struct python_object object;
  return find_array(program, address, &object);
}

/* Freeing leaves a zero or the allocator's link where the reference count was. */
static bool is_freed(struct program *program, uint64_t address,
                     const struct python_object *object) {
  if (object->head != HEAD_SIZE_WITH_GIL) /* without the GIL, the first word is not the count */
    return false;
  uint64_t references = memory_word(program, address);
  return references == 0 || references > UINT32_MAX;
}

/* Returns null if the elements cannot be decoded. */
static const struct dtype *decodable_dtype(uint32_t number, const char *scalar_name) {
  const struct dtype *dtype = NULL;
  if (number < COUNT_OF(DTYPES))
    dtype = dtype_named(DTYPES[number]);
  else if (number >= FIRST_USER_DTYPE) /* such as those of ml_dtypes */
    dtype = dtype_named(scalar_name);
  if (dtype && (dtype->is_raw || dtype->is_quantized))
    return NULL;
  return dtype;
}

/* The second is Astropy's. Both keep the mask in a Python attribute. */
static bool is_masked(struct program *program, const struct python_object *object) {
  return python_is_a(program, object, "MaskedArray") ||
         python_is_a(program, object, "MaskedNDArray");
}

struct item numpy_item(struct program *program, struct value value) {
  struct python_object object = {0};
  struct numpy_array array;
  struct descriptor descriptor;
  uint64_t address = value_require_address(program, value);
  if (!find_array(program, address, &object) || is_freed(program, address, &object))
    error_set(&program->request->error, ERROR_INVALID, "0x%" PRIx64 " is not a live NumPy array",
              address);
  memory_read(program, object.body, &array, sizeof array);
  memory_read(program, array.descriptor + object.head, &descriptor, sizeof descriptor);
  struct raw_shape shape = {.rank = raw_rank(program->request, array.rank),
                            .order = STRIDES_IN_BYTES};
  memory_read(program, array.sizes, shape.sizes, (size_t)shape.rank * sizeof(int64_t));
  memory_read(program, array.strides, shape.strides, (size_t)shape.rank * sizeof(int64_t));

  const char *name = python_type_name(program, descriptor.scalar_type, object.head);
  const struct dtype *dtype = decodable_dtype((uint32_t)descriptor.number, name);
  struct tensor *tensor =
      raw_view(program->request, dtype ? dtype : raw_dtype_unknown(program->request, name),
               program->memory, memory_untag(program, array.data), &shape);
  if (!dtype) {
    tensor->form = FORM_OPAQUE;
    tensor->reason = arena_format(program->request->arena, "<opaque: %s elements>", name);
  }
  tensor->object = address;
  tensor->byte_swapped = descriptor.byte_order == '>';
  if (!(array.flags & FLAG_WRITEABLE))
    tensor->why_read_only = "the array is not writeable";
  const char *subclass = python_type_name(program, object.type, object.head);
  tensor->kind = string_equals(subclass, "ndarray") ? NULL : subclass;
  if (tensor->kind && is_masked(program, &object))
    tensor->note = "it is a masked array, and its mask is not applied: masked-out values are shown "
                   "and counted like the others";
  return item_from_tensor(raw_on_host(program->request, tensor));
}

/* ---- As a family */

static bool has_python_type(const struct python_type *type) {
  return python_type_is_a(type, "numpy.ndarray");
}

static uint64_t object_of_python(struct python *python, uint64_t object) {
  (void)python;
  return object;
}

static struct tensor *read_array(struct program *program, uint64_t array) {
  return numpy_item(program, value_untyped(program, array)).tensor;
}

/* Returns the array that a view keeps alive, or else the array itself. */
static uint64_t outermost_base(struct program *program, uint64_t array) {
  enum { BASE_LIMIT = 16 };
  struct python_object object;
  for (int i = 0; i < BASE_LIMIT && python_object_at(program, array, &object); i++) {
    uint64_t base = memory_word(program, object.body + offsetof(struct numpy_array, base));
    if (!base || !numpy_is_array(program, base))
      break;
    array = base;
  }
  return array;
}

static void read_storage(struct program *program, uint64_t array, struct storage_facts *storage) {
  storage->object = outermost_base(program, array);
  const struct tensor *whole = read_array(program, storage->object);
  int64_t start;
  int64_t end;
  if (whole->form != FORM_DENSE || !tensor_extent(whole, &start, &end))
    return;
  storage->start = whole->data + (uint64_t)start;
  storage->bytes = (uint64_t)(end - start);
}

static void read_roles(struct program *program, uint64_t array, uint64_t *memo,
                       struct roles *roles) {
  (void)memo;
  roles->python_object = array;
  roles->is_view = outermost_base(program, array) != array;
}

const struct family numpy_family = {
    .title = "NumPy",
    .has_python_type = has_python_type,
    .object_of_python = object_of_python,
    .read = read_array,
    .read_storage = read_storage,
    .read_roles = read_roles,
};
