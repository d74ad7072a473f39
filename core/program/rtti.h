/* The class of a polymorphic C++ object, from the type information behind its vtable. Stripped
 * libraries keep this. */
#pragma once

#include "program/program.h"

enum { LINEAGE_LIMIT = 8 };

/* It belongs to the program. */
struct class_info {
  struct class_info *next;
  uint64_t vtable;
  int depth;                          /* how many of `lineage` are filled in */
  const char *lineage[LINEAGE_LIMIT]; /* the class, its first base, that one's, and so on */
};

/* Never null. If there is no such object at `object`, sets an error and the name is empty. */
const struct class_info *rtti_class_of(struct program *program, uint64_t object);

static inline const char *class_name(const struct class_info *info) {
  return info->lineage[0];
}

/* Whether `name` is the class or one in its lineage. */
bool class_is_a(const struct class_info *info, const char *name);

/* Whether there is an object of class `base`, or one derived from it, at `object`. The address may
 * be wild, which sets no error. Memory that a core lacks does set one. */
bool rtti_is_a(struct program *program, uint64_t object, const char *base);

/* As rtti_class_of, but it is an error if the class is not `base` or derived from it. */
const struct class_info *rtti_require(struct program *program, uint64_t object, const char *base);

/* Returns where the part of class `base` lies in the object that `object` is a part of. Unlike a
 * lineage, this goes through every base, and virtual ones too. It is an error if there is no such
 * object or base, and the result is then 0. */
uint64_t rtti_require_base(struct program *program, uint64_t object, const char *base);

/* Returns the start of the whole object that the polymorphic `object` is a part of. */
uint64_t rtti_whole_object(struct program *program, uint64_t object);

/* The C++ name of a mangled type or symbol, in `arena`. Null if it is neither. */
const char *rtti_demangle(struct arena *arena, const char *mangled);
