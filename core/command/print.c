#include "command/command.h"
#include "render/full.h"
#include "render/repr.h"

static bool run(struct request *request) {
  struct item item;
  if (!request_item(request, request->arguments, &item))
    return false;
  struct print_options options = options_for_printing(&request->options);
  full_render(request->target, &item, repr_render, false, &options, &request->output);
  return true;
}

const struct command print_command = {
    "print",
    "EXPR",
    "Print a tensor as PyTorch's repr does",
    "If there are no values to show, prints the header and the reason.",
    PRINT_OPTIONS | OPTION(FROM_DISK),
    run};
