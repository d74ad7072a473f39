#include "adapters/python_items.h"

#include "adapters/objects.h"
#include "base/array.h"
#include "base/numbers.h"
#include "memory/buffer_space.h"
#include "python/containers.h"
#include "python/numbers.h"
#include "python/repr.h"

static bool read_number(struct python *python, uint64_t object, struct typed_number *number) {
  *number = (struct typed_number){0};
  if (python_integer(python, object, &number->number.integer))
    number->kind = python_kind_of(python, object) == PYTHON_BOOL ? NUMBER_BOOL : NUMBER_SIGNED;
  else if (python_real(python, object, &number->number.real))
    number->kind = NUMBER_REAL;
  else if (python_complex(python, object, &number->number.real, &number->number.imag))
    number->kind = NUMBER_COMPLEX;
  else
    return false;
  return true;
}

struct item python_item_of(struct python *python, uint64_t object) {
  enum { BRIEF = 40 };
  struct tensor *tensor = objects_read_tensor(python, object);
  if (tensor)
    return item_from_tensor(tensor);
  struct typed_number number;
  if (read_number(python, object, &number))
    return item_from_number(python->request->arena, number);
  const struct python_type *type = python_type_of(python, object);
  if (python_is_container(type->kind))
    return item_from_text(arena_format(python->request->arena, "<%s object>", type->name));
  return item_from_text(
      python_repr(&(struct python_repr){.python = python, .room = BRIEF}, object));
}

enum { NUMBER_LIMIT = 1 << 24, NESTING_LIMIT = 8 };

struct gathering {
  struct python *python;
  int rank, depth;
  int64_t sizes[NESTING_LIMIT];
  struct array integers, reals; /* every number is in both, until a real ends the first */
  bool has_integer, has_real;
};

static bool is_sequence(struct python *python, uint64_t object) {
  return python_is_sequence(python_kind_of(python, object));
}

static bool gather_number(struct gathering *gathering, uint64_t object) {
  struct typed_number number;
  if (!read_number(gathering->python, object, &number) || number.kind == NUMBER_COMPLEX)
    return false;
  gathering->has_real |= number.kind == NUMBER_REAL;
  gathering->has_integer |= number.kind == NUMBER_SIGNED;
  double real = number.kind == NUMBER_REAL ? number.number.real : (double)number.number.integer;
  array_append(&gathering->reals, &real, 1);
  if (!gathering->has_real)
    array_append(&gathering->integers, &number.number.integer, 1);
  return true;
}

static bool gather(void *context, uint64_t key, uint64_t object) {
  (void)key;
  struct gathering *gathering = context;
  struct python *python = gathering->python;
  if (gathering->depth == gathering->rank)
    return gather_number(gathering, object);
  if (!is_sequence(python, object) ||
      python_length(python, object) != (uint64_t)gathering->sizes[gathering->depth])
    return false;
  gathering->depth++;
  enum python_visit outcome = python_each_item(python, object, gather, gathering);
  gathering->depth--;
  return outcome == VISIT_DONE;
}

struct tensor *python_numbers_as_tensor(struct python *python, uint64_t object) {
  struct arena *arena = python->request->arena;
  struct gathering gathering = {.python = python,
                                .integers = array_create(arena, sizeof(int64_t)),
                                .reals = array_create(arena, sizeof(double))};
  int64_t count = 1;
  for (uint64_t first = object; gathering.rank < NESTING_LIMIT && is_sequence(python, first);
       first = python_item_at(python, first, 0)) {
    int64_t length = (int64_t)MIN(python_length(python, first), PYTHON_ITEM_LIMIT);
    gathering.sizes[gathering.rank++] = length;
    count = saturating_product(count, MAX(length, 1));
  }
  if (gathering.rank == 0 || count > NUMBER_LIMIT || !gather(&gathering, 0, object))
    return NULL;
  const struct array *numbers = gathering.has_real ? &gathering.reals : &gathering.integers;
  struct tensor *tensor =
      tensor_over(python->request, dtype_named(gathering.has_real ? "float64" : "int64"),
                  buffer_space_create(arena, numbers->items, numbers->count * numbers->item_size),
                  0, gathering.rank, gathering.sizes);
  if (numbers->count > 0 && !gathering.has_real && !gathering.has_integer)
    tensor->dtype = dtype_named("bool"); /* in the low byte of each */
  tensor->why_read_only = "it is a Python list or tuple, whose numbers are objects of their own";
  return tensor;
}
