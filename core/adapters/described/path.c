#include "adapters/described/path.h"

#include "adapters/described/syntax.h"
#include "adapters/type_name.h"
#include "base/text.h"
#include "grammar/type_spelling.h"

#include <stdlib.h>
#include <string.h>

enum { NESTING_LIMIT = 8, LISTING_LIMIT = 600 };

struct trial trial_begin(struct reading *reading) {
  return (struct trial){.reading = reading, .attempt = attempt_begin(reading->program->request)};
}

bool trial_end(struct trial trial, bool is_last) {
  bool fits = reading_fits(trial.reading);
  if (!fits && !is_last) {
    trial.reading->misfit.kind = ERROR_NONE;
    attempt_end(trial.attempt, ERRORS_OF_ANY_KIND);
  }
  return fits;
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

/* A glob may leave out the base's own scopes. */
static bool is_called(struct arena *arena, const struct type *base, const char *glob) {
  const char *name = type_name_normalized(arena, base->name);
  const char *arguments = name + strcspn(name, "<");
  while (!type_name_matches(glob, name)) {
    name = strstr(name, "::");
    if (!name || name > arguments)
      return false;
    name += strlen("::");
  }
  return true;
}

/* The nearest base comes first. */
static bool find_base(struct program *program, const char *glob, int nesting, struct value *value) {
  if (value->type->kind != TL_TYPE_STRUCT || nesting >= NESTING_LIMIT)
    return false;
  const struct member *members = type_members(program, value->type);
  for (int goes_deeper = 0; goes_deeper <= 1; goes_deeper++) {
    for (uint32_t i = 0; i < value->type->member_count; i++) {
      if (!members[i].is_base)
        continue;
      struct value base = value_beside(*value, type_from_handle(program, members[i].type),
                                       (uint64_t)members[i].position / 8);
      if (goes_deeper ? find_base(program, glob, nesting + 1, &base)
                      : is_called(program->request->arena, base.type, glob)) {
        *value = base;
        return true;
      }
    }
  }
  return false;
}

/* Moves `value` to the base that `*name` starts with, if it has one, and `*name` past that. */
static bool take_base(struct reading *reading, const struct yaml_node *term, const char **name,
                      struct value *value) {
  struct arena *arena = reading->program->request->arena;
  const char *last_colon = strrchr(*name, ':');
  if (!last_colon || last_colon == *name)
    return true;
  const char *base = arena_copy(arena, *name, (size_t)(last_colon - 1 - *name));
  *name = last_colon + 1 + strspn(last_colon + 1, " ");
  if (!find_base(reading->program, type_name_normalized(arena, base), 0, value))
    return reading_misfit(reading, term, "%.200s has no base %s", value->type->name, base);
  return true;
}

static bool take_step(struct reading *reading, const struct yaml_node *term, const char *name,
                      struct value *value) {
  struct program *program = reading->program;
  int64_t position;
  if (syntax_is_literal(name, &position))
    return take_element(reading, term, position, value);
  value_follow(program, value);
  if (!take_base(reading, term, &name, value))
    return false;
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

static const char SEPARATORS[] = ".->[] ";

/* A base's template arguments have separators in them. */
static const char *end_of_step(const char *path, const char *step) {
  const char *end = step + strcspn(step, SEPARATORS);
  struct token first = token_at(path, step);
  const char *end_with_base = scoped_name_end(path, first, false);
  return end_with_base > first.end ? end_with_base : end;
}

struct value path_value(struct reading *reading, const struct yaml_node *term, const char *path) {
  struct value value = reading->object;
  for (const char *step = path + strspn(path, SEPARATORS); *step;) {
    const char *end = end_of_step(path, step);
    const char *name = arena_copy(reading->program->request->arena, step, (size_t)(end - step));
    if (!take_step(reading, term, name, &value))
      return value_untyped(reading->program, 0);
    step = end + strspn(end, SEPARATORS);
  }
  return value;
}

/* Follows `$1.$3` to the type that the last argument belongs to. Returns that argument's index. */
static int find_argument(struct reading *reading, const struct yaml_node *term, const char *path,
                         struct type **type) {
  *type = reading->object.type;
  const char *next = path;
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
                 reading->object.type->name, path);
  return 0;
}

struct type *path_type(struct reading *reading, const struct yaml_node *term, const char *path) {
  struct type *type;
  int index = find_argument(reading, term, path, &type);
  return type_argument(reading->program, type, index);
}

static struct described_number argument_number(struct reading *reading,
                                               const struct yaml_node *term, const char *path) {
  struct type *owner;
  int index = find_argument(reading, term, path, &owner);
  struct described_number number = {.type = type_argument(reading->program, owner, index)};
  if (!type_argument_number(reading->program, owner, index, &number.value))
    reading_misfit(reading, term, "%s of %.200s is not a number", path, owner->name);
  return number;
}

struct described_number path_number(struct reading *reading, const struct yaml_node *term,
                                    const char *path, bool may_be_pointer) {
  struct program *program = reading->program;
  if (*path == '$')
    return argument_number(reading, term, path);
  struct value value = path_value(reading, term, path);
  if (may_be_pointer && value_follow(program, &value))
    return (struct described_number){.value = (int64_t)value.address,
                                     .type = type_pointer_to(program, value.type)};
  if (!value_is_integer(value))
    reading_misfit(reading, term, "%s is %.200s, not an integer", path, value.type->name);
  return (struct described_number){
      .value = reading_fits(reading) ? value_integer(program, value) : 0, .type = value.type};
}
