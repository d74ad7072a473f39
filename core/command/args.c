#include "command/arguments.h"
#include "command/naming.h"
#include "render/forms/calls.h"

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  struct current_call current = operators_require_call(invocation->program);
  if (!current.call)
    return false;
  struct array tensors = array_create(request->arena, sizeof(struct tensor_identity));
  if (command_has(invocation, OPTION(JSON)))
    arguments_list_tensors(&current, &tensors);
  arguments_describe(invocation->result, invocation->program, &current,
                     naming_find_for_identities(invocation, tensors.items, tensors.count));
  return request_ok(request);
}

const struct command args_command = {
    .name = "args",
    .arguments = "",
    .summary = "Show the arguments of the operator that the thread is calling",
    .details =
        "It needs no debug information. One of PyTorch's own operators must be at its entry,\n"
        "where \"tensor catch aten::NAME\" stops. One that was called through torch.ops may be\n"
        "anywhere inside.\n"
        "Each argument is an EXPR, as $op.NAME.",
    .options = OPTION(PRECISION) | OPTION(NO_NAMES) | OPTION(MAX_OUTPUT) | OPTION(JSON) |
               OPTION(FROM_DISK),
    .run = run,
    .form = form_call,
};
