#include "command/expression.h"

#include "base/text.h"
#include "command/literal.h"
#include "command/subscript.h"
#include "command/syntax.h"

#include <string.h>

static const char *between(struct target *target, const char *start, const char *end) {
  return string_trim(&target->arena, start, (size_t)(end - start));
}

static bool changes_something(const char *text) {
  for (const char *c = text; *c; c++) {
    bool shifts = c - text >= 2 && c[-1] == c[-2] && strchr("<>", c[-1]);
    if ((c[0] == c[1] && strchr("+-", *c)) ||
        (*c == '=' && c[1] != '=' && (c == text || shifts || !strchr("=!<>", c[-1]))))
      return true;
  }
  return false;
}

static bool ask_debugger(struct target *target, const char *text, struct operand *operand) {
  if (changes_something(text))
    return target_refuse(target, "%s would change the program", text);
  operand->kind = OPERAND_VALUE;
  return value_evaluate(target, text, &operand->value);
}

/* After our own reading of `text` has failed: if the debugger's fails too, ours is reported. */
static bool ask_debugger_instead(struct target *target, const char *text, struct operand *operand) {
  struct error ours = target->error;
  error_clear(&target->error);
  if (ask_debugger(target, text, operand))
    return true;
  if (target->error.kind != ERROR_INTERRUPTED)
    target->error = ours;
  return false;
}

/* The last of `operators` that stands between two operands. */
static const char *find_operator(const char *text, const char *operators) {
  const char *found = NULL;
  bool after_operand = false;
  for (const char *at = text; *at; at = syntax_skip(at)) {
    if (after_operand && strchr(operators, *at) && !string_starts_with(at, "->"))
      found = at;
    if (!syntax_is_space(*at))
      after_operand = syntax_name_length(at) > 0 || *at == '(' || *at == '[';
  }
  return found;
}

static bool take_address(struct target *target, struct operand *operand) {
  if (operand->kind != OPERAND_VALUE)
    return target_refuse(target, "%s has no address", operand->text);
  operand->value = value_pointer_to(target, operand->value);
  return true;
}

static bool calculate(struct target *target, const char *text, const char *sign,
                      struct operand *operand) {
  bool floors = string_starts_with(sign, "//");
  int64_t right, *result = &operand->integer;
  *operand = (struct operand){.kind = OPERAND_INTEGER};
  if ((sign > text && !expression_resolve(target, between(target, text, sign), operand)) ||
      !expression_integer(target, sign + 1 + floors, &right))
    return ask_debugger_instead(target, text, operand);
  struct span span;
  if (strchr("+-", *sign) && operand_span(target, operand, &span)) { /* p + n is &p[n] */
    operand->value = value_pointer_to(target, span.first);
    return operand_subscript(target, operand,
                             *sign == '+' ? right : (int64_t)(0 - (uint64_t)right)) &&
           take_address(target, operand);
  }
  if (!operand_to_integer(target, operand))
    return ask_debugger_instead(target, text, operand);
  int64_t left = operand->integer;
  if (strchr("/%", *sign)) {
    if (right == 0 || (left == INT64_MIN && right == -1))
      return target_refuse(target, "%s %s", text, right ? "overflows" : "divides by zero");
    *result = *sign == '%'
                  ? left % right
                  : left / right - (floors && left % right != 0 && (left < 0) != (right < 0));
    return true;
  }
  bool overflows = *sign == '+'   ? __builtin_add_overflow(left, right, result)
                   : *sign == '-' ? __builtin_sub_overflow(left, right, result)
                                  : __builtin_mul_overflow(left, right, result);
  return !overflows || target_refuse(target, "%s overflows", text);
}

/* Past the `[...]`, `.name` or `->name` at `at`; null if there is none. */
static const char *skip_step(const char *at) {
  at += strspn(at, " \t");
  if (*at == '[')
    return syntax_skip(at);
  size_t sign = *at == '.' ? 1 : string_starts_with(at, "->") ? 2 : 0;
  at += sign + strspn(at + sign, " \t");
  return sign && !syntax_is_digit(*at) && syntax_name_length(at) ? at + syntax_name_length(at)
                                                                 : NULL;
}

