#include "grammar/type_spelling.h"

#include "base/text.h"
#include "grammar/literal.h"

#include <string.h>

static const char *const QUALIFIERS[] = {"const",      "volatile",     "restrict",
                                         "__restrict", "__restrict__", NULL};
static const char *const KEYWORDS[] = {"struct", "class", "union", "enum", NULL};
static const char *const BUILT_IN_WORDS[] = {"void", "bool",  "_Bool",  "char",   "short",    "int",
                                             "long", "float", "double", "signed", "unsigned", NULL};

struct reader {
  struct arena *arena;
  const char *text;
  struct token token; /* the next */
  struct type_spelling type;
};

static void move_to(struct reader *reader, const char *end) {
  reader->type.end = end;
  reader->token = token_at(reader->text, end);
}

static bool accept(struct reader *reader, const char *spelling) {
  if (!token_is(reader->token, spelling))
    return false;
  move_to(reader, reader->token.end);
  return true;
}

static void skip_qualifiers(struct reader *reader) {
  while (token_is_any(reader->token, QUALIFIERS)) {
    reader->type.could_be_variable = false;
    move_to(reader, reader->token.end);
  }
}

/* Past the `>` that closes the `<` at `opening`. Null if what follows cannot be template arguments.
 * It goes by characters, because `>>` closes two lists. */
static const char *skip_template_arguments(const char *opening) {
  int angles = 0;
  int parentheses = 0;
  for (const char *at = opening; *at && parentheses >= 0 && !strchr("=?|", *at); at++) {
    if (*at == '(' || *at == '[')
      parentheses++;
    else if (*at == ')' || *at == ']')
      parentheses--;
    else if (*at == '<' && parentheses == 0)
      angles++;
    else if (*at == '>' && parentheses == 0 && at[-1] != '-')
      angles--;
    if (angles == 0)
      return at + 1;
  }
  return NULL;
}

const char *scoped_name_end(const char *text, struct token first, bool is_type) {
  const char *end = token_is(first, "::") ? first.start : first.end;
  for (;;) {
    struct token next = token_at(text, end);
    const char *past_arguments = token_is(next, "<") ? skip_template_arguments(next.start) : NULL;
    if (past_arguments)
      next = token_at(text, past_arguments);
    struct token inner = token_at(text, next.end);
    if (!token_is(next, "::") || inner.kind != TOKEN_NAME)
      return is_type && past_arguments ? past_arguments : end;
    end = inner.end;
  }
}

/* The words may come in any order, and some may be left out: `long unsigned`. */
static const char *read_built_in(struct reader *reader) {
  const char *sign = "";
  const char *size = NULL;
  const char *name = "int";
  while (token_is_any(reader->token, BUILT_IN_WORDS)) {
    const char *word = arena_copy(reader->arena, reader->token.start, token_length(reader->token));
    if (string_equals(word, "signed") || string_equals(word, "unsigned"))
      sign = word;
    else if (string_equals(word, "short") || string_equals(word, "long"))
      size = word;
    else
      name = string_equals(word, "_Bool") ? "bool" : word;
    move_to(reader, reader->token.end);
    skip_qualifiers(reader);
  }
  if (size)
    name = string_equals(name, "int") ? size : arena_format(reader->arena, "%s %s", size, name);
  if (string_equals(sign, "unsigned") || (*sign && string_equals(name, "char")))
    return arena_format(reader->arena, "%s %s", sign, name);
  return name;
}

static bool read_base(struct reader *reader) {
  struct type_spelling *type = &reader->type;
  skip_qualifiers(reader);
  if (token_is_any(reader->token, BUILT_IN_WORDS)) {
    type->base = read_built_in(reader);
    type->could_be_variable = false;
    return true;
  }
  if (token_is_any(reader->token, KEYWORDS)) {
    type->keyword = arena_copy(reader->arena, reader->token.start, token_length(reader->token));
    type->could_be_variable = false;
    move_to(reader, reader->token.end);
  }
  struct token first = reader->token;
  const char *start = first.start;
  const char *end = first.end;
  if (first.kind == TOKEN_STRING && *first.start == '\'') { /* as GDB lets any name be quoted */
    start++;
    type->base = arena_copy(reader->arena, start, (size_t)(end - 1 - start));
  } else if ((first.kind == TOKEN_NAME && *first.start != '$') || token_is(first, "::")) {
    end = scoped_name_end(reader->text, first, true);
    type->base = arena_copy(reader->arena, start, (size_t)(end - start));
  }
  if (!type->base || !*type->base)
    return false;
  if (string_ends_with(type->base, ">"))
    type->could_be_variable = false;
  move_to(reader, end);
  skip_qualifiers(reader);
  return true;
}

static bool derive(struct type_spelling *type, struct derivation derivation) {
  if (type->derivation_count == DERIVATION_LIMIT)
    return false;
  type->derivations[type->derivation_count++] = derivation;
  return true;
}

/* Reads any `*` and `&` into `into`. */
static bool read_pointers(struct reader *reader, struct type_spelling *into) {
  while (accept(reader, "*")) {
    reader->type.could_be_variable = false;
    if (!derive(into, (struct derivation){.kind = DERIVE_POINTER}))
      return false;
    skip_qualifiers(reader);
  }
  if (!accept(reader, "&") && !accept(reader, "&&"))
    return true;
  reader->type.could_be_variable = false;
  return derive(into, (struct derivation){.kind = DERIVE_REFERENCE});
}

/* Reads any `[N]` into `into`, in the order that they are written. */
static bool read_arrays(struct reader *reader, struct type_spelling *into) {
  while (accept(reader, "[")) {
    struct scalar count;
    if (reader->token.kind != TOKEN_NUMBER || !literal_read_number(reader->token, &count) ||
        !scalar_is_integer(count))
      return false;
    move_to(reader, reader->token.end);
    if (!accept(reader, "]") ||
        !derive(into, (struct derivation){DERIVE_ARRAY, (uint64_t)count.value.integer}))
      return false;
  }
  return true;
}

/* In `float *(*)[2][3]`, the first star applies first, then the arrays from the last, and then the
 * star in parentheses. */
static bool read_declarator(struct reader *reader) {
  struct type_spelling enclosed = {0};
  struct type_spelling arrays = {0};
  if (!read_pointers(reader, &reader->type))
    return false;
  struct token after_parenthesis = token_at(reader->text, reader->token.end);
  bool encloses_pointer = token_is(reader->token, "(") &&
                          (token_is(after_parenthesis, "*") || token_is(after_parenthesis, "&"));
  if (encloses_pointer &&
      !(accept(reader, "(") && read_pointers(reader, &enclosed) && accept(reader, ")")))
    return false;
  if (!read_arrays(reader, &arrays))
    return false;
  for (int i = arrays.derivation_count - 1; i >= 0; i--)
    if (!derive(&reader->type, arrays.derivations[i]))
      return false;
  for (int i = 0; i < enclosed.derivation_count; i++)
    if (!derive(&reader->type, enclosed.derivations[i]))
      return false;
  return true;
}

const struct type_spelling *type_spelling_read(struct arena *arena, const char *text,
                                               const char *at) {
  struct reader reader = {.arena = arena, .text = text, .type.could_be_variable = true};
  move_to(&reader, at);
  if (!read_base(&reader) || !read_declarator(&reader))
    return NULL;
  struct type_spelling *type = ARENA_NEW(arena, struct type_spelling, 1);
  *type = reader.type;
  return type;
}
