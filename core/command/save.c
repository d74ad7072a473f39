#include "render/save.h"
#include "command/command.h"
#include "command/words.h"
#include "render/forms/values.h"
#include "tensor/dense_parts.h"

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  const char *expression;
  const char *file = words_take_last(request->arena, invocation->arguments, &expression);
  if (!*expression)
    return command_refuse_usage(invocation);
  const struct tensor *tensor = command_tensor(invocation, expression);
  if (!tensor)
    return false;
  const struct tensor *dense = tensor_require_dense(request, tensor);
  const char *path = words_path(request->arena, file);
  if (!dense ||
      !save_tensor(request, dense, expression, path, command_has(invocation, OPTION(FORCE))))
    return false;
  result_add_text(invocation->result, "path", path);
  result_add_tensor(result_details(invocation->result), "tensor", dense);
  return true;
}

const struct command save_command = {
    .name = "save",
    .arguments = "EXPR FILE",
    .summary = "Write a tensor as .npy or .safetensors",
    .details = "The file appears complete or not at all. In safetensors, the key is EXPR. Quote a "
               "name that has\n"
               "spaces.",
    .options = OPTION(FORCE) | READING_OPTIONS,
    .run = run,
    .form = form_saved,
};
