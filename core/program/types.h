/* C and C++ types, as the debugger describes them. They last for one request.
 *
 * No function here returns a null type, or sets an error other than an interrupt. A type that
 * cannot be had is incomplete: its size is 0 and its name is empty. */
#pragma once

#include "program/program.h"

/* In bytes. Only the start of a longer name is known, and `...` follows that. */
enum { TYPE_NAME_LIMIT = 32 << 10 };

struct type {
  tl_type handle; /* the host's; 0 for a type that we made */
  enum tl_type_kind kind;
  uint64_t size;    /* 0 if incomplete */
  const char *name; /* without typedefs and qualifiers, and made printable */
  uint32_t member_count;
  struct member *members; /* use type_members, which reads them */
  tl_type target_handle;  /* use type_target for these two */
  struct type *target;
};

/* A base, a data member or an enumerator. */
struct member {
  const char *name;
  tl_type type;     /* 0 for a static member or a virtual base, which have no fixed place */
  int64_t position; /* the offset in bits, or an enumerator's value */
  uint32_t bit_size;
  bool is_base;
};

/* Handle 0 gives the incomplete type, for a value whose type does not matter. */
struct type *type_from_handle(struct program *program, tl_type handle);

/* By its whole name, such as `c10::TensorImpl`. */
struct type *type_find(struct program *program, const char *name);

/* Types of our own, which need no debugger. */
struct type *type_create(struct program *program, enum tl_type_kind kind, uint64_t size,
                         const char *name);
struct type *type_pointer_to(struct program *program, struct type *target);
struct type *type_array_of(struct program *program, struct type *element, uint64_t count);

/* What a pointer, a reference or an array refers to, or the integer that an enum is stored as. */
struct type *type_target(struct program *program, const struct type *type);

/* Its `member_count` members, bases first. */
const struct member *type_members(struct program *program, struct type *type);

/* Follows a path such as `a.b` through bases and anonymous unions, and returns whether it leads to
 * a member. A step written `~b` is looked for inside other members too, and `a|b` tries each path
 * in turn. The position in `found` is relative to `type`. */
bool type_find_member(struct program *program, struct type *type, const char *path,
                      struct member *found);

/* The text of a template argument, from the type's name. Null if there are not so many. */
const char *type_template_argument(struct program *program, const struct type *type, int index);

/* The argument itself, or its type if it is a value. Its name is whole, whereas gcc leaves default
 * arguments out of the text above. */
struct type *type_argument(struct program *program, const struct type *type, int index);

/* False if that argument is not an integer, a bool or an enumerator. */
bool type_argument_number(struct program *program, const struct type *type, int index,
                          int64_t *number);

/* The name, without its scope, of the enumerator with this value. Null if there is none. */
const char *type_enumerator_name(struct program *program, struct type *type, int64_t value);

/* The reverse. False if `type` is no enum, or has no enumerator of that name. */
bool type_enumerator_value(struct program *program, struct type *type, const char *name,
                           int64_t *value);
