/* From the text of an EXPR to its tree. There is one grammar for every host: C's expressions
 * without those that change or run anything, and Python's indices between brackets.
 * docs/expressions.md describes it for users.
 *
 * Each function returns null, with an error that names the cause, for text that it cannot parse. */
#pragma once

#include "grammar/tree.h"

/* Two things in the grammar depend on what a name is. `(a) - b` is a cast if `a` is a type, and
 * `t[a::b]` is a slice if `a` is a variable. Neither function may leave an error behind. */
struct grammar {
  struct request *request;
  bool (*is_type)(const void *context, const struct type_spelling *type);
  bool (*is_variable)(const void *context, const char *name);
  const void *context;
  /* A member may be written with its base, as in `a.Base::b`. That rules out the slice `[a.b::c]`.
   */
  bool members_have_scopes;
};

/* All of `text` as one expression. */
const struct node *parse_expression(const struct grammar *grammar, const char *text);

/* All of `text` as expressions between commas, which gives a NODE_TUPLE even if there is one. */
const struct node *parse_list(const struct grammar *grammar, const char *text);

/* As much of the start of `text` as makes an expression. `rest` receives the next token. */
const struct node *parse_start(const struct grammar *grammar, const char *text, struct token *rest);

/* The same, but it stops at a comparison, or at any operator that binds more loosely than one. */
const struct node *parse_comparand(const struct grammar *grammar, const char *text,
                                   struct token *rest);

/* Sets the error for a token that should not be where it is in `text`. Returns false. */
bool parse_refuse_token(struct request *request, const char *text, struct token token);
