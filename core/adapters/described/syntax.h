/* The text of a description's terms. A term has alternatives, with `|` between them, and each is a
 * literal, a path or a calculation. Nothing here needs the program. */
#pragma once

#include "grammar/tree.h"

/* Whether all of `text` is a decimal or hexadecimal integer, `true` or `false`. If so, `*number` is
 * its value. `*number` is overwritten either way. */
bool syntax_is_literal(const char *text, int64_t *number);

/* Returns the alternative that starts at `*rest`, without spaces around it, in `arena`. Moves
 * `*rest` to the next one, or makes it null after the last. */
const char *syntax_take_alternative(struct arena *arena, const char **rest);

/* Whether an alternative has an operator, and so is neither a literal nor a path. */
bool syntax_has_operator(const char *text);

/* Whether it could be followed as a path all the same, in which `-` and `>` only separate steps. */
bool syntax_may_be_path(const char *text);

/* Parses a calculation into `arena`. Returns null, with the cause in `error`, if it is not made of
 * only integers, paths and C's operators on them. */
const struct node *syntax_parse(struct arena *arena, const char *text, struct error *error);
