#include "adapters/described/term.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { NESTING_LIMIT = 8, LISTING_LIMIT = 600 };

bool term_is_literal(const char *text, int64_t *number) {
  char *end;
  *number = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
  if (end > text)
    return *end == '\0';
  if (strcasecmp(text, "true") == 0) {
    *number = 1;
    return true;
  }
  *number = 0;
  return strcasecmp(text, "false") == 0;
}

static void list_members(struct program *program, struct type *type, int nesting,
                         struct text *names) {
  if (type->kind != TL_TYPE_STRUCT || nesting >= NESTING_LIMIT)
    return;
  for (uint32_t i = 0; i < type->member_count && names->length < LISTING_LIMIT; i++) {
    const struct member *member = &type_members(program, type)[i];
    if (member->is_base || !*member->name)
      list_members(program, type_from_handle(program, member->type), nesting + 1, names);
    else if (member->type && !string_starts_with(member->name, "_vptr"))
      text_format(names, "%s%s", names->length ? ", " : "", member->name);
  }
}

static bool take_element(struct reading *reading, const struct yaml_node *term, int64_t position,
                         struct value *value) {
  struct span span;
  if (!value_span(reading->program, *value, &span) || span.first.type->size == 0 || position < 0)
    return reading_misfit(reading, term, "%.200s has no element %ld", value->type->name, position);
  bool is_beyond = span.is_bounded && (uint64_t)position >= span.bytes / span.first.type->size;
  if (is_beyond && span.is_inside)
    return reading_misfit(reading, term, "%.200s has no element %ld", value->type->name, position);
  if (is_beyond)
    error_set(&reading->program->request->error, ERROR_INVALID, "%s is past the end", term->text);
  *value = value_beside(span.first, span.first.type, (uint64_t)position * span.first.type->size);
  return true;
}

static bool take_step(struct reading *reading, const struct yaml_node *term, const char *name,
                      struct value *value) {
  struct program *program = reading->program;
  int64_t position;
  if (term_is_literal(name, &position))
    return take_element(reading, term, position, value);
  value_follow(program, value);
  if (value_member(program, *value, name, value))
    return true;
  struct text names = text_create(program->request->arena);
  list_members(program, value->type, 0, &names);
  const char *hint = "the debug information lacks its members";
  if (names.length > 0)
    hint = "it has ";
  else if (value->type->size > 0)
    hint = "it has none";
  return reading_misfit(reading, term, "%.200s has no member \"%s\"; %s%s", value->type->name, name,
                        hint, names.data);
}

/* Moves `value` along `path`, which is cut up in place. */
static bool follow_path(struct reading *reading, const struct yaml_node *term, char *path,
                        struct value *value) {
  static const char SEPARATORS[] = ".->[] ";
  char *rest;
  for (const char *step = strtok_r(path, SEPARATORS, &rest); step;
       step = strtok_r(NULL, SEPARATORS, &rest))
    if (!take_step(reading, term, step, value))
      return false;
  return true;
}

struct value term_value(struct reading *reading, const struct yaml_node *term) {
  struct program *program = reading->program;
  char *alternatives = arena_copy(program->request->arena, term->text, strlen(term->text));
  while (alternatives && reading->misfit.kind == ERROR_NONE) {
    char *path = strsep(&alternatives, "|");
    struct value value = reading->object;
    if (follow_path(reading, term, path, &value))
      return value;
    if (alternatives) /* only the last alternative's misfit is reported */
      reading->misfit.kind = ERROR_NONE;
  }
  return value_untyped(program, 0);
}

/* Follows `$1.$3` to the type that the last argument belongs to. Returns that argument's index. */
static int find_argument(struct reading *reading, const struct yaml_node *term,
                         struct type **type) {
  *type = reading->object.type;
  const char *next = term->text;
  while (*next == '$') {
    next++;
    if (*next == 'T') /* `$T1` is another spelling of `$1` */
      next++;
    char *end;
    long number = strtol(next, &end, 10);
    if (number < 1 || number > INT16_MAX)
      break;
    int index = (int)number - 1;
    if (!type_template_argument(reading->program, *type, index))
      break;
    if (*end == '\0')
      return index;
    if (*end != '.')
      break;
    *type = type_argument(reading->program, *type, index);
    next = end + 1;
  }
  reading_misfit(reading, term, "%.200s has no template argument %s; the first is $1",
                 reading->object.type->name, term->text);
  return 0;
}

struct type *term_type(struct reading *reading, const struct yaml_node *term) {
  struct type *type;
  int index = find_argument(reading, term, &type);
  return type_argument(reading->program, type, index);
}

int64_t term_number(struct reading *reading, const struct yaml_node *term,
                    const char **enumerator) {
  struct program *program = reading->program;
  struct type *type = type_from_handle(program, 0);
  int64_t number = 0;
  if (*term->text == '$') {
    int index = find_argument(reading, term, &type);
    if (!type_argument_number(program, type, index, &number))
      reading_misfit(reading, term, "%s of %.200s is not a number", term->text, type->name);
    if (enumerator)
      type = type_argument(program, type, index);
  } else if (!term_is_literal(term->text, &number)) {
    struct value value = term_value(reading, term);
    if (!value_is_integer(value))
      reading_misfit(reading, term, "%s is %.200s, not an integer", term->text, value.type->name);
    number = reading->misfit.kind == ERROR_NONE ? value_integer(program, value) : 0;
    type = value.type;
  }
  if (enumerator)
    *enumerator = type_enumerator_name(program, type, number);
  return number;
}
