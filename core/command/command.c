#include "command/command.h"

#include "command/python_text.h"
#include "expr/states.h"
#include "python/interpreter.h"
#include "render/forms/fields.h"
#include "render/json.h"
#include "result/describe.h"

#include <string.h>

static bool has_fitting_arguments(const struct invocation *invocation) {
  const char *wanted = invocation->command->arguments;
  if (*invocation->arguments)
    return *wanted != '\0';
  return *wanted == '\0' || *wanted == '[';
}

bool command_parse(struct invocation *invocation, const struct command *command, const char *line) {
  invocation->command = command;
  invocation->line = line;
  invocation->form = command->form;
  const char *after_name = line + strcspn(line, " \t");
  /* Any answer can be cut, and the line that says so advises this option. */
  option_set allowed = command->options | OPTION(MAX_OUTPUT);
  invocation->arguments =
      options_parse(invocation->request, command->name, after_name, allowed, &invocation->options);
  if (!invocation->arguments)
    return false;
  if (!has_fitting_arguments(invocation))
    return command_refuse_usage(invocation);
  invocation->request->from_disk = command_has(invocation, OPTION(FROM_DISK));
  return true;
}

bool command_refuse_usage(struct invocation *invocation) {
  const struct command *command = invocation->command;
  return request_refuse(invocation->request, "usage: tensor %s %s", command->name,
                        *command->arguments ? command->arguments : "[OPTIONS]");
}

bool command_say(struct invocation *invocation, const char *message) {
  result_add_text(invocation->result, "message", message);
  invocation->form = form_message;
  return true;
}

const char *command_answer(struct invocation *invocation) {
  struct request *request = invocation->request;
  if (!command_has(invocation, OPTION(JSON)) || invocation->form == form_message) {
    struct print_options options = options_for_printing(&invocation->options);
    return page_render(request, invocation->form, invocation->result, &options);
  }
  if (request->file_from_disk)
    result_add_text(invocation->result, "from_disk", request->file_from_disk);
  if (invocation->result->kind == RESULT_RECORD)
    describe_notes(invocation->result, &request->notes);
  struct text text = text_create(request->arena);
  json_render(invocation->result, &text);
  return text.data;
}

static struct raw_options raw_options_of(const struct invocation *invocation) {
  return (struct raw_options){.dtype = invocation->options.texts[OPTION_DTYPE],
                              .shape = invocation->options.texts[OPTION_SHAPE],
                              .strides = invocation->options.texts[OPTION_STRIDES]};
}

static bool evaluate_side(struct invocation *invocation, const struct node *expression,
                          struct operand *operand) {
  struct raw_options options = raw_options_of(invocation);
  bool used_options;
  if (!subject_evaluate(&invocation->scope, expression, &options, operand, &used_options))
    return false;
  if (used_options)
    invocation->used_raw_options = true;
  return true;
}

static bool require_raw_options_used(struct invocation *invocation, const char *subject,
                                     const char *predicate) {
  if (!command_has(invocation, RAW_OPTIONS) || invocation->used_raw_options)
    return true;
  return request_refuse(invocation->request,
                        "--dtype, --shape and --strides are for raw pointers, and %s %s", subject,
                        predicate);
}

bool command_operand(struct invocation *invocation, const struct node *expression,
                     struct operand *operand) {
  return evaluate_side(invocation, expression, operand) &&
         require_raw_options_used(invocation, expression->text, "is not one");
}

/* What a name is depends on the program, so one that cannot be read is reported first. */
const struct node *command_parse_expression(struct invocation *invocation, const char *expression) {
  if (!program_require_stopped(invocation->program))
    return NULL;
  struct grammar grammar = evaluate_grammar(&invocation->scope);
  return parse_expression(&grammar, expression);
}

bool command_item(struct invocation *invocation, const char *expression, struct item *item) {
  const struct node *node = command_parse_expression(invocation, expression);
  struct operand operand;
  if (!node || !command_operand(invocation, node, &operand) ||
      !operand_to_item(&invocation->scope, &operand))
    return false;
  *item = operand.item;
  if (operand.python && item->kind == ITEM_TEXT) {
    struct print_options options = options_for_printing(&invocation->options);
    item->text = python_text_whole(python_of(invocation->program), operand.python,
                                   operand.means_attributes, &options);
  }
  return true;
}

struct tensor *command_tensor(struct invocation *invocation, const char *expression) {
  const struct node *node = command_parse_expression(invocation, expression);
  return node ? command_tensor_of(invocation, node) : NULL;
}

struct tensor *command_tensor_of(struct invocation *invocation, const struct node *expression) {
  struct operand operand;
  if (!command_operand(invocation, expression, &operand))
    return NULL;
  return operand_to_tensor(&invocation->scope, &operand);
}

struct tensor *command_side(struct invocation *invocation, const struct node *expression) {
  struct operand operand;
  if (!evaluate_side(invocation, expression, &operand))
    return NULL;
  return operand_to_tensor(&invocation->scope, &operand);
}

bool command_tensors(struct invocation *invocation, const struct node *expression, bool is_a_side,
                     struct tensors *tensors) {
  struct operand operand;
  if (is_a_side ? !evaluate_side(invocation, expression, &operand)
                : !command_operand(invocation, expression, &operand))
    return false;
  *tensors = (struct tensors){.state = operand_as_state(&invocation->scope, &operand)};
  if (!tensors->state && request_ok(invocation->request))
    tensors->one = operand_to_tensor(&invocation->scope, &operand);
  return request_ok(invocation->request);
}

bool command_check_sides(struct invocation *invocation) {
  return require_raw_options_used(invocation, "neither side", "is one");
}
