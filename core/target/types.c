#include "target/types.h"

#include "base/numbers.h"
#include "base/text.h"
#include "target/host.h"
#include "target/memory.h"

#include <stdlib.h>
#include <string.h>

enum { NESTING_LIMIT = 24, MEMBER_LIMIT = 4096 };

static const char *copy_name(struct target *target, const char *name) {
  return string_printable(&target->arena,
                          arena_copy(&target->arena, name, strnlen(name, TL_NAME_MAX)));
}

struct type *type_from_handle(struct target *target, tl_type handle) {
  for (struct type *known = target->types; known; known = known->next)
    if (known->handle == handle)
      return known;
  struct tl_call call;
  struct tl_type_info info = {0};
  if (!handle || !HOST_CALL(target, &call, describe_type, handle, &info))
    info = (struct tl_type_info){0};
  struct type *type = ARENA_NEW(&target->arena, struct type, 1);
  *type = (struct type){.next = target->types,
                        .handle = handle,
                        .target_handle = info.target,
                        .kind = (enum tl_type_kind)info.kind,
                        .size = info.size,
                        .name = copy_name(target, info.name),
                        .member_count = MIN(info.member_count, MEMBER_LIMIT)};
  return target->types = type;
}

struct type *type_find(struct target *target, const char *name) {
  struct tl_call call;
  tl_type handle = 0;
  return type_from_handle(target, HOST_CALL(target, &call, find_type, name, &handle) ? handle : 0);
}

struct type *type_target(struct target *target, const struct type *type) {
  return type_from_handle(target, type->target_handle);
}

const struct member *type_members(struct target *target, struct type *type) {
  if (type->members)
    return type->members;
  type->members = ARENA_NEW(&target->arena, struct member, type->member_count);
  for (uint32_t i = 0; i < type->member_count; i++) {
    struct tl_call call;
    struct tl_member member = {0};
    if (!HOST_CALL(target, &call, describe_member, type->handle, i, &member))
      member = (struct tl_member){0};
    type->members[i] = (struct member){copy_name(target, member.name), member.type, member.position,
                                       member.bit_size, member.is_base};
  }
  return type->members;
}

static bool find_step(struct target *target, struct type *type, const char *name, bool deep,
                      int nesting, struct member *found) {
  if (type->kind != TL_TYPE_STRUCT || nesting > NESTING_LIMIT)
    return false;
  const struct member *members = type_members(target, type);
  for (uint32_t i = 0; i < type->member_count; i++)
    if (members[i].type && !members[i].is_base && string_equals(members[i].name, name)) {
      *found = members[i];
      return true;
    }
  for (uint32_t i = 0; i < type->member_count; i++)
    if ((deep || members[i].is_base || !*members[i].name) &&
        find_step(target, type_from_handle(target, members[i].type), name, deep, nesting + 1,
                  found)) {
      found->position += members[i].position;
      return true;
    }
  return false;
}

static bool follow_path(struct target *target, struct type *type, char *path,
                        struct member *found) {
  int64_t position = 0;
  for (const char *step; (step = strsep(&path, "."));) {
    bool deep = *step == '~';
    if (!find_step(target, type, step + deep, deep, 0, found))
      return false;
    position += found->position;
    type = type_from_handle(target, found->type);
  }
  found->position = position;
  return true;
}

bool type_find_member(struct target *target, struct type *type, const char *path,
                      struct member *found) {
  char *choices = arena_copy(&target->arena, path, strlen(path));
  for (char *choice; (choice = strsep(&choices, "|"));)
    if (follow_path(target, type, choice, found))
      return true;
  return false;
}

const char *type_template_argument(struct target *target, const struct type *type, int index) {
  const char *start = strchr(type->name, '<');
  int depth = 0;
  for (const char *c = start ? ++start : ""; *c && depth >= 0; c++) {
    depth += (*c == '<' || *c == '(') - (*c == '>' || *c == ')');
    if (depth < 0 || (depth == 0 && *c == ',')) {
      if (index-- == 0)
        return string_trim(&target->arena, start, (size_t)(c - start));
      start = c + 1;
    }
  }
  return NULL;
}

struct type *type_argument(struct target *target, const struct type *type, int index) {
  struct tl_call call;
  tl_type handle = 0;
  if (HOST_CALL(target, &call, describe_argument, type->handle, (uint32_t)index, &handle) && handle)
    return type_from_handle(target, handle);
  /* A type that is only declared has no arguments but those in its name. */
  const char *name = type_template_argument(target, type, index);
  return name ? type_find(target, name) : type_from_handle(target, 0);
}

