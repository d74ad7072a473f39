#include "render/save.h"
#include "adapters/rank.h"
#include "command/command.h"
#include "command/rescue.h"
#include "command/words.h"
#include "python/interpreter.h"
#include "render/forms/values.h"
#include "tensor/dense_parts.h"

#include <string.h>

static const char RANK_MARK[] = "{rank}";

/* Returns the path with this program's rank in place of each mark, or null with an error. */
static const char *path_for_rank(struct invocation *invocation, const char *path) {
  if (!strstr(path, RANK_MARK))
    return path;
  struct rank rank = rank_of(python_of(invocation->program));
  if (rank.role != ROLE_RANK) {
    error_set(&invocation->request->error, ERROR_REFUSED, "the file's name has %s, but this is %s",
              RANK_MARK,
              rank.role == ROLE_LOADER ? "a DataLoader's worker, and no rank"
                                       : "not seen to be a rank of a job");
    return NULL;
  }
  struct arena *arena = invocation->request->arena;
  return string_replace_all(arena, path, RANK_MARK, arena_format(arena, "%d", rank.number));
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  const char *expression;
  const char *file = words_take_last(request->arena, invocation->arguments, &expression);
  if (!*expression)
    return command_refuse_usage(invocation);
  const struct node *node = command_parse_expression(invocation, expression);
  struct tensors tensors;
  if (!node || !command_tensors(invocation, node, false, &tensors))
    return false;
  if (tensors.state && invocation->is_one_of_several && !strstr(file, RANK_MARK))
    return request_refuse(request, "each would write the same file: put %s in its name", RANK_MARK);
  struct destination destination = {.path =
                                        path_for_rank(invocation, words_path(request->arena, file)),
                                    .may_replace = command_has(invocation, OPTION(FORCE)),
                                    .threads = command_threads(invocation)};
  if (!destination.path)
    return false;
  result_add_text(invocation->result, "path", destination.path);
  if (tensors.state)
    return rescue_write(invocation, tensors.state, expression, destination);
  const struct tensor *dense = tensor_require_dense(request, tensors.one);
  if (!dense || !save_tensor(request, dense, expression, destination))
    return false;
  result_add_tensor(result_details(invocation->result), "tensor", dense);
  return true;
}

const struct command save_command = {
    .name = "save",
    .arguments = "EXPR FILE",
    .summary = "Write a tensor as .npy or .safetensors, or a whole model or optimizer",
    .details = "The file appears complete or not at all. In safetensors, a tensor's key is EXPR.\n"
               "A module or an optimizer is written as its state_dict(), and a dict or a list of\n"
               "tensors likewise.\n"
               "Quote a name that has spaces. {rank} in it stands for the program's rank.",
    .options = OPTION(FORCE) | OPTION(PARTIAL) | OPTION(THREADS) | READING_OPTIONS,
    .run = run,
    .form = form_saved,
};
