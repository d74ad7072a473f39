#include "analysis/assign.h"
#include "base/attempt.h"
#include "command/command.h"
#include "render/forms/fields.h"

static bool parse_assignment(struct invocation *invocation, const struct node **destination,
                             const struct node **value) {
  const char *text = invocation->arguments;
  if (*text == '=')
    return command_refuse_usage(invocation);
  struct grammar grammar = evaluate_grammar(&invocation->scope);
  struct token sign;
  *destination = parse_start(&grammar, text, &sign);
  if (!*destination)
    return false;
  if (!token_is(sign, "=") || token_at(text, sign.end).kind == TOKEN_END)
    return command_refuse_usage(invocation);
  struct token rest;
  *value = parse_start(&grammar, sign.end, &rest);
  if (!*value)
    return false;
  if (token_is(rest, "="))
    return command_refuse_usage(invocation);
  return rest.kind == TOKEN_END || parse_refuse_token(invocation->request, text, rest);
}

/* Whether the value is a number by C's rules. An address is a number here, so that no integer is
 * ever taken for a tensor. */
static bool read_as_number(struct invocation *invocation, const struct node *value,
                           struct scalar *number) {
  struct operand operand;
  struct attempt attempt = attempt_begin(invocation->request);
  bool is_number = evaluate(&invocation->scope, value, &operand) &&
                   operand_as_number(&invocation->scope, &operand, number);
  /* With those options, brackets that C cannot apply may be meant for the view. */
  error_kinds forgiven = command_has(invocation, RAW_OPTIONS) ? ERRORS_OF_ANY_KIND : ERROR_NONE;
  return attempt_end(attempt, forgiven) && is_number;
}

static bool assign(struct invocation *invocation, const struct tensor *destination,
                   const struct node *value) {
  struct request *request = invocation->request;
  struct scalar number;
  if (read_as_number(invocation, value, &number))
    return command_check_sides(invocation) &&
           assign_number(request, destination, scalar_to_typed(number));
  const struct tensor *source = command_side(invocation, value);
  return source && command_check_sides(invocation) && assign_tensor(request, destination, source);
}

static bool run(struct invocation *invocation) {
  const struct node *destination_node = NULL;
  const struct node *value = NULL;
  if (!parse_assignment(invocation, &destination_node, &value) ||
      !space_require_writable(invocation->program->memory, invocation->request))
    return false;
  const struct tensor *destination = command_side(invocation, destination_node);
  if (!destination || !assign(invocation, destination, value))
    return false;
  return command_say(invocation, "");
}

const struct command set_command = {
    .name = "set",
    .arguments = "EXPR = VALUE",
    .summary = "Change a tensor's values in a live process",
    .details =
        "VALUE is a number or a tensor, broadcast and converted as PyTorch does. Everything is\n"
        "checked before the first value changes. Autograd's version counter stays as it is.",
    .options = RAW_OPTIONS,
    .run = run,
    .form = form_message,
};
