/* Cutting the text of an expression into tokens. There is no state: a token is found from where the
 * last one ended, so the parser can look ahead and go back freely. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum token_kind {
  TOKEN_END,
  TOKEN_NAME,   /* `x`, `$1`, `$rdi`; also the digits after a member's dot, as in `layers.3` */
  TOKEN_NUMBER, /* a digit and whatever could belong with it; grammar/literal.h says if it is one */
  TOKEN_STRING, /* with its quotes, of either kind */
  TOKEN_SYMBOL, /* an operator or a bracket, or a single character that is nothing else */
};

struct token {
  enum token_kind kind;
  const char *start, *end; /* in the text */
};

/* The token that starts at `at`, or after the spaces there. `text` is the start of the whole. */
struct token token_at(const char *text, const char *at);

/* Whether it is the name or symbol that is spelled so. */
bool token_is(struct token token, const char *spelling);

/* Whether it is one of `spellings`, which end with null. */
bool token_is_any(struct token token, const char *const *spellings);

static inline size_t token_length(struct token token) {
  return (size_t)(token.end - token.start);
}
