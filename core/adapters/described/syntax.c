#include "adapters/described/syntax.h"

#include "base/text.h"
#include "grammar/parser.h"

#include <stdlib.h>
#include <string.h>

bool syntax_is_literal(const char *text, int64_t *number) {
  char *end;
  *number = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
  if (end > text)
    return *end == '\0';
  if (strcasecmp(text, "true") == 0) {
    *number = 1;
    return true;
  }
  *number = 0;
  return strcasecmp(text, "false") == 0;
}

const char *syntax_take_alternative(struct arena *arena, const char **rest) {
  const char *start = *rest;
  const char *at = start;
  for (int depth = 0; *at && (*at != '|' || at[1] == '|' || depth > 0); at++) {
    if (*at == '(')
      depth++;
    else if (*at == ')')
      depth--;
    else if (string_starts_with(at, "||"))
      at++;
  }
  *rest = *at ? at + 1 : NULL;
  return string_trim(arena, start, (size_t)(at - start));
}

/* Whether it has a symbol that starts with one of `characters`, other than in an arrow or a base.
 */
static bool has_symbol(const char *text, const char *characters) {
  struct token token = token_at(text, text);
  while (token.kind != TOKEN_END) {
    if (token.kind != TOKEN_NAME && !token_is(token, "->") && strchr(characters, *token.start))
      return true;
    token =
        token_at(text, token.kind == TOKEN_NAME ? scoped_name_end(text, token, false) : token.end);
  }
  return false;
}

bool syntax_may_be_path(const char *text) {
  return !has_symbol(text, "()+*/%&=,;!?\\\"'");
}

bool syntax_has_operator(const char *text) {
  int64_t number;
  return !syntax_is_literal(text, &number) &&
         (!syntax_may_be_path(text) || has_symbol(text, "-<>^~|"));
}

static bool is_path(const struct node *node) {
  if (node->kind == NODE_MEMBER || node->kind == NODE_SUBSCRIPT)
    return is_path(node->subject);
  return node->kind == NODE_NAME;
}

static bool is_allowed(const struct node *node) {
  switch (node->kind) {
  case NODE_NUMBER:
    return scalar_is_integer(node->scalar);
  case NODE_NAME:
  case NODE_MEMBER:
  case NODE_SUBSCRIPT:
    return is_path(node);
  case NODE_UNARY:
  case NODE_BINARY:
    return node->operation <= OPERATION_OR;
  default:
    return node->kind == NODE_GROUP || node->kind == NODE_CONDITIONAL;
  }
}

static bool check(const struct node *node, struct request *request) {
  if (node->kind == NODE_BINARY && node->operation == OPERATION_BIT_OR)
    return request_refuse(request, "| separates whole alternatives, and cannot be inside one");
  if (!is_allowed(node))
    return request_refuse(request, "%.80s is not an integer, a path or arithmetic on those",
                          node->text);
  for (int i = 0; i < node->item_count; i++)
    check(node->items[i], request);
  return (!node->subject || check(node->subject, request)) && request_ok(request);
}

static bool is_never_a_type(const void *context, const struct type_spelling *type) {
  (void)context;
  (void)type;
  return false;
}

static bool is_never_a_variable(const void *context, const char *name) {
  (void)context;
  (void)name;
  return false;
}

const struct node *syntax_parse(struct arena *arena, const char *text, struct error *error) {
  /* The parser needs of a request only an arena and an error, and there may be none at hand. */
  struct request request = {.arena = arena};
  struct grammar grammar = {.request = &request,
                            .is_type = is_never_a_type,
                            .is_variable = is_never_a_variable,
                            .members_have_scopes = true};
  const struct node *node = parse_expression(&grammar, text);
  if (node && check(node, &request))
    return node;
  *error = request.error;
  return NULL;
}
