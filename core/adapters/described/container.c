#include "adapters/described/container.h"

#include "adapters/described/term.h"
#include "adapters/raw.h"
#include "base/text.h"

#include <inttypes.h>

enum { NESTING_LIMIT = 64, MEMBER_LIMIT = 1024 };

static struct span no_span(struct reading *reading) {
  return (struct span){.first = value_untyped(reading->program, 0)};
}

static struct value read_pointer(struct reading *reading, const struct yaml_node *term) {
  struct value pointer = term_value(reading, term);
  if (!value_follow(reading->program, &pointer))
    reading_misfit(reading, term, "%s is %.200s, not a pointer", term->text, pointer.type->name);
  return pointer;
}

static struct span read_between(struct reading *reading, const struct yaml_node *node) {
  const struct yaml_node *begin = description_get(node, "begin");
  const struct yaml_node *end = description_get(node, "end");
  struct value first = read_pointer(reading, begin);
  uint64_t past_last = read_pointer(reading, end).address;
  return raw_span_between(reading->program->request, first, past_last, begin->text, end->text);
}

struct span container_read_data(struct reading *reading, const struct yaml_node *node) {
  struct program *program = reading->program;
  struct span span = no_span(reading);
  const struct yaml_node *choices = description_get(node, "one_of");
  if (choices) {
    for (const struct yaml_node *each = choices->first; each && reading_fits(reading);
         each = each->next) {
      struct trial trial = trial_begin(reading);
      span = container_read_data(reading, each);
      if (trial_end(trial, !each->next))
        break;
    }
    return span;
  }
  if (node->kind == YAML_MAP)
    return read_between(reading, node);
  struct value data = term_value(reading, node);
  if (value_is_integer(data) && data.type->size == sizeof(uint64_t)) /* a uintptr_t */
    span.first.address = (uint64_t)value_integer(program, data);
  else if (!value_span(program, data, &span))
    reading_misfit(reading, node, "%s is %.200s, not a pointer, array, vector or smart pointer",
                   node->text, data.type->name);
  return span;
}

/* ---- Integers in a container */

static const char *name_of(const struct yaml_node *array) {
  return array->kind == YAML_MAP ? description_get(array, "begin")->text : array->text;
}

static bool find_integers(struct reading *reading, const struct yaml_node *array,
                          struct span *span) {
  struct value value;
  if (array->kind == YAML_MAP) {
    *span = read_between(reading, array);
    value = span->first;
  } else {
    value = term_value(reading, array);
    *span = no_span(reading);
    value_span(reading->program, value, span);
  }
  if (!value_is_integer(span->first))
    return reading_misfit(reading, array, "%s is %.200s, not an array of integers", name_of(array),
                          value.type->name);
  return true;
}

/* Reads `count` integers from `array`, or all that it holds if `count` is ANY_COUNT. Returns how
 * many there are. If the array `is_optional`, an empty container or a null pointer gives ANY_COUNT.
 */
static int read_array(struct reading *reading, const struct yaml_node *array, int count,
                      bool is_optional, int64_t *numbers) {
  struct program *program = reading->program;
  struct span span;
  if (!find_integers(reading, array, &span))
    return 0;
  bool is_empty = span_is_null(&span) || (span.is_bounded && span.bytes == 0);
  if (is_optional && is_empty)
    return ANY_COUNT;
  if (count == ANY_COUNT && !span.is_bounded) {
    reading_misfit(reading, array, "nothing says how long %s is: write {array: %s, count: MEMBER}",
                   array->text, array->text);
    return 0;
  }
  if (count == ANY_COUNT)
    count = raw_rank(program->request, (int64_t)(span.bytes / span.first.type->size));
  if (!span_integers(program, &span, count, numbers))
    error_set(&program->request->error, ERROR_INVALID, "a rank of %d is more than %s holds", count,
              name_of(array));
  return count;
}

/* ---- Integers among template arguments */

struct gathering {
  struct program *program;
  int64_t numbers[RANK_LIMIT];
  int count; /* of all that were met, even beyond the limit */
  int members_left;
};

