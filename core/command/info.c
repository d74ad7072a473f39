#include "command/command.h"
#include "render/forms/fields.h"
#include "result/describe.h"
#include "tensor/doubts.h"

static bool run(struct invocation *invocation) {
  const struct tensor *tensor = command_tensor(invocation, invocation->arguments);
  if (!tensor)
    return false;
  describe_tensor(invocation->result, tensor);
  tensor_report_doubts(invocation->request, tensor);
  return true;
}

const struct command info_command = {
    .name = "info",
    .arguments = "EXPR",
    .summary = "Show a tensor's metadata, without reading its values",
    .details = "Always gives dtype, shape, strides, offset, device and data, which are null where "
               "they do not\n"
               "apply. Strides and the offset count elements.",
    .options = OPTION(JSON) | RAW_OPTIONS,
    .run = run,
    .form = form_fields,
};
