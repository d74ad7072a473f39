#include "grammar/parser.h"

#include "base/array.h"
#include "base/numbers.h"
#include "base/text.h"
#include "grammar/literal.h"

#include <string.h>

enum { NESTING_LIMIT = 200, SLICE_PARTS = 3 };

/* From the loosest to the tightest. */
enum precedence {
  PRECEDENCE_OR = 1,
  PRECEDENCE_AND,
  PRECEDENCE_BIT_OR,
  PRECEDENCE_BIT_XOR,
  PRECEDENCE_BIT_AND,
  PRECEDENCE_EQUALITY,
  PRECEDENCE_ORDER,
  PRECEDENCE_SHIFT,
  PRECEDENCE_REPEAT,
  PRECEDENCE_SUM,
  PRECEDENCE_PRODUCT,
};

struct operator_spec {
  const char *spelling;
  enum operation operation;
  enum precedence precedence; /* of a binary one */
};

#define BINARY(symbol, what, level)                                                                \
  { .spelling = (symbol), .operation = OPERATION_##what, .precedence = PRECEDENCE_##level }

static const struct operator_spec BINARY_OPERATORS[] = {
    BINARY("*", MULTIPLY, PRODUCT),
    BINARY("/", DIVIDE, PRODUCT),
    BINARY("//", FLOOR_DIVIDE, PRODUCT),
    BINARY("%", REMAINDER, PRODUCT),
    BINARY("+", ADD, SUM),
    BINARY("-", SUBTRACT, SUM),
    BINARY("@", REPEAT, REPEAT),
    BINARY("<<", SHIFT_LEFT, SHIFT),
    BINARY(">>", SHIFT_RIGHT, SHIFT),
    BINARY("<", BELOW, ORDER),
    BINARY("<=", AT_MOST, ORDER),
    BINARY(">", ABOVE, ORDER),
    BINARY(">=", AT_LEAST, ORDER),
    BINARY("==", EQUAL, EQUALITY),
    BINARY("!=", UNEQUAL, EQUALITY),
    BINARY("&", BIT_AND, BIT_AND),
    BINARY("^", BIT_XOR, BIT_XOR),
    BINARY("|", BIT_OR, BIT_OR),
    BINARY("&&", AND, AND),
    BINARY("||", OR, OR),
    {0},
};

static const struct operator_spec UNARY_OPERATORS[] = {
    {.spelling = "+", .operation = OPERATION_PLUS},
    {.spelling = "-", .operation = OPERATION_NEGATE},
    {.spelling = "~", .operation = OPERATION_COMPLEMENT},
    {.spelling = "!", .operation = OPERATION_NOT},
    {.spelling = "*", .operation = OPERATION_DEREFERENCE},
    {.spelling = "&", .operation = OPERATION_ADDRESS},
    {.spelling = "sizeof", .operation = OPERATION_SIZEOF},
    {0},
};

static const char *const CHANGES[] = {
    "=", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "//=", "<<=", ">>=", "^=", NULL};
static const char *const CLOSING_BRACKETS[] = {")", "]", "}", NULL};
static const char *const CASTS[] = {"static_cast", "reinterpret_cast", "const_cast", NULL};
static const char *const PYTHON_MODULES[] = {"torch", "math", "np", "numpy", NULL};

/* After an error every function still returns a node, and the token is the end, so that parsing
 * winds up by itself. */
struct parser {
  const struct grammar *grammar;
  struct arena *arena;
  const char *text;
  struct token token;   /* the next one */
  const char *last_end; /* of the one before */
  int nesting;
  bool colon_is_slice; /* as it is between a subscript's own brackets */
};

static struct node *parse_conditional(struct parser *parser);
static struct node *parse_unary(struct parser *parser);

/* ---- Tokens and errors */

static bool is_ok(const struct parser *parser) {
  return request_ok(parser->grammar->request);
}

static void move_to(struct parser *parser, const char *end) {
  parser->last_end = end;
  parser->token = token_at(parser->text, is_ok(parser) ? end : end + strlen(end));
}

static void advance(struct parser *parser) {
  move_to(parser, parser->token.end);
}

static struct token peek(const struct parser *parser, struct token after) {
  return token_at(parser->text, after.end);
}

static bool accept(struct parser *parser, const char *spelling) {
  if (!token_is(parser->token, spelling))
    return false;
  advance(parser);
  return true;
}

static const char *copy_span(const struct parser *parser, const char *start, const char *end) {
  return arena_copy(parser->arena, start, (size_t)(end - start));
}

static bool refuse_mismatch(struct request *request, const char *text) {
  return request_refuse(request, "the brackets or quotes in %s do not match", text);
}

bool parse_refuse_token(struct request *request, const char *text, struct token token) {
  static const struct {
    const char *spelling, *advice;
  } ADVICE[] = {
      {"and", "write &&"},
      {"or", "write ||"},
      {"if", "write CONDITION ? A : B"},
      {",", "this takes one expression"},
      {":", "a slice belongs between a tensor's brackets"},
      {"(", "only a tensor's accessors can be called"},
  };
  if (token_is_any(token, CHANGES))
    return request_refuse(request, "%s would change the program", text);
  if (token.kind == TOKEN_END || token_is_any(token, CLOSING_BRACKETS) || token_is(token, "\"") ||
      token_is(token, "'"))
    return refuse_mismatch(request, text);
  const char *advice =
      token.kind == TOKEN_SYMBOL ? "it is no operator here" : "an operator is missing before it";
  for (size_t i = 0; i < COUNT_OF(ADVICE); i++)
    if (token_is(token, ADVICE[i].spelling))
      advice = ADVICE[i].advice;
  return request_refuse(request, "cannot understand \"%.*s\" in %s: %s", (int)token_length(token),
                        token.start, text, advice);
}

/* Call it once an error has been set. */
static struct node *give_up(struct parser *parser) {
  advance(parser);
  struct node *nothing = ARENA_NEW(parser->arena, struct node, 1);
  *nothing = (struct node){
      .kind = NODE_NONE, .start = parser->last_end, .end = parser->last_end, .text = ""};
  return nothing;
}

#define REFUSE(parser, ...)                                                                        \
  (error_set(&(parser)->grammar->request->error, ERROR_REFUSED, __VA_ARGS__), give_up(parser))

static void expect(struct parser *parser, const char *spelling) {
  if (!accept(parser, spelling)) {
    parse_refuse_token(parser->grammar->request, parser->text, parser->token);
    advance(parser);
  }
}

/* ---- Nodes */

/* Makes the node that was written from `start` up to the last token taken. */
static struct node *finish(struct parser *parser, const char *start, struct node fields) {
  struct node *node = ARENA_NEW(parser->arena, struct node, 1);
  *node = fields;
  node->start = start;
  node->end = MAX(start, parser->last_end);
  node->text = copy_span(parser, node->start, node->end);
  return node;
}

static struct array no_items(const struct parser *parser) {
  return array_create(parser->arena, sizeof(void *));
}

static void add_item(struct array *items, const struct node *item) {
  array_append(items, &item, 1);
}

static struct node *with_items(struct node *node, struct array items) {
  node->items = items.items;
  node->item_count = (int)items.count;
  return node;
}

/* Parses with `colon_is_slice` set as given, and then puts it back. */
static struct node *parse_inner(struct parser *parser, bool colon_is_slice) {
  bool outer = parser->colon_is_slice;
  parser->colon_is_slice = colon_is_slice;
  struct node *node = parse_conditional(parser);
  parser->colon_is_slice = outer;
  return node;
}

static bool at_closing(const struct parser *parser) {
  return parser->token.kind == TOKEN_END || token_is_any(parser->token, CLOSING_BRACKETS);
}

typedef struct node *item_parser(struct parser *parser);

/* Items between commas, up to a closing bracket or the end. As in Python, a comma may follow the
 * last. Returns whether there was any comma. */
static bool parse_items(struct parser *parser, item_parser *parse_item, struct array *items) {
  bool has_comma = false;
  while (!at_closing(parser)) {
    add_item(items, parse_item(parser));
    if (!accept(parser, ","))
      break;
    has_comma = true;
  }
  return has_comma;
}

static struct node *parse_plain_item(struct parser *parser) {
  return parse_inner(parser, false);
}

static struct node *parse_argument(struct parser *parser) {
  if (parser->token.kind == TOKEN_NAME && token_is(peek(parser, parser->token), "="))
    return REFUSE(parser, "%s names an argument: give arguments by position", parser->text);
  return parse_plain_item(parser);
}

/* From just after the opening parenthesis. */
static struct array parse_arguments(struct parser *parser) {
  struct array arguments = no_items(parser);
  parse_items(parser, parse_argument, &arguments);
  expect(parser, ")");
  return arguments;
}

/* ---- Types */

/* The type that follows the current token, if `closing` follows that. Takes no token. */
static const struct type_spelling *peek_enclosed_type(const struct parser *parser,
                                                      const char *closing) {
  const struct type_spelling *type =
      type_spelling_read(parser->arena, parser->text, parser->token.end);
  return type && token_is(token_at(parser->text, type->end), closing) ? type : NULL;
}

static void take_enclosed_type(struct parser *parser, const struct type_spelling *type) {
  move_to(parser, token_at(parser->text, type->end).end);
}

static bool is_really_type(const struct parser *parser, const struct type_spelling *type) {
  return !type->could_be_variable || parser->grammar->is_type(parser->grammar->context, type);
}

/* The type of the cast that starts at the current `(`, or null if that starts something else. */
static const struct type_spelling *peek_cast(const struct parser *parser) {
  static const char *const ONLY_PREFIXES[] = {"~", "!", NULL};
  static const char *const PREFIXES_OR_INFIXES[] = {"+", "-", "*", "&", "(", NULL};
  const struct type_spelling *type = peek_enclosed_type(parser, ")");
  if (!type || !type->could_be_variable)
    return type;
  struct token next = peek(parser, token_at(parser->text, type->end));
  if (next.kind == TOKEN_NUMBER || token_is_any(next, ONLY_PREFIXES))
    return type;
  /* In `find (x) nan`, a name follows parentheses that are no cast. */
  bool may_start_operand = next.kind == TOKEN_NAME || next.kind == TOKEN_STRING ||
                           token_is_any(next, PREFIXES_OR_INFIXES);
  if (!may_start_operand)
    return NULL;
  if (next.kind == TOKEN_NAME)
    return parser->grammar->is_variable(parser->grammar->context, type->base) ? NULL : type;
  return is_really_type(parser, type) ? type : NULL;
}

/* `static_cast<T>(x)` and its like. */
static struct node *parse_named_cast(struct parser *parser) {
  const char *start = parser->token.start;
  bool keeps_the_bits = token_is(parser->token, "reinterpret_cast");
  advance(parser);
  const struct type_spelling *type =
      token_is(parser->token, "<") ? peek_enclosed_type(parser, ">") : NULL;
  if (!type)
    return REFUSE(parser, "cannot understand the type of the cast in %s", parser->text);
  take_enclosed_type(parser, type);
  expect(parser, "(");
  const struct node *subject = parse_plain_item(parser);
  expect(parser, ")");
  return finish(
      parser, start,
      (struct node){
          .kind = NODE_CAST, .type = type, .subject = subject, .keeps_the_bits = keeps_the_bits});
}

/* ---- Operands */

/* Python's `float('inf')`. False if `argument` is no such string. */
static bool read_python_float(const struct node *argument, struct scalar *scalar) {
  if (argument->kind != NODE_STRING)
    return false;
  const char *word = argument->name + strspn(argument->name, "+-");
  struct token token = token_at(word, word);
  bool is_number = token.kind == TOKEN_NUMBER && !*token.end && literal_read_number(token, scalar);
  if (!is_number && !literal_read_word(word, scalar))
    return false;
  *scalar = scalar_widen(*scalar, SCALAR_DOUBLE);
  if (*argument->name == '-')
    scalar->value.real = -scalar->value.real;
  return true;
}

/* `name(...)`, from just after the parenthesis. */
static struct node *parse_call(struct parser *parser, const char *start, const char *name) {
  struct array arguments = parse_arguments(parser);
  struct node *call = finish(parser, start, (struct node){.kind = NODE_NAME});
  const struct node *only = arguments.count == 1 ? *(const struct node **)arguments.items : NULL;
  if (*name == '$') { /* one of the debugger's own functions, whose result is its to give */
    call->name = call->text;
    return call;
  }
  if (only && string_equals(name, "float") && read_python_float(only, &call->scalar)) {
    call->kind = NODE_NUMBER;
    return call;
  }
  const struct type_spelling *type = type_spelling_read(parser->arena, name, name);
  if (only && type && is_ok(parser) && is_really_type(parser, type)) {
    call->kind = NODE_CAST;
    call->type = type;
    call->subject = only;
    return call;
  }
  if (string_equals(name, "len"))
    return REFUSE(parser, "%s is not known here: write .size(0) after the tensor", call->text);
  return REFUSE(parser,
                "%s would run code in the program: if you want that, give it to the debugger's own "
                "print or expr, and then use the $ result",
                call->text);
}

/* Fills in `node` if `word` is one of Python's or C's constants. */
static bool read_constant(const char *word, struct node *node) {
  if (string_equals(word, "None"))
    node->kind = NODE_NONE;
  else if (string_equals(word, "Ellipsis"))
    node->kind = NODE_ELLIPSIS;
  else if (literal_read_word(word, &node->scalar))
    node->kind = NODE_NUMBER;
  else
    return false;
  return true;
}

/* `torch.inf`, `np.newaxis` and their like. Null, having taken nothing, for anything else. */
static struct node *parse_module_constant(struct parser *parser) {
  struct token module = parser->token;
  struct token dot = peek(parser, module);
  struct token word = peek(parser, dot);
  struct node constant = {.kind = NODE_NONE};
  if (!token_is_any(module, PYTHON_MODULES) || !token_is(dot, ".") ||
      !(token_is(word, "newaxis") ||
        read_constant(copy_span(parser, word.start, word.end), &constant)))
    return NULL;
  move_to(parser, word.end);
  return finish(parser, module.start, constant);
}

static struct node *parse_name(struct parser *parser) {
  struct token first = parser->token;
  const char *end = scoped_name_end(parser->text, first, false);
  if (end == first.start) /* `::` with no name after it */
    return REFUSE(parser, "a name is missing after :: in %s", parser->text);
  if (parser->colon_is_slice && first.kind == TOKEN_NAME && end != first.end &&
      parser->grammar->is_variable(parser->grammar->context,
                                   copy_span(parser, first.start, first.end)) &&
      !parser->grammar->is_variable(parser->grammar->context, copy_span(parser, first.start, end)))
    end = first.end;
  move_to(parser, end);
  struct node node = {.kind = NODE_NAME, .name = copy_span(parser, first.start, end)};
  if (accept(parser, "("))
    return parse_call(parser, first.start, node.name);
  read_constant(node.name, &node);
  return finish(parser, first.start, node);
}

static struct node *parse_number(struct parser *parser) {
  struct token token = parser->token;
  struct node node = {.kind = NODE_NUMBER};
  if (!literal_read_number(token, &node.scalar))
    return REFUSE(parser, "%s is not a number%s", copy_span(parser, token.start, token.end),
                  *token.start == '0' && strchr("0123456789", token.start[1])
                      ? ": as in C, a leading 0 means octal"
                      : "");
  advance(parser);
  return finish(parser, token.start, node);
}

static struct node *parse_string(struct parser *parser) {
  struct token token = parser->token;
  struct node node = {.kind = NODE_STRING,
                      .name = copy_span(parser, token.start + 1, token.end - 1)};
  if (literal_read_character(token, &node.scalar))
    node = (struct node){.kind = NODE_NUMBER, .scalar = node.scalar};
  else if (token_is(peek(parser, token), "::")) /* GDB's 'file.c'::name */
    return parse_name(parser);
  advance(parser);
  return finish(parser, token.start, node);
}

static struct node *parse_parentheses(struct parser *parser) {
  const char *start = parser->token.start;
  struct array items = no_items(parser);
  advance(parser);
  bool has_comma = parse_items(parser, parse_plain_item, &items);
  expect(parser, ")");
  if (has_comma || items.count != 1)
    return with_items(finish(parser, start, (struct node){.kind = NODE_TUPLE}), items);
  const struct node *inside = *(const struct node **)items.items;
  return finish(parser, start, (struct node){.kind = NODE_GROUP, .subject = inside});
}

static struct node *parse_bracketed_list(struct parser *parser, const char *closing) {
  const char *start = parser->token.start;
  struct array items = no_items(parser);
  advance(parser);
  parse_items(parser, parse_plain_item, &items);
  expect(parser, closing);
  return with_items(finish(parser, start, (struct node){.kind = NODE_LIST}), items);
}

static struct node *parse_primary(struct parser *parser) {
  struct token token = parser->token;
  if (token.kind == TOKEN_NUMBER)
    return parse_number(parser);
  if (token.kind == TOKEN_STRING)
    return parse_string(parser);
  if (token_is_any(token, CASTS))
    return parse_named_cast(parser);
  if (token_is(token, "dynamic_cast"))
    return REFUSE(parser, "dynamic_cast would run code in the program: write static_cast");
  if (token.kind == TOKEN_NAME || token_is(token, "::")) {
    struct node *constant = parse_module_constant(parser);
    return constant ? constant : parse_name(parser);
  }
  if (token_is(token, "("))
    return parse_parentheses(parser);
  if (token_is(token, "["))
    return parse_bracketed_list(parser, "]");
  if (token_is(token, "{"))
    return parse_bracketed_list(parser, "}");
  if (accept(parser, "..."))
    return finish(parser, token.start, (struct node){.kind = NODE_ELLIPSIS});
  if (token_is_any(token, CHANGES) || token_is(token, "\"") || token_is(token, "'")) {
    parse_refuse_token(parser->grammar->request, parser->text, token);
    return give_up(parser);
  }
  if (token.kind == TOKEN_END)
    return REFUSE(parser, "an expression is missing%s%s", *parser->text ? " at the end of " : "",
                  parser->text);
  return REFUSE(parser, "an expression is missing before \"%s\" in %s",
                copy_span(parser, token.start, token.end), parser->text);
}

/* ---- Subscripts and members */

static bool at_colon(const struct parser *parser) {
  return token_is(parser->token, ":") || token_is(parser->token, "::");
}

static struct node *left_out(struct parser *parser) {
  return finish(parser, parser->last_end, (struct node){.kind = NODE_NONE});
}

/* One index: an expression, or a slice. */
static struct node *parse_index(struct parser *parser) {
  const char *start = parser->token.start;
  struct node *first = at_colon(parser) ? left_out(parser) : parse_inner(parser, true);
  if (!at_colon(parser))
    return first;
  struct array parts = no_items(parser);
  add_item(&parts, first);
  while (at_colon(parser)) {
    if (token_is(parser->token, "::"))
      add_item(&parts, left_out(parser));
    advance(parser);
    bool is_left_out = at_colon(parser) || at_closing(parser) || token_is(parser->token, ",");
    add_item(&parts, is_left_out ? left_out(parser) : parse_inner(parser, true));
  }
  struct node *slice = with_items(finish(parser, start, (struct node){.kind = NODE_SLICE}), parts);
  if (slice->item_count > SLICE_PARTS)
    return REFUSE(parser, "%s has too many colons for a slice; put C++ names in parentheses",
                  slice->text);
  return slice;
}

/* From just after the opening bracket. */
static struct node *parse_subscript(struct parser *parser, const struct node *subject) {
  if (token_is(parser->token, "]"))
    return REFUSE(parser, "there is no index between the brackets");
  const char *start = parser->token.start;
  struct array indices = no_items(parser);
  if (parse_items(parser, parse_index, &indices)) {
    struct node *tuple = finish(parser, start, (struct node){.kind = NODE_TUPLE});
    with_items(tuple, indices);
    indices = no_items(parser);
    add_item(&indices, tuple);
  }
  expect(parser, "]");
  return with_items(
      finish(parser, subject->start, (struct node){.kind = NODE_SUBSCRIPT, .subject = subject}),
      indices);
}

/* The `<float>` of `item<float>()`, if that is what follows. */
static const struct type_spelling *take_method_type(struct parser *parser) {
  const struct type_spelling *type =
      token_is(parser->token, "<") ? peek_enclosed_type(parser, ">") : NULL;
  if (!type || !token_is(peek(parser, token_at(parser->text, type->end)), "(") ||
      !is_really_type(parser, type))
    return NULL;
  take_enclosed_type(parser, type);
  return type;
}

/* From the `.` or `->` on. */
static struct node *parse_member(struct parser *parser, const struct node *subject) {
  struct node node = {
      .kind = NODE_MEMBER, .subject = subject, .is_arrow = token_is(parser->token, "->")};
  advance(parser);
  if (parser->token.kind != TOKEN_NAME)
    return REFUSE(parser, "a member's name is missing after %s",
                  copy_span(parser, subject->start, parser->last_end));
  const char *end = parser->grammar->members_have_scopes
                        ? scoped_name_end(parser->text, parser->token, false)
                        : parser->token.end;
  node.name = copy_span(parser, parser->token.start, end);
  move_to(parser, end);
  node.type = take_method_type(parser);
  if (!accept(parser, "("))
    return finish(parser, subject->start, node);
  node.kind = NODE_METHOD;
  struct array arguments = parse_arguments(parser);
  return with_items(finish(parser, subject->start, node), arguments);
}

static struct node *parse_postfix(struct parser *parser) {
  struct node *node = parse_primary(parser);
  for (;;) {
    if (accept(parser, "["))
      node = parse_subscript(parser, node);
    else if (token_is(parser->token, ".") || token_is(parser->token, "->"))
      node = parse_member(parser, node);
    else
      return node;
  }
}

/* ---- Operators */

static const struct operator_spec *find_operator(const struct operator_spec *table,
                                                 struct token token) {
  for (; table->spelling; table++)
    if (token_is(token, table->spelling))
      return table;
  return NULL;
}

/* C has no negative literals, but `-9223372036854775808` is meant as one. */
static bool is_least_long(const struct node *negated) {
  return negated->kind == NODE_NUMBER && string_equals(negated->text, "9223372036854775808");
}

static struct node *parse_prefix_operator(struct parser *parser, enum operation operation) {
  const char *start = parser->token.start;
  advance(parser);
  if (operation == OPERATION_SIZEOF && token_is(parser->token, "(")) {
    const struct type_spelling *type = peek_enclosed_type(parser, ")");
    if (type && is_really_type(parser, type)) {
      take_enclosed_type(parser, type);
      return finish(parser, start, (struct node){.kind = NODE_SIZEOF_TYPE, .type = type});
    }
  }
  const struct node *subject = parse_unary(parser);
  if (operation == OPERATION_NEGATE && is_least_long(subject))
    return finish(
        parser, start,
        (struct node){.kind = NODE_NUMBER, .scalar = scalar_integer(SCALAR_LONG, INT64_MIN)});
  return finish(parser, start,
                (struct node){.kind = NODE_UNARY, .operation = operation, .subject = subject});
}

static struct node *parse_cast(struct parser *parser, const struct type_spelling *type) {
  const char *start = parser->token.start;
  take_enclosed_type(parser, type);
  const struct node *subject = parse_unary(parser);
  return finish(parser, start, (struct node){.kind = NODE_CAST, .type = type, .subject = subject});
}

/* GDB's `{T}address`, which is `*(T *)address`. Null, having taken nothing, for a list in braces.
 */
static struct node *parse_object_at(struct parser *parser) {
  const char *start = parser->token.start;
  const struct type_spelling *type = peek_enclosed_type(parser, "}");
  if (!type || type->derivation_count == DERIVATION_LIMIT || !is_really_type(parser, type))
    return NULL;
  struct type_spelling *pointer = ARENA_NEW(parser->arena, struct type_spelling, 1);
  *pointer = *type;
  pointer->derivations[pointer->derivation_count++].kind = DERIVE_POINTER;
  struct node *cast = parse_cast(parser, pointer);
  cast->keeps_the_bits = true;
  return finish(
      parser, start,
      (struct node){.kind = NODE_UNARY, .operation = OPERATION_DEREFERENCE, .subject = cast});
}

static struct node *parse_prefixed(struct parser *parser) {
  const struct operator_spec *prefix = find_operator(UNARY_OPERATORS, parser->token);
  if (prefix)
    return parse_prefix_operator(parser, prefix->operation);
  const struct type_spelling *cast = token_is(parser->token, "(") ? peek_cast(parser) : NULL;
  if (cast)
    return parse_cast(parser, cast);
  struct node *object = token_is(parser->token, "{") ? parse_object_at(parser) : NULL;
  return object ? object : parse_postfix(parser);
}

/* Every recursion of the parser passes through here, which bounds its stack. */
static struct node *parse_nested(struct parser *parser, item_parser *parse) {
  if (parser->nesting == NESTING_LIMIT)
    return REFUSE(parser, "the expression nests more than %d deep", NESTING_LIMIT);
  parser->nesting++;
  struct node *node = parse(parser);
  parser->nesting--;
  return node;
}

static struct node *parse_unary(struct parser *parser) {
  return parse_nested(parser, parse_prefixed);
}

/* Takes the operators that bind at least as tightly as `loosest`. All group from the left. */
static struct node *parse_binary(struct parser *parser, enum precedence loosest) {
  struct node *left = parse_unary(parser);
  for (;;) {
    const struct operator_spec *infix = find_operator(BINARY_OPERATORS, parser->token);
    if (!infix || infix->precedence < loosest)
      return left;
    advance(parser);
    struct array right = no_items(parser);
    add_item(&right, parse_binary(parser, infix->precedence + 1));
    struct node binary = {.kind = NODE_BINARY, .operation = infix->operation, .subject = left};
    left = with_items(finish(parser, left->start, binary), right);
  }
}

static struct node *parse_conditional(struct parser *parser) {
  struct node *condition = parse_binary(parser, PRECEDENCE_OR);
  if (!accept(parser, "?"))
    return condition;
  struct array branches = no_items(parser);
  add_item(&branches, parse_nested(parser, parse_plain_item));
  if (!accept(parser, ":"))
    return REFUSE(parser, "the ? in %s has no :", parser->text);
  add_item(&branches, parse_nested(parser, parse_conditional));
  struct node node = {.kind = NODE_CONDITIONAL, .subject = condition};
  return with_items(finish(parser, condition->start, node), branches);
}

/* ---- Entry points */

static struct parser begin(const struct grammar *grammar, const char *text) {
  struct arena *arena = grammar->request->arena;
  struct parser parser = {
      .grammar = grammar, .arena = arena, .text = string_trim(arena, text, strlen(text))};
  move_to(&parser, parser.text);
  return parser;
}

static const struct node *end_whole(struct parser *parser, const struct node *node) {
  if (parser->token.kind != TOKEN_END)
    parse_refuse_token(parser->grammar->request, parser->text, parser->token);
  return is_ok(parser) ? node : NULL;
}

const struct node *parse_expression(const struct grammar *grammar, const char *text) {
  struct parser parser = begin(grammar, text);
  const struct node *node = parse_conditional(&parser);
  return end_whole(&parser, node);
}

const struct node *parse_list(const struct grammar *grammar, const char *text) {
  struct parser parser = begin(grammar, text);
  struct array items = no_items(&parser);
  parse_items(&parser, parse_plain_item, &items);
  struct node *tuple = finish(&parser, parser.text, (struct node){.kind = NODE_TUPLE});
  return end_whole(&parser, with_items(tuple, items));
}

const struct node *parse_start(const struct grammar *grammar, const char *text,
                               struct token *rest) {
  struct parser parser = begin(grammar, text);
  const struct node *node = parse_conditional(&parser);
  *rest = parser.token;
  return is_ok(&parser) ? node : NULL;
}

const struct node *parse_comparand(const struct grammar *grammar, const char *text,
                                   struct token *rest) {
  struct parser parser = begin(grammar, text);
  const struct node *node = parse_binary(&parser, PRECEDENCE_ORDER + 1);
  *rest = parser.token;
  return is_ok(&parser) ? node : NULL;
}
