/* Choosing, of the many ways from a variable to an object, the one that its user would call it by.
 * The shortest is seldom that: it goes through whichever variable a loop has left behind. */
#pragma once

#include "search/heap.h"
#include "search/spelling.h"

/* Ties each node that an expression can reach, undoing any earlier choice. In order of preference:
 * a model's parameters and buffers as named_parameters() has them, their gradients, an optimizer's
 * state, the other attributes of modules, and then the shortest path from the best tier of roots.
 * A copy that FSDP has made of a parameter is left untied. */
void paths_choose(struct heap *heap, struct speller *speller);

/* Ties the nodes that only a set, a shadowed variable or the like leads to. */
void paths_choose_unwritten(struct heap *heap);
