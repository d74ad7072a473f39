#include "grammar/lexer.h"

#include "base/text.h"

#include <string.h>

/* The longer come first. Assignments are here so that they can be refused by name. */
static const char *const LONG_SYMBOLS[] = {
    "<<=", ">>=", "//=", "...", "->", "::", "<<", ">>", "<=", ">=", "==", "!=", "&&",
    "||",  "//",  "++",  "--",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", NULL};

/* Text that is pasted from a web page has these. */
static const char NO_BREAK_SPACE[] = "\xc2\xa0";

static bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

static bool is_letter(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

static bool is_in_name(const char *at) {
  bool is_beyond_ascii = (unsigned char)*at > 0x7f && !string_starts_with(at, NO_BREAK_SPACE);
  return is_letter(*at) || is_digit(*at) || *at == '_' || *at == '$' || is_beyond_ascii;
}

static const char *skip_spaces(const char *at) {
  for (;;) {
    at += strspn(at, " \t\r\n");
    if (!string_starts_with(at, NO_BREAK_SPACE))
      return at;
    at += strlen(NO_BREAK_SPACE);
  }
}

static const char *skip_name(const char *at) {
  while (is_in_name(at))
    at++;
  return at;
}

/* Whether a member's name follows the dot, as in `0x5581d0.grad` or `0x5581d0.0`, and not the rest
 * of a number, as in `1.e3`, `1.f` or `0x1.ap2`. */
static bool member_follows(const char *dot, bool is_hexadecimal) {
  const char *word = dot + 1;
  if (!is_in_name(word) || (is_digit(*word) && !is_hexadecimal))
    return false;
  const char *marker = is_hexadecimal ? word + strspn(word, "0123456789abcdefABCDEF") : word;
  bool has_exponent = *marker && strchr(is_hexadecimal ? "pP" : "eE", *marker) &&
                      (is_digit(marker[1]) || marker[1] == '+' || marker[1] == '-');
  bool is_suffix = !is_hexadecimal && strchr("fFlLjJ", *word) && !is_in_name(word + 1);
  return !has_exponent && !is_suffix;
}

static const char *skip_number(const char *start) {
  bool is_hexadecimal = strncasecmp(start, "0x", 2) == 0;
  const char *exponent_letters = is_hexadecimal ? "pP" : "eE";
  const char *at = start + 1;
  for (;; at++) {
    if (*at == '.' && member_follows(at, is_hexadecimal))
      return at;
    bool is_exponents_sign = (*at == '+' || *at == '-') && strchr(exponent_letters, at[-1]);
    bool is_separator = *at == '\'' && is_in_name(at + 1);
    if (!is_in_name(at) && *at != '.' && !is_exponents_sign && !is_separator)
      return at;
  }
}

/* Null if the quote is never closed. */
static const char *skip_string(const char *start) {
  for (const char *at = start + 1; *at; at++) {
    if (*at == *start)
      return at + 1;
    if (*at == '\\' && at[1])
      at++;
  }
  return NULL;
}

/* Whether the dot at `dot` selects a member, rather than starting a number such as `.5`. */
static bool selects_member(const char *text, const char *dot) {
  return *dot == '.' && dot > text && (is_in_name(dot - 1) || dot[-1] == ']' || dot[-1] == ')') &&
         (unsigned char)dot[-1] != (unsigned char)NO_BREAK_SPACE[1];
}

static struct token make_token(enum token_kind kind, const char *start, const char *end) {
  return (struct token){.kind = kind, .start = start, .end = end};
}

struct token token_at(const char *text, const char *at) {
  at = skip_spaces(at);
  if (!*at)
    return make_token(TOKEN_END, at, at);
  bool is_member = at > text && selects_member(text, at - 1);
  bool is_fraction = *at == '.' && is_digit(at[1]) && !selects_member(text, at);
  if ((is_digit(*at) && !is_member) || is_fraction)
    return make_token(TOKEN_NUMBER, at, skip_number(at));
  if (is_in_name(at))
    return make_token(TOKEN_NAME, at, skip_name(at));
  const char *string_end = *at == '"' || *at == '\'' ? skip_string(at) : NULL;
  if (string_end)
    return make_token(TOKEN_STRING, at, string_end);
  for (const char *const *symbol = LONG_SYMBOLS; *symbol; symbol++)
    if (string_starts_with(at, *symbol))
      return make_token(TOKEN_SYMBOL, at, at + strlen(*symbol));
  return make_token(TOKEN_SYMBOL, at, at + 1);
}

bool token_is(struct token token, const char *spelling) {
  return *token.start == *spelling && strlen(spelling) == token_length(token) &&
         memcmp(token.start, spelling, token_length(token)) == 0;
}

bool token_is_any(struct token token, const char *const *spellings) {
  for (; *spellings; spellings++)
    if (token_is(token, *spellings))
      return true;
  return false;
}