static const char *without_scope(const char *name) {
  return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

bool type_argument_number(struct target *target, const struct type *type, int index,
                          int64_t *number) {
  const char *text = type_template_argument(target, type, index);
  if (!text)
    return false;
  if (*text == '(' && strrchr(text, ')')) /* an enumerator, as `(Order)1` */
    text = strrchr(text, ')') + 1;
  char *end;
  *number = strtoll(text, &end, 0);
  if (end > text)
    return !end[strspn(end, "uUlL")];
  *number = string_equals(text, "true");
  if (*number || string_equals(text, "false"))
    return true;
  struct type *kind = type_argument(target, type, index);
  for (uint32_t i = 0; kind->kind == TL_TYPE_ENUM && i < kind->member_count; i++)
    if (string_equals(without_scope(type_members(target, kind)[i].name), without_scope(text))) {
      *number = kind->members[i].position;
      return true;
    }
  return false;
}

const char *type_enumerator_name(struct target *target, struct type *type, int64_t value) {
  unsigned width = type->size ? 8 * (unsigned)type->size : 64; /* its sign is not known */
  for (uint32_t i = 0; type->kind == TL_TYPE_ENUM && i < type->member_count; i++)
    if (low_bits((uint64_t)(type_members(target, type)[i].position ^ value), width) == 0)
      return without_scope(type->members[i].name);
  return NULL;
}

struct value value_from_host(struct target *target, const struct tl_value *value) {
  size_t size = MIN(value->byte_count, sizeof value->bytes);
  const char *bytes = arena_copy(&target->arena, (const char *)value->bytes, size);
  return (struct value){type_from_handle(target, value->type),
                        size ? memory_lend(target, bytes, size) : value->address};
}

bool value_evaluate(struct target *target, const char *expression, struct value *value) {
  struct tl_call call;
  struct tl_value result = {0};
  if (!target_ok(target))
    return false;
  if (!HOST_CALL(target, &call, evaluate, expression, &result))
    return target_refuse(target, "%s", string_printable(&target->arena, call.message));
  *value = value_from_host(target, &result);
  return true;
}

bool value_is_integer(struct value value) {
  enum tl_type_kind kind = value.type->kind;
  return value.type->size > 0 && (kind == TL_TYPE_BOOL || kind == TL_TYPE_SIGNED ||
                                  kind == TL_TYPE_UNSIGNED || kind == TL_TYPE_ENUM);
}

static int64_t extend(const struct type *type, uint64_t bits, unsigned count) {
  bool is_signed = type->kind == TL_TYPE_SIGNED && count > 0;
  return is_signed ? sign_extend(bits, MIN(count, 64)) : (int64_t)low_bits(bits, count);
}

int64_t value_integer(struct target *target, struct value value) {
  uint64_t bits = memory_unsigned(target, value.address, value.type->size);
  return extend(value.type, bits, 8 * (unsigned)value.type->size);
}

bool value_member(struct target *target, struct value value, const char *path,
                  struct value *member) {
  struct member found;
  if (!type_find_member(target, value.type, path, &found))
    return false;
  *member = (struct value){type_from_handle(target, found.type),
                           value.address + (uint64_t)found.position / 8};
  if (found.bit_size) {
    unsigned shift = (unsigned)found.position % 8;
    uint64_t bits = memory_unsigned(target, member->address, (shift + found.bit_size + 7) / 8);
    int64_t *copy = ARENA_NEW(&target->arena, int64_t, 1);
    *copy = extend(member->type, bits >> shift, found.bit_size);
    member->address = memory_lend(target, copy, sizeof *copy);
  }
  if (member->type->kind == TL_TYPE_REFERENCE)
    *member = value_target(target, *member);
  return true;
}

struct value value_pointer_to(struct target *target, struct value value) {
  struct type *pointer = ARENA_NEW(&target->arena, struct type, 1);
  *pointer = (struct type){.target_handle = value.type->handle,
                           .kind = TL_TYPE_POINTER,
                           .size = sizeof value.address,
                           .name = arena_format(&target->arena, "%s *", value.type->name)};
  const char *bytes =
      arena_copy(&target->arena, (const char *)&value.address, sizeof value.address);
  return (struct value){pointer, memory_lend(target, bytes, sizeof value.address)};
}

struct value value_target(struct target *target, struct value value) {
  return (struct value){type_target(target, value.type), memory_word(target, value.address)};
}
