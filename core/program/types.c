#include "program/types.h"

#include "base/host.h"
#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NESTING_LIMIT = 24, MEMBER_LIMIT = 4096 };

#define ASK_HOST(program, callback, ...)                                                           \
  HOST_CALL(&(program)->host, &(program)->request->error, &call, callback, __VA_ARGS__)

/* Types are cached for the whole request, so they must not be in a scratch arena. */
static struct arena *type_arena(struct program *program) {
  return &program->request->results;
}

static const char *copy_name(struct program *program, const char *name) {
  struct arena *arena = type_arena(program);
  return string_printable(arena, arena_copy(arena, name, strnlen(name, TL_NAME_MAX)));
}

/* Template arguments are read from the name, so one that was cut must not pass for a whole one. */
static const char *whole_name(struct program *program, tl_type handle, const char *start) {
  if (strnlen(start, TL_NAME_MAX) < TL_NAME_MAX - 1)
    return copy_name(program, start);
  struct arena *arena = type_arena(program);
  struct tl_call call;
  char name[TYPE_NAME_LIMIT] = "";
  if (!ASK_HOST(program, name_type, handle, name, sizeof name))
    return arena_format(arena, "%s...", copy_name(program, start));
  return string_printable(arena, arena_copy(arena, name, strnlen(name, sizeof name)));
}

struct type *type_from_handle(struct program *program, tl_type handle) {
  if (!program->types) {
    program->types = ARENA_NEW(type_arena(program), struct address_map, 1);
    *program->types = address_map_create(type_arena(program));
  }
  uint64_t key = handle ? handle : UINT64_MAX; /* a map has no key 0 */
  struct type *known = address_map_get_pointer(program->types, key);
  if (known)
    return known;
  struct tl_call call;
  struct tl_type_info info = {0};
  if (!handle || !ASK_HOST(program, describe_type, handle, &info))
    info = (struct tl_type_info){0};
  struct type *type = ARENA_NEW(type_arena(program), struct type, 1);
  *type = (struct type){.handle = handle,
                        .kind = (enum tl_type_kind)info.kind,
                        .size = info.size,
                        .name = whole_name(program, handle, info.name),
                        .member_count = MIN(info.member_count, MEMBER_LIMIT),
                        .target_handle = info.target};
  address_map_put_pointer(program->types, key, type);
  return type;
}

struct type *type_find(struct program *program, const char *name) {
  struct tl_call call;
  tl_type handle = 0;
  if (!ASK_HOST(program, find_type, name, &handle))
    handle = 0;
  return type_from_handle(program, handle);
}

struct type *type_create(struct program *program, enum tl_type_kind kind, uint64_t size,
                         const char *name) {
  struct type *type = ARENA_NEW(program->request->arena, struct type, 1);
  *type = (struct type){.kind = kind, .size = size, .name = name};
  return type;
}

struct type *type_pointer_to(struct program *program, struct type *target) {
  const char *name = arena_format(program->request->arena, "%.1000s *", target->name);
  struct type *pointer = type_create(program, TL_TYPE_POINTER, sizeof(uint64_t), name);
  pointer->target = target;
  return pointer;
}

struct type *type_array_of(struct program *program, struct type *element, uint64_t count) {
  const char *name =
      arena_format(program->request->arena, "%.1000s [%" PRIu64 "]", element->name, count);
  struct type *array = type_create(program, TL_TYPE_ARRAY, count * element->size, name);
  array->target = element;
  return array;
}

struct type *type_target(struct program *program, const struct type *type) {
  return type->target ? type->target : type_from_handle(program, type->target_handle);
}

const struct member *type_members(struct program *program, struct type *type) {
  if (type->members)
    return type->members;
  type->members = ARENA_NEW(type_arena(program), struct member, type->member_count);
  for (uint32_t i = 0; i < type->member_count; i++) {
    struct tl_call call;
    struct tl_member member = {0};
    if (!ASK_HOST(program, describe_member, type->handle, i, &member))
      member = (struct tl_member){0};
    type->members[i] = (struct member){.name = copy_name(program, member.name),
                                       .type = member.type,
                                       .position = member.position,
                                       .bit_size = member.bit_size,
                                       .is_base = member.is_base};
  }
  return type->members;
}

