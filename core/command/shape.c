#include "command/command.h"
#include "render/forms/values.h"
#include "result/describe.h"

static bool run(struct invocation *invocation) {
  const struct tensor *tensor = command_tensor(invocation, invocation->arguments);
  if (!tensor)
    return false;
  describe_shape(invocation->result, tensor);
  invocation->result = invocation->result->first; /* its JSON is the bare list */
  result_add_tensor(result_details(invocation->result), "tensor", tensor);
  return true;
}

const struct command shape_command = {
    .name = "shape",
    .arguments = "EXPR",
    .summary = "Print a tensor's sizes, as [2,3]",
    .options = OPTION(JSON) | RAW_OPTIONS,
    .run = run,
    .form = form_shape,
};
