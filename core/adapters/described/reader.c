#include "adapters/described/reader.h"

#include "adapters/described/term.h"
#include "adapters/raw.h"
#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

enum { ANY_COUNT = -1 };

/* Returns how many numbers there are. `expected` stands in for a count that nothing gives. For
 * strides, an empty container or a null pointer gives ANY_COUNT. */
static int read_numbers(struct reading *reading, const struct yaml_node *node, int expected,
                        int64_t *numbers) {
  struct target *target = reading->target;
  int count = 0;
  if (node->kind == YAML_LIST) {
    for (const struct yaml_node *term = node->first; term; term = term->next)
      numbers[count++] = term_number(reading, term, NULL);
    return count;
  }
  const struct yaml_node *array = node->kind == YAML_MAP ? description_get(node, "array") : node;
  const struct yaml_node *counter = description_get(node, "count");
  count = counter ? raw_rank(target, term_number(reading, counter, NULL)) : expected;
  if (counter && count == 0 && reading->object.address)
    return 0;
  struct span span;
  bool is_number = *array->text == '$' || term_is_literal(array->text, numbers);
  struct value value = is_number ? reading->object : term_value(reading, array);
  if (!counter && (is_number || value_is_integer(value))) { /* `shape: length` */
    *numbers = term_number(reading, array, NULL);
    return 1;
  }
  if (!value_span(target, value, &span) || !value_is_integer(span.first))
    return reading_misfit(reading, array, "%s is %.200s, not an array of integers", array->text,
                          value.type->name);
  if (expected != ANY_COUNT && (span.first.address == 0 || (span.is_bounded && span.bytes == 0)))
    return ANY_COUNT;
  if (count == ANY_COUNT && !span.is_bounded)
    return reading_misfit(reading, array,
                          "nothing says how long %s is: write {array: %s, count: MEMBER}",
                          array->text, array->text);
  if (count == ANY_COUNT)
    count = raw_rank(target, (int64_t)(span.bytes / span.first.type->size));
  if (!value_integers(target, value, count, numbers))
    error_set(&target->error, ERROR_INVALID, "a rank of %d is more than %s holds", count,
              array->text);
  return count;
}

static const struct yaml_node *choose(struct reading *reading, const struct yaml_node *choice) {
  if (choice->kind == YAML_TEXT)
    return choice;
  const struct yaml_node *member = description_get(choice, "member"),
                         *values = description_get(choice, "values");
  const char *name;
  int64_t number = term_number(reading, member, &name), wanted;
  for (const struct yaml_node *key = values->first; key; key = key->next->next) {
    const char *scope = strrchr(key->text, ':');
    if (term_is_literal(key->text, &wanted) ? wanted == number
                                            : string_equals(scope ? scope + 1 : key->text, name))
      return key->next;
  }
  error_set(&reading->target->error, ERROR_INVALID,
            "%s is %" PRId64 ", which is not among the values at %s:%d", member->text, number,
            basename(reading->description->file), values->line);
  return NULL;
}

static const struct dtype *read_dtype(struct reading *reading, struct type *element) {
  const struct description *description = reading->description;
  const struct yaml_node *named = description->dtype ? choose(reading, description->dtype) : NULL;
  if (description->dtype && (!named || *named->text != '$'))
    return named ? dtype_spelled(named->text) : NULL;
  struct type *type = named ? term_type(reading, named) : element;
  while (type->kind == TL_TYPE_ARRAY)
    type = type_target(reading->target, type);
  const struct dtype *dtype = raw_dtype_of_type(reading->target, type);
  if (!dtype)
    reading_misfit(reading, named ? named : description->data,
                   "elements of type %.200s give no dtype: add one", type->name);
  return dtype;
}

static const char *read_device(struct reading *reading) {
  const struct yaml_node *choice = reading->description->device;
  const struct yaml_node *chosen = choice ? choose(reading, choice) : NULL,
                         *index = choice ? description_get(choice, "index") : NULL;
  const char *device = chosen ? string_lower(&reading->target->arena, chosen->text) : "cpu";
  int64_t number = index ? term_number(reading, index, NULL) : 0;
  if (string_equals(device, "cpu") || string_equals(device, "host"))
    return "cpu";
  return index ? arena_format(&reading->target->arena, "%s:%" PRId64, device, number) : device;
}

static void read_shape(struct reading *reading, struct raw_shape *shape) {
  const struct description *description = reading->description;
  const struct yaml_node *strides =
      description->strides ? description->strides : description->byte_strides;
  const struct yaml_node *order = description->order ? choose(reading, description->order) : NULL;
  shape->rank = read_numbers(reading, description->shape, ANY_COUNT, shape->sizes);
  shape->order =
      order && string_equals(order->text, "column") ? STRIDES_COLUMN_MAJOR : STRIDES_ROW_MAJOR;
  int count = strides ? read_numbers(reading, strides, shape->rank, shape->strides) : ANY_COUNT;
  if (count == ANY_COUNT)
    return;
  if (count != shape->rank)
    error_set(&reading->target->error, ERROR_INVALID, "it has %d strides for %d dimensions", count,
              shape->rank);
  shape->order = description->strides ? STRIDES_IN_ELEMENTS : STRIDES_IN_BYTES;
}

static struct tensor *read_object(struct reading *reading) {
  struct target *target = reading->target;
  const struct description *description = reading->description;
  struct value data = term_value(reading, description->data);
  struct span span = {.first = {type_from_handle(target, 0), 0}};
  if (value_is_integer(data) && data.type->size == sizeof(uint64_t)) /* a uintptr_t */
    span.first.address = (uint64_t)value_integer(target, data);
  else if (!value_span(target, data, &span))
    reading_misfit(reading, description->data,
                   "%s is %.200s, not a pointer, array, vector or smart pointer",
                   description->data->text, data.type->name);
  struct raw_shape shape = {0};
  read_shape(reading, &shape);
  const struct dtype *dtype = read_dtype(reading, span.first.type);
  const char *device = read_device(reading);
  const struct yaml_node *offset =
      description->offset ? description->offset : description->byte_offset;
  int64_t count = offset ? term_number(reading, offset, NULL) : 0, skipped = 0;
  if (dtype && !checked_add_product(&skipped, count, description->offset ? dtype->size : 1))
    error_set(&target->error, ERROR_INVALID, "its offset is %" PRId64, count);
  if (!dtype || reading->misfit.kind || !target_ok(target))
    return NULL;
  struct tensor *tensor = raw_view(
      target, dtype, span.first.address ? span.first.address + (uint64_t)skipped : 0, &shape);
  tensor->storage_offset = skipped / dtype->size;
  tensor->device = device;
  raw_require_within_span(target, tensor, &span);
  return raw_on_device(target, tensor, device);
}

struct item described_read(struct target *target, const struct description *description,
                           struct value value) {
  struct reading reading = {target, description, value, {0}};
  if (value.type->size == 0)
    return raw_lacks_members(target, value.type);
  struct tensor *tensor = read_object(&reading);
  if (reading.misfit.kind && target->error.kind != ERROR_INTERRUPTED)
    target->error = reading.misfit;
  return item_from_tensor(tensor ? tensor : tensor_create(target));
}

bool described_check(struct target *target, const struct description *description,
                     struct type *type, struct error *misfit) {
  struct reading reading = {target, description, {type, 0}, {0}};
  read_object(&reading);
  error_clear(&target->error);
  *misfit = reading.misfit;
  return misfit->kind == ERROR_NONE;
}
