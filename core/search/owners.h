/* From an address to the tensors that it belongs to, or else those nearest to it. */
#pragma once

#include "search/census.h"

enum relation {
  RELATION_ELEMENT,      /* the address is in one of its elements */
  RELATION_STORAGE,      /* it is in its storage, and we cannot tell whether in an element */
  RELATION_STORAGE_ONLY, /* it is in its storage, and in none of its elements */
  RELATION_OBJECT,       /* it is the address of the tensor itself */
  RELATION_PAST_END,     /* of its storage */
  RELATION_BEFORE_START,
};

struct owner {
  const struct census_entry *entry;
  enum relation relation;
  const int64_t *index;   /* of the element */
  int rank;               /* the length of `index` */
  bool is_beyond_storage; /* the tensor's shape reaches the element, but its storage does not */
  uint64_t distance;      /* past the end, where 0 is the first byte outside; or before the start */
};

/* It lives in the request's arena. */
struct owners {
  struct owner *items; /* those with an element there come first */
  size_t count;
  bool are_only_near; /* no tensor has the address, so these are the nearest on each side */
};

struct owners owners_find(const struct census *census, uint64_t pointer);

/* Returns whether the address is in this tensor's storage or elements, and if so says how. */
bool owners_relate(const struct census *census, const struct census_entry *entry, uint64_t pointer,
                   struct owner *owner);
