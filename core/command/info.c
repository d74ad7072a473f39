#include "command/naming.h"
#include "render/forms/fields.h"
#include "result/describe.h"
#include "tensor/doubts.h"

static bool run(struct invocation *invocation) {
  const struct tensor *tensor = command_tensor(invocation, invocation->arguments);
  if (!tensor)
    return false;
  struct label label = names_label(naming_find_for(invocation, &tensor, 1), tensor->object);
  result_add_text(invocation->result, "name", label.name);
  result_add_text(invocation->result, "holder", label.holder);
  describe_tensor(invocation->result, tensor);
  if (tensor_attribute(tensor, "name")) /* Paddle gives a tensor a name of its own */
    result_add_text(invocation->result, "python_name", label.name);
  tensor_report_doubts(invocation->request, tensor);
  return request_ok(invocation->request);
}

const struct command info_command = {
    .name = "info",
    .arguments = "EXPR",
    .summary = "Show a tensor's metadata, without reading its values",
    .details =
        "Always gives dtype, shape, strides, offset, device and data, which are null where they\n"
        "do not apply. Strides and the offset count elements.",
    .options = OPTION(JSON) | OPTION(NO_NAMES) | RAW_OPTIONS,
    .run = run,
    .form = form_fields,
};
