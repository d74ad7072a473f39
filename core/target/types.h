/* The host's types and values. They last for one request. */
#pragma once

#include "target/target.h"

struct type {
  struct type *next;
  tl_type handle, target_handle;
  enum tl_type_kind kind;
  uint64_t size; /* 0 if incomplete */
  const char *name;
  uint32_t member_count;
  struct member *members; /* read on first use */
};

struct member {
  const char *name;
  tl_type type;
  int64_t position; /* the offset in bits, or an enumerator's value */
  uint32_t bit_size;
  bool is_base;
};

/* Something in the target's memory, or lent to it. */
struct value {
  struct type *type;
  uint64_t address;
};

/* These never return null: a type that cannot be had is incomplete and has no name. */
struct type *type_from_handle(struct target *target, tl_type handle);
struct type *type_find(struct target *target, const char *name);
struct type *type_target(struct target *target, const struct type *type);

const struct member *type_members(struct target *target, struct type *type);

/* Follows a path such as `a.b` through bases and anonymous unions. A step written `~b` is looked
 * for inside other members too, and `a|b` tries each path in turn. The result's position is
 * relative to `type`. */
bool type_find_member(struct target *target, struct type *type, const char *path,
                      struct member *found);

/* The text of a template argument, from the type's name. Null if there are not so many. */
const char *type_template_argument(struct target *target, const struct type *type, int index);
/* The argument itself, or its type if it is a value. Its name is whole, whereas gcc leaves default
 * arguments out of the text above. */
struct type *type_argument(struct target *target, const struct type *type, int index);
/* False if that argument is not an integer, a bool or an enumerator. */
bool type_argument_number(struct target *target, const struct type *type, int index,
                          int64_t *number);

/* Without its scope. Null if the enum has no such value. */
const char *type_enumerator_name(struct target *target, struct type *type, int64_t value);

struct value value_from_host(struct target *target, const struct tl_value *value);
bool value_evaluate(struct target *target, const char *expression, struct value *value);

/* Reads an integer, bool, enum or pointer. */
int64_t value_integer(struct target *target, struct value value);
bool value_is_integer(struct value value);

/* A member, found as by type_find_member. A reference is followed. Sets no error if absent. */
bool value_member(struct target *target, struct value value, const char *path,
                  struct value *member);

/* `&value`. */
struct value value_pointer_to(struct target *target, struct value value);

/* What a pointer or reference refers to. */
struct value value_target(struct target *target, struct value value);