/* Where the last step starts, or null if the text does not end with one. */
static const char *find_last_step(const char *text) {
  for (const char *at = syntax_skip(text), *end; *at; at = syntax_skip(at))
    if ((end = skip_step(at)) && !*end)
      return at;
  return NULL;
}

/* Whether it is a name or a parenthesis followed by steps alone, so that no operator binds later.
 */
static bool is_path(const char *text) {
  const char *at = *text == '(' ? syntax_skip(text) : text + syntax_name_length(text);
  while (at && at > text && *at)
    at = skip_step(at);
  return at && at > text;
}

static bool index_tensor(struct target *target, const char *inside, struct operand *operand) {
  if (!operand_to_item(target, operand) ||
      !item_require_tensor(target, &operand->item, operand->text))
    return false;
  operand->item.tensor = subscript_apply(target, operand->item.tensor, inside);
  return operand->item.tensor != NULL;
}

/* No C++ subscript has several parts or is a range, so `p[0, 1:]` can only mean the tensor. */
static bool indexes_pointee(struct target *target, const char *inside,
                            const struct operand *operand) {
  return (syntax_find(inside, ",") || (syntax_find(inside, ":") && !strstr(inside, "::"))) &&
         operand->kind == OPERAND_VALUE && operand->value.type->kind == TL_TYPE_POINTER &&
         operand_holds_tensors(target, operand);
}

static bool take_step(struct target *target, const char *step, struct operand *operand) {
  step += strspn(step, " \t");
  if (*step == '[') {
    const char *inside = between(target, step + 1, step + strlen(step) - 1);
    int64_t position;
    if (operand_is_tensor(target, operand) || indexes_pointee(target, inside, operand))
      return index_tensor(target, inside, operand);
    return expression_integer(target, inside, &position) &&
           operand_subscript(target, operand, position);
  }
  if (*step == '-' && !operand_dereference(target, operand))
    return false;
  return operand_select(target, operand, step + strspn(step, ".-> \t"));
}

static bool resolve(struct target *target, const char *text, struct operand *operand) {
  const char *sign = find_operator(text, "+-"), *step = find_last_step(text);
  struct typed_number literal;
  if (syntax_is_digit(*text) && literal_parse(text, &literal) && number_is_integer(literal.kind)) {
    operand->kind = OPERAND_INTEGER;
    operand->integer = literal.number.integer;
    return true;
  }
  if (sign || (sign = find_operator(text, "*/%")) || (strchr("+-", *text) && (sign = text)))
    return calculate(target, text, sign, operand);
  if (*text == '*')
    return expression_resolve(target, text + 1, operand) && operand_dereference(target, operand);
  if (*text == '&')
    return expression_resolve(target, text + 1, operand) && take_address(target, operand);
  if (*text == '(' && !*syntax_skip(text))
    return expression_resolve(target, between(target, text + 1, text + strlen(text) - 1), operand);
  if (!step)
    return ask_debugger(target, text, operand);
  /* In `(T *)p[1]`, C++ gives the brackets to `p` if it can. */
  if (!is_path(text) && ask_debugger(target, text, operand))
    return true;
  error_clear(&target->error);
  return expression_resolve(target, between(target, text, step), operand) &&
         take_step(target, step, operand);
}

bool expression_resolve(struct target *target, const char *text, struct operand *operand) {
  text = between(target, text, text + strlen(text));
  if (!*text)
    return target_refuse(target, "an expression is missing");
  if (!syntax_is_balanced(text))
    return target_refuse(target, "the brackets or quotes in %s do not match", text);
  bool resolved = target_ok(target) && resolve(target, text, operand);
  operand->text = text;
  return resolved;
}

bool expression_item(struct target *target, const char *text, struct item *item) {
  struct operand operand = {0};
  if (!expression_resolve(target, text, &operand) || !operand_to_item(target, &operand))
    return false;
  *item = operand.item;
  return true;
}

bool expression_integer(struct target *target, const char *text, int64_t *integer) {
  struct operand operand = {0};
  if (!expression_resolve(target, text, &operand) || !operand_to_integer(target, &operand))
    return false;
  *integer = operand.integer;
  return true;
}
