#include "adapters/described/reader.h"

#include "adapters/described/container.h"
#include "adapters/described/syntax.h"
#include "adapters/described/term.h"
#include "adapters/raw.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "memory/buffer_space.h"

#include <inttypes.h>
#include <string.h>

/* Whether a key of `values`, which is a number or an enumerator with or without its scope, stands
 * for the value that has this number and name. */
static bool case_matches(const char *key, int64_t number, const char *enumerator) {
  int64_t literal;
  if (syntax_is_literal(key, &literal))
    return literal == number;
  const char *last_colon = strrchr(key, ':');
  return string_equals(last_colon ? last_colon + 1 : key, enumerator);
}

/* Returns the dtype, device or order that applies to this object. Returns null if `choice` is null,
 * and null with the request's error if the object's member has none of the listed values. */
static const struct yaml_node *choose(struct reading *reading, const struct yaml_node *choice) {
  if (!choice || choice->kind == YAML_TEXT)
    return choice;
  const struct yaml_node *member = description_get(choice, "member");
  const struct yaml_node *values = description_get(choice, "values");
  const char *enumerator;
  int64_t number = term_number(reading, member, &enumerator);
  for (const struct yaml_node *key = values->first; key; key = key->next->next)
    if (case_matches(key->text, number, enumerator))
      return key->next;
  error_set(&reading->program->request->error, ERROR_INVALID,
            "%s is %" PRId64 ", which is not among the values at %s:%d", member->text, number,
            basename(reading->description->file), values->line);
  return NULL;
}

static const struct dtype *read_dtype(struct reading *reading, struct type *element) {
  const struct description *description = reading->description;
  const struct yaml_node *named = choose(reading, description->dtype);
  if (description->dtype && !named)
    return NULL;
  if (named && *named->text != '$')
    return dtype_spelled(named->text);
  struct type *type = named ? path_type(reading, named, named->text) : element;
  while (type->kind == TL_TYPE_ARRAY)
    type = type_target(reading->program, type);
  const struct dtype *dtype = raw_dtype_of_type(reading->program, type);
  if (!dtype)
    reading_misfit(reading, named ? named : description->data,
                   "elements of type %.200s give no dtype: add one", type->name);
  return dtype;
}

/* Returns null if it is to be told by where the elements are. */
static const char *read_device(struct reading *reading) {
  const struct yaml_node *choice = reading->description->device;
  if (choice && description_get(choice, "by"))
    return NULL;
  const struct yaml_node *chosen = choose(reading, choice);
  const struct yaml_node *index = choice ? description_get(choice, "index") : NULL;
  const char *device =
      chosen ? string_lower(reading->program->request->arena, chosen->text) : "cpu";
  int64_t number = index ? term_number(reading, index, NULL) : 0;
  if (string_equals(device, "cpu") || string_equals(device, "host"))
    return "cpu";
  return index ? arena_format(reading->program->request->arena, "%s:%" PRId64, device, number)
               : device;
}

static void read_shape(struct reading *reading, struct raw_shape *shape) {
  const struct description *description = reading->description;
  const struct yaml_node *strides =
      description->strides ? description->strides : description->byte_strides;
  const struct yaml_node *order = choose(reading, description->order);
  shape->rank = container_read_numbers(reading, description->shape, ANY_COUNT, shape->sizes);
  shape->order =
      order && string_equals(order->text, "column") ? STRIDES_COLUMN_MAJOR : STRIDES_ROW_MAJOR;
  if (!strides)
    return;
  int count = container_read_numbers(reading, strides, shape->rank, shape->strides);
  if (count == ANY_COUNT)
    return;
  if (count != shape->rank)
    error_set(&reading->program->request->error, ERROR_INVALID,
              "it has %d strides for %d dimensions", count, shape->rank);
  shape->order = description->strides ? STRIDES_IN_ELEMENTS : STRIDES_IN_BYTES;
}

/* `dtype` may be null after a failure. The term is read even then, to check its members. */
static int64_t read_byte_offset(struct reading *reading, const struct dtype *dtype) {
  struct program *program = reading->program;
  const struct description *description = reading->description;
  if (description->byte_offset)
    return term_number(reading, description->byte_offset, NULL);
  if (!description->offset)
    return 0;
  int64_t elements = term_number(reading, description->offset, NULL);
  int64_t bytes = 0;
  if (dtype && !checked_add_product(&bytes, elements, dtype->size))
    error_set(&program->request->error, ERROR_INVALID, "its offset is %" PRId64, elements);
  return bytes;
}

static void require_valid(struct reading *reading) {
  const struct yaml_node *valid = reading->description->valid;
  const struct yaml_node *condition =
      valid->kind == YAML_MAP ? description_get(valid, "if") : valid;
  const struct yaml_node *message = description_get(valid, "else");
  struct error *error = &reading->program->request->error;
  if (term_is_true(reading, condition))
    return;
  if (message)
    error_set(error, ERROR_INVALID, "%s", message->text);
  else
    error_set(error, ERROR_INVALID, "%s is false, at %s:%d", condition->text,
              basename(reading->description->file), condition->line);
}

/* Returns null after a misfit, or after an error that leaves no shape or dtype to show. */
static struct tensor *read_object(struct reading *reading) {
  struct program *program = reading->program;
  if (reading->description->valid)
    require_valid(reading);
  struct span span = container_read_data(reading, reading->description->data);
  struct raw_shape shape = {0};
  read_shape(reading, &shape);
  const struct dtype *dtype = read_dtype(reading, span.first.type);
  const char *device = read_device(reading);
  int64_t byte_offset = read_byte_offset(reading, dtype);
  if (!dtype || !reading_fits(reading) || !request_ok(program->request))
    return NULL;

  uint64_t data = span_is_null(&span) ? 0 : span.first.address + (uint64_t)byte_offset;
  struct tensor *tensor = raw_view(program->request, dtype, span.first.space, data, &shape);
  tensor->storage_offset = byte_offset / dtype->size;
  if (!device) {
    raw_anywhere(program, tensor);
    raw_require_within_span(program->request, tensor, &span);
    return tensor;
  }
  tensor->device = device;
  raw_require_within_span(program->request, tensor, &span);
  return raw_on_device(program, tensor, device);
}

struct item described_read(struct program *program, const struct description *description,
                           struct value value) {
  struct reading reading = {.program = program, .description = description, .object = value};
  if (value.type->size == 0)
    return raw_fail_for_members(program, value.type);
  struct attempt attempt = attempt_begin(program->request);
  struct tensor *tensor = read_object(&reading);
  if (reading.misfit.kind != ERROR_NONE) { /* it is the cause of whatever else went wrong */
    attempt_end(attempt, ERRORS_OF_ANY_KIND);
    attempt_restore(program->request, &reading.misfit);
  }
  return item_from_tensor(tensor ? tensor : tensor_create(program->request));
}

bool described_check(struct program *program, const struct description *description,
                     struct type *type, struct error *misfit) {
  struct space *nowhere = buffer_space_create(program->request->arena, "", 0);
  struct reading reading = {.program = program,
                            .description = description,
                            .object = {.type = type, .space = nowhere},
                            .is_type_only = true};
  struct attempt attempt = attempt_begin(program->request);
  read_object(&reading);
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
  *misfit = reading.misfit;
  return misfit->kind == ERROR_NONE;
}