/* Libraries nest these in bases, pairs and arrays, each in its own way. */
static void gather_integers(struct gathering *gathering, struct value value, int nesting) {
  struct program *program = gathering->program;
  struct type *type = value.type;
  if (nesting > NESTING_LIMIT || gathering->members_left-- <= 0)
    return;
  if (value_is_integer(value)) {
    if (gathering->count < RANK_LIMIT)
      gathering->numbers[gathering->count] = value_integer(program, value);
    gathering->count++;
  } else if (type->kind == TL_TYPE_ARRAY) {
    struct type *element = type_target(program, type);
    for (uint64_t at = 0; at < type->size && element->size > 0 && gathering->members_left > 0;
         at += element->size)
      gather_integers(gathering, value_beside(value, element, at), nesting + 1);
  } else if (type->kind == TL_TYPE_STRUCT) {
    const struct member *members = type_members(program, type);
    for (uint32_t i = 0; i < type->member_count; i++)
      gather_integers(gathering,
                      value_beside(value, type_from_handle(program, members[i].type),
                                   (uint64_t)members[i].position / 8),
                      nesting + 1);
  }
}

/* Both std::dynamic_extent and Eigen::Dynamic have every bit set. */
static bool is_dynamic(int64_t argument) {
  return argument == -1;
}

static void fill_in_dynamic(struct reading *reading, const struct yaml_node *dynamic, int count,
                            int64_t *numbers) {
  int wanted = 0;
  for (int i = 0; i < count; i++)
    wanted += is_dynamic(numbers[i]);
  if (wanted == 0)
    return;
  struct gathering gathering = {.program = reading->program, .members_left = MEMBER_LIMIT};
  gather_integers(&gathering, term_value(reading, dynamic), 0);
  if (gathering.count != wanted) {
    reading_misfit(reading, dynamic, "%s holds %d integers, but %d arguments are dynamic",
                   dynamic->text, gathering.count, wanted);
    return;
  }
  for (int i = 0, next = 0; i < count; i++)
    if (is_dynamic(numbers[i]))
      numbers[i] = gathering.numbers[next++];
}

static int read_arguments(struct reading *reading, const struct yaml_node *node, int64_t *numbers) {
  struct program *program = reading->program;
  const struct yaml_node *owner = description_get(node, "arguments");
  const struct yaml_node *from = description_get(node, "from");
  const struct yaml_node *dynamic = description_get(node, "dynamic");
  struct type *type = string_equals(owner->text, "$") ? reading->object.type
                                                      : path_type(reading, owner, owner->text);
  int64_t first = from ? term_number(reading, from, NULL) : 1;
  if (first < 1 || first > INT16_MAX || !type_template_argument(program, type, 0))
    return reading_misfit(reading, owner, "%s of %.200s has no template argument %" PRId64,
                          owner->text, reading->object.type->name, first);
  int count = 0;
  for (int index = (int)first - 1; reading_fits(reading); index++, count++) {
    const char *argument = type_template_argument(program, type, index);
    if (!argument || !*argument)
      break;
    if (count == RANK_LIMIT || !type_argument_number(program, type, index, &numbers[count]))
      return reading_misfit(reading, owner, "the argument %.80s of %.200s is not a size", argument,
                            type->name);
  }
  if (dynamic)
    fill_in_dynamic(reading, dynamic, count, numbers);
  return count;
}

/* ---- Any form */

static int read_one_of(struct reading *reading, const struct yaml_node *choices, int expected,
                       int64_t *numbers) {
  for (const struct yaml_node *each = choices->first; each && reading_fits(reading);
       each = each->next) {
    struct trial trial = trial_begin(reading);
    int count = container_read_numbers(reading, each, expected, numbers);
    if (trial_end(trial, !each->next))
      return count;
  }
  return 0;
}

int container_read_numbers(struct reading *reading, const struct yaml_node *node, int expected,
                           int64_t *numbers) {
  if (node->kind == YAML_LIST) {
    int listed = 0;
    for (const struct yaml_node *term = node->first; term; term = term->next)
      numbers[listed++] = term_number(reading, term, NULL);
    return listed;
  }
  if (description_get(node, "one_of"))
    return read_one_of(reading, description_get(node, "one_of"), expected, numbers);
  if (description_get(node, "arguments"))
    return read_arguments(reading, node, numbers);

  const struct yaml_node *array = description_get(node, "array");
  const struct yaml_node *count_term = description_get(node, "count");
  if (!array)
    array = node;
  int count = expected;
  if (count_term) {
    count = raw_rank(reading->program->request, term_number(reading, count_term, NULL));
    if (count == 0 && !reading->is_type_only) /* with no object, go on to check the array */
      return 0;
  } else if (array->kind == YAML_TEXT && term_is_number(reading, array)) { /* `shape: length` */
    *numbers = term_number(reading, array, NULL);
    return 1;
  }
  return read_array(reading, array, count, expected != ANY_COUNT, numbers);
}
