#include "adapters/numpy.h"

#include "adapters/python.h"
#include "adapters/raw.h"
#include "base/numbers.h"
#include "base/text.h"
#include "target/memory.h"

#include <inttypes.h>

/* What follows the object's head. Compiled extensions read these inline, so NumPy 1 and 2 agree. */
struct array {
  uint64_t data;
  int32_t rank;
  uint64_t sizes, strides, base, descriptor;
  int32_t flags;
};

struct descriptor {
  uint64_t scalar_type;
  char kind, letter, byte_order, flags;
  int32_t number;
};

enum { FLAG_WRITEABLE = 0x400, FIRST_USER_DTYPE = 256, GIL_HEAD = 16 };

/* By number. Those that are missing cannot be decoded, and are named after their scalar type. */
static const char *const DTYPES[] = {
    "bool",       "int8",          "uint8", "int16",  "uint16",  "int32",   "uint32",
    "int64",      "uint64",        "int64", "uint64", "float32", "float64", [14] = "complex64",
    "complex128", [23] = "float16"};

static bool find_array(struct target *target, uint64_t address, struct python_object *object) {
  return python_object_at(target, address, object) && python_is_a(target, object, "numpy.ndarray");
}

bool numpy_is_array(struct target *target, uint64_t address) {
  struct python_object object;
  return find_array(target, address, &object);
}

struct item numpy_item(struct target *target, struct value value) {
  struct python_object object = {0};
  struct array array;
  struct descriptor descriptor;
  /* Freeing leaves a zero or the allocator's link where the reference count was. */
  if (!find_array(target, value.address, &object) ||
      (object.head == GIL_HEAD && memory_word(target, value.address) - 1 >= UINT32_MAX))
    error_set(&target->error, ERROR_INVALID, "0x%" PRIx64 " is not a live NumPy array",
              value.address);
  memory_read(target, object.body, &array, sizeof array);
  memory_read(target, array.descriptor + object.head, &descriptor, sizeof descriptor);
  struct raw_shape shape = {raw_rank(target, array.rank), .order = STRIDES_IN_BYTES};
  memory_read(target, array.sizes, shape.sizes, (size_t)shape.rank * sizeof(int64_t));
  memory_read(target, array.strides, shape.strides, (size_t)shape.rank * sizeof(int64_t));

  const char *name = python_type_name(target, descriptor.scalar_type, object.head);
  uint32_t number = (uint32_t)descriptor.number;
  const struct dtype *dtype = number < COUNT_OF(DTYPES)    ? dtype_named(DTYPES[number])
                              : number >= FIRST_USER_DTYPE ? dtype_named(name) /* ml_dtypes */
                                                           : NULL;
  bool is_known = dtype && !dtype->is_raw && !dtype->is_quantized;
  struct tensor *tensor =
      raw_view(target, is_known ? dtype : raw_dtype_unknown(target, name), array.data, &shape);
  if (!is_known) {
    tensor->form = FORM_OPAQUE;
    tensor->reason = arena_format(&target->arena, "<opaque: %s elements>", name);
  }
  tensor->byte_swapped = descriptor.byte_order == '>';
  if (!(array.flags & FLAG_WRITEABLE))
    tensor->why_read_only = "the array is not writeable";
  const char *subclass = python_type_name(target, object.type, object.head);
  tensor->kind = string_equals(subclass, "ndarray") ? NULL : subclass;
  return item_from_tensor(raw_on_host(target, tensor));
}
