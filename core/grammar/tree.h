/* An expression after parsing. It lives in the request's arena, and points into its text. */
#pragma once

#include "grammar/scalar.h"
#include "grammar/type_spelling.h"

enum node_kind {
  NODE_NUMBER,      /* `scalar`; and `name` if it is a word, such as `nan` */
  NODE_STRING,      /* `name` is what stands between the quotes */
  NODE_NAME,        /* `name` is whole: `x`, `ns::x`, `$1` */
  NODE_NONE,        /* Python's; also a part of a slice that is left out */
  NODE_ELLIPSIS,    /* `...` */
  NODE_GROUP,       /* (subject) */
  NODE_UNARY,       /* operation subject */
  NODE_BINARY,      /* subject operation items[0] */
  NODE_CONDITIONAL, /* subject ? items[0] : items[1] */
  NODE_CAST,        /* (type)subject */
  NODE_SIZEOF_TYPE, /* sizeof(type) */
  NODE_MEMBER,      /* subject.name */
  NODE_METHOD,      /* subject.name<type>(items...), where the type may be null */
  NODE_SUBSCRIPT,   /* subject[items[0]]; several indices are one tuple */
  NODE_SLICE,       /* items[0]:items[1]:items[2], of which the last may be absent */
  NODE_LIST,        /* [items...] or {items...} */
  NODE_TUPLE,       /* (items...), or items that only commas join */
};

struct node {
  enum node_kind kind;
  const char *start, *end; /* where it was written */
  const char *text;        /* a copy of that, for messages */

  const struct node *subject;
  const struct node **items;
  int item_count;

  enum operation operation;
  struct scalar scalar;
  const char *name;
  const struct type_spelling *type;
  bool is_arrow;       /* a member or method was written with `->` */
  bool keeps_the_bits; /* the cast is a reinterpret_cast */
};