static bool find_by_name(struct program *program, struct type *type, const char *name,
                         bool inside_any_member, int nesting, struct member *found) {
  if (type->kind != TL_TYPE_STRUCT || nesting > NESTING_LIMIT)
    return false;
  const struct member *members = type_members(program, type);
  for (uint32_t i = 0; i < type->member_count; i++)
    if (members[i].type && !members[i].is_base && string_equals(members[i].name, name)) {
      *found = members[i];
      return true;
    }
  for (uint32_t i = 0; i < type->member_count; i++) {
    bool is_anonymous = !*members[i].name;
    if (!inside_any_member && !members[i].is_base && !is_anonymous)
      continue;
    struct type *inner = type_from_handle(program, members[i].type);
    if (find_by_name(program, inner, name, inside_any_member, nesting + 1, found)) {
      found->position += members[i].position;
      return true;
    }
  }
  return false;
}

static bool follow_path(struct program *program, struct type *type, char *path,
                        struct member *found) {
  int64_t position = 0;
  while (path) {
    const char *step = strsep(&path, ".");
    bool inside_any_member = *step == '~';
    const char *name = inside_any_member ? step + 1 : step;
    if (!find_by_name(program, type, name, inside_any_member, 0, found))
      return false;
    position += found->position;
    type = type_from_handle(program, found->type);
  }
  found->position = position;
  return true;
}

bool type_find_member(struct program *program, struct type *type, const char *path,
                      struct member *found) {
  char *choices = arena_copy(program->request->arena, path, strlen(path));
  while (choices)
    if (follow_path(program, type, strsep(&choices, "|"), found))
      return true;
  return false;
}

const char *type_template_argument(struct program *program, const struct type *type, int index) {
  const char *opening = strchr(type->name, '<');
  if (!opening)
    return NULL;
  const char *start = opening + 1;
  int depth = 0;
  for (const char *c = start; *c && depth >= 0; c++) {
    if (*c == '<' || *c == '(')
      depth++;
    if (*c == '>' || *c == ')')
      depth--;
    bool ends_argument = depth < 0 || (depth == 0 && *c == ',');
    if (!ends_argument)
      continue;
    if (index == 0)
      return string_trim(program->request->arena, start, (size_t)(c - start));
    index--;
    start = c + 1;
  }
  return NULL;
}

struct type *type_argument(struct program *program, const struct type *type, int index) {
  struct tl_call call;
  tl_type handle = 0;
  if (type->handle &&
      ASK_HOST(program, describe_argument, type->handle, (uint32_t)index, &handle) && handle)
    return type_from_handle(program, handle);
  /* A type that is only declared has no arguments but those in its name. */
  const char *name = type_template_argument(program, type, index);
  return name ? type_find(program, name) : type_from_handle(program, 0);
}

static const char *without_scope(const char *name) {
  const char *colon = strrchr(name, ':');
  return colon ? colon + 1 : name;
}

bool type_argument_number(struct program *program, const struct type *type, int index,
                          int64_t *number) {
  const char *text = type_template_argument(program, type, index);
  if (!text)
    return false;
  if (*text == '(' && strrchr(text, ')')) /* an enumerator, as `(Order)1` */
    text = strrchr(text, ')') + 1;
  char *end;
  *number =
      (int64_t)strtoull(text, &end, 0); /* which wraps a negative one, and keeps a large one */
  if (end > text)
    return end[strspn(end, "uUlL")] == '\0';
  if (string_equals(text, "true") || string_equals(text, "false")) {
    *number = string_equals(text, "true");
    return true;
  }
  return type_enumerator_value(program, type_argument(program, type, index), text, number);
}

const char *type_enumerator_name(struct program *program, struct type *type, int64_t value) {
  if (type->kind != TL_TYPE_ENUM)
    return NULL;
  /* Only the enum's own bits are compared, since its sign is not known. */
  unsigned width = type->size ? 8 * (unsigned)type->size : 64;
  const struct member *members = type_members(program, type);
  for (uint32_t i = 0; i < type->member_count; i++)
    if (low_bits((uint64_t)members[i].position, width) == low_bits((uint64_t)value, width))
      return without_scope(members[i].name);
  return NULL;
}

bool type_enumerator_value(struct program *program, struct type *type, const char *name,
                           int64_t *value) {
  if (type->kind != TL_TYPE_ENUM)
    return false;
  const struct member *members = type_members(program, type);
  for (uint32_t i = 0; i < type->member_count; i++)
    if (string_equals(without_scope(members[i].name), without_scope(name))) {
      *value = members[i].position;
      return true;
    }
  return false;
}
