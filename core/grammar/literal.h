/* Numbers as people type them. */
#pragma once

#include "grammar/lexer.h"
#include "grammar/scalar.h"

/* Reads a TOKEN_NUMBER: `3`, `0x10`, `010`, `0b11`, `7ul`, `1'000`, `1_000`, `2.5`, `1e-3f`, `2j`.
 * An integer has the type that C gives it, and one too large for any is a real. False if the token
 * is none of these. */
bool literal_read_number(struct token token, struct scalar *scalar);

/* Reads one of the words `true`, `false`, `nan`, `inf` and `infinity`, in either case, or `nullptr`
 * or `NULL`. False if `word` is none of them. */
bool literal_read_word(const char *word, struct scalar *scalar);

/* Reads a TOKEN_STRING that is a character, such as `'a'` or `'\n'`. False if it is another. */
bool literal_read_character(struct token token, struct scalar *scalar);

/* If all of `text` is one string between quotes, returns what Python would make of it, in UTF-8 and
 * in `arena`. Otherwise returns null. */
const char *literal_read_string(struct arena *arena, const char *text);
