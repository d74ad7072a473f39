/* The class of a polymorphic C++ object, from its vtable. Stripped libraries keep this. */
#pragma once

#include "target/target.h"

enum { LINEAGE_LIMIT = 8 };

struct class_info {
  struct class_info *next;
  uint64_t vtable;
  int depth;
  const char *lineage[LINEAGE_LIMIT]; /* the class, its first base, that one's, and so on */
};

/* Never null. When the object has no class, there is an error and the name is empty. */
const struct class_info *rtti_class_of(struct target *target, uint64_t object);

static inline const char *class_name(const struct class_info *info) {
  return info->lineage[0];
}

bool class_is_a(const struct class_info *info, const char *name);

/* Whether there is such an object at all, and it is one. No is not an error. */
bool rtti_is_a(struct target *target, uint64_t object, const char *base);

/* As rtti_class_of, but it is an error if the class is not `base` or derived from it. */
const struct class_info *rtti_require(struct target *target, uint64_t object, const char *base);

/* Of a type or a symbol. Null if it is neither. */
const char *rtti_demangle(struct arena *arena, const char *mangled);
