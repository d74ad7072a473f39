#include "command/explanation.h"
#include "command/naming.h"
#include "render/forms/explanation.h"

static bool run(struct invocation *invocation) {
  const struct tensor *tensor = command_tensor(invocation, invocation->arguments);
  return tensor &&
         explanation_describe(invocation, invocation->result, tensor, invocation->arguments,
                              naming_find_for(invocation, &tensor, 1));
}

const struct command why_command = {
    .name = "why",
    .arguments = "EXPR",
    .summary = "Find where a tensor's NaNs or infinities began",
    .details =
        "It follows the autograd graph back, by the tensors that the graph has saved, to a leaf,\n"
        "an input or a node. Where nothing was saved, it gives the span of nodes. A backward pass\n"
        "frees what was saved, so it is most exact before one. For a gradient, it goes by which\n"
        "others are bad.",
    .options = OPTION(MAX_OUTPUT) | OPTION(JSON) | OPTION(THREADS) | OPTION(FROM_DISK),
    .run = run,
    .form = form_explanation,
    .yields_its_start = true,
};
