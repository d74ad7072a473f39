/* A node's path as text. A name is offered only if looking it up leads back to the same object:
 * each variable and attribute in it is checked the way that an expression would resolve it. */
#pragma once

#include "search/heap.h"

/* What only the evaluator of expressions can say. */
struct name_judge {
  /* Whether an expression would leave `name` to Python. It would not if the debugger has a variable
   * of that name, or the grammar a word. */
  bool (*is_free)(const void *context, const char *name);
  /* As module_paths_list, in expr/module_paths.h. */
  struct array (*list_module_paths)(const void *context, const struct array *found);
  const void *context;
};

struct speller {
  struct python *python;
  struct name_judge judge;
  struct address_map spellings; /* of the nodes that others go through */
};

struct spelling {
  const char *text;   /* printable */
  bool is_expression; /* if not, it says in words where the object is */
};

struct speller speller_create(struct python *python, struct name_judge judge);

/* Whether the variable can be named, as far as Python's own scopes go. */
bool spelling_reaches_root(struct speller *speller, const struct root *root);

/* For a node whose tie is a root, a step or TIE_DEEP. The text lasts as long as the request's
 * arena. */
struct spelling spelling_of(struct speller *speller, const struct heap_node *node);

/* Returns what a step adds to an expression for `from`, or null if none can take it. */
const char *spelling_of_step(struct speller *speller, const struct heap_node *from,
                             const struct step *step);
