/* The name of a type as a cast has it, such as `const at::Tensor *` or `float (*)[3]`. */
#pragma once

#include "base/arena.h"
#include "grammar/lexer.h"

#include <stdint.h>

enum { DERIVATION_LIMIT = 16 };

/* One step from a type to a pointer to it, a reference to it, or an array of it. */
struct derivation {
  enum { DERIVE_POINTER, DERIVE_REFERENCE, DERIVE_ARRAY } kind;
  uint64_t count; /* of an array */
};

struct type_spelling {
  /* Without qualifiers. One of C's own is in a standard form, such as `unsigned long`. */
  const char *base;
  const char *keyword;                             /* `struct` or the like before it, or null */
  struct derivation derivations[DERIVATION_LIMIT]; /* from the base outward */
  int derivation_count;
  bool could_be_variable; /* its text is an expression too, as `n` and `v[3]` are */
  const char *end;        /* in the text */
};

/* Reads as much as makes a type, from `at` on in `text`. Null if no type could start there. Nothing
 * is looked up, so any name will do as its base. */
const struct type_spelling *type_spelling_read(struct arena *arena, const char *text,
                                               const char *at);

/* Where the name that starts with `first` ends, with its scopes: `ns::Box<int>::count`. Template
 * arguments count only if a scope follows, or if `is_type`, since `a < b` may be a comparison. */
const char *scoped_name_end(const char *text, struct token first, bool is_type);
