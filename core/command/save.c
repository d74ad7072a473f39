#include "render/save.h"
#include "analysis/pieces.h"
#include "command/subject.h"
#include "command/syntax.h"
#include "render/header.h"

static bool run(struct request *request) {
  struct target *target = request->target;
  const char *expression,
      *file = syntax_take_last_word(&target->arena, request->arguments, &expression);
  if (!*expression)
    return request_refuse_usage(request);
  const struct tensor *tensor = subject_tensor(request, expression);
  const char *path = syntax_path(&target->arena, file);
  if (!tensor || !(tensor = pieces_require_dense(target, tensor)) ||
      !save_tensor(target, tensor, expression, path, request_has(request, OPTION(FORCE))))
    return false;
  text_add(&request->output, "saved ");
  header_add_start(&request->output, tensor, SIZE_MAX);
  text_format(&request->output, " to %s%s", path,
              tensor->quantization ? ", dequantized to float32" : "");
  return true;
}

const struct command save_command = {"save",
                                     "EXPR FILE",
                                     "Write a tensor as .npy or .safetensors",
                                     "The file appears complete or not at all. In safetensors, the "
                                     "key is EXPR. Quote a name that has\nspaces.",
                                     OPTION(FORCE) | READING_OPTIONS,
                                     run};
