#include "command/caught.h"

#include "analysis/find.h"
#include "command/arguments.h"
#include "command/naming.h"
#include "result/describe.h"
#include "tensor/elements.h"
#include "tensor/shape.h"

static bool is_elementwise_with(const struct tensor *left, const struct tensor *right) {
  return left->form == FORM_DENSE && right->form == FORM_DENSE && !left->reason &&
         tensor_has_shape_of(left, right);
}

/* An input that has been overwritten no longer says what it was. */
static void describe_inputs_at(struct result *record, struct program *program,
                               const struct call *call, const struct tensor *output,
                               int64_t position) {
  struct request *request = program->request;
  struct result *values = result_add_list(record, "inputs_there");
  struct array operands = call_flatten(request->arena, call);
  for (size_t i = 0; i < operands.count; i++) {
    const struct operand_of_call *operand = (const struct operand_of_call *)operands.items + i;
    if (operand->use != ARGUMENT_READ || operand->given->kind != GIVEN_TENSOR)
      continue;
    const struct tensor *input = given_item(program, operand->given).tensor;
    union number number;
    if (!is_elementwise_with(input, output) || input->data == output->data ||
        !elements_read_flat(request, input, position, 1, &number))
      continue;
    struct result *value = result_add_record(values, NULL);
    result_add_text(value, "argument", operand->label);
    result_add_number(value, "value", tensor_number_kind(input), number);
  }
}

static void describe_verdict(struct invocation *invocation, const struct call *call,
                             const struct verdict *verdict) {
  struct request *request = invocation->request;
  struct result *record = result_add_record(invocation->result, "made");
  const struct tensor *output = given_item(invocation->program, verdict->output.given).tensor;
  struct element_test test = {.kind = verdict->made == WATCH_NAN ? TEST_NAN : TEST_INF};
  struct findings findings;
  result_add_text(record, "sort", verdict->made == WATCH_NAN ? "nan" : "inf");
  result_add_text(record, "output", verdict->output.label);
  nonfinite_describe(record, &verdict->count);
  result_add_text(result_details(record), "words",
                  nonfinite_words(request->arena, &verdict->count));
  result_add_flag(record, "inputs_had_inf", verdict->inputs.has_inf);
  result_add_flag(record, "inputs_checked", !verdict->inputs.has_unchecked);
  if (!find_run(request, output, test, 1, command_means(invocation), &findings) ||
      findings.shown == 0)
    return;
  describe_index(request, record, "first", output, &findings.matches[0].location);
  describe_inputs_at(record, invocation->program, call, output,
                     findings.matches[0].location.position);
}

bool caught_describe(struct invocation *invocation, const struct whereabouts *whereabouts,
                     int number, const struct verdict *verdict) {
  struct request *request = invocation->request;
  struct program *program = invocation->program;
  struct result *result = invocation->result;
  struct current_call current =
      whereabouts->current.call ? whereabouts->current : operators_require_call(program);
  if (!current.call)
    return false;
  struct array tensors = array_create(request->arena, sizeof(struct tensor_identity));
  arguments_list_tensors(&current, &tensors);
  struct names *names = naming_find_for_identities(invocation, tensors.items, tensors.count);
  result_add_integer(result, "breakpoint", number);
  arguments_describe(result, program, &current, names);
  if (verdict)
    describe_verdict(invocation, current.call, verdict);
  whereabouts_describe(result, whereabouts, names);
  return request_ok(request);
}
