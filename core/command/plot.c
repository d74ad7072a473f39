#include "render/plot.h"
#include "analysis/downsample.h"
#include "base/numbers.h"
#include "command/command.h"
#include "command/words.h"
#include "render/forms/values.h"
#include "tensor/dense_parts.h"

enum { TERMINAL_COLUMN_LIMIT = 200 };

static bool make_picture(struct invocation *invocation, const struct tensor *tensor,
                         bool is_for_file, struct picture *picture) {
  const int64_t *numbers = invocation->options.numbers;
  enum picture_kind kind = (enum picture_kind)numbers[OPTION_AS];
  if (is_for_file)
    return downsample(invocation->request, tensor, kind, PNG_CELLS, PNG_CELLS,
                      command_means(invocation), picture);
  int64_t columns = MAX(numbers[OPTION_LINEWIDTH] / TERMINAL_CELL_WIDTH, 1);
  return downsample(invocation->request, tensor, kind, (int)MIN(columns, TERMINAL_COLUMN_LIMIT),
                    TERMINAL_ROWS, command_means(invocation), picture);
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  const char *file = invocation->options.texts[OPTION_OUT];
  const char *path = file ? words_path(request->arena, file) : NULL;
  if (path && !string_has_ending(path, ".png"))
    return request_refuse(request, "%s must end in .png", path);
  const struct tensor *tensor = command_tensor(invocation, invocation->arguments);
  if (!tensor)
    return false;
  const struct tensor *dense = tensor_require_dense(request, tensor);
  struct picture picture;
  if (!dense || !make_picture(invocation, dense, path != NULL, &picture))
    return false;
  bool replace = command_has(invocation, OPTION(FORCE));
  if (path && !plot_save_png(&picture, path, replace, request->arena, &request->error))
    return false;
  result_add_text(invocation->result, "path", path);
  result_add_tensor(result_details(invocation->result), "tensor", dense);
  result_add_picture(result_details(invocation->result), "picture", &picture);
  return true;
}

const struct command plot_command = {
    .name = "plot",
    .arguments = "EXPR",
    .summary = "Draw a heat map or an image, in the terminal or as a PNG",
    .details = "Three dimensions with 3 or 4 channels first or last make an image. Otherwise the "
               "last dimension\n"
               "runs across and the others are stacked. A cell that holds any NaN or infinity is "
               "marked.",
    .options = OPTION(OUT) | OPTION(FORCE) | OPTION(AS) | OPTION(COLOR) | OPTION(LINEWIDTH) |
               OPTION(THREADS) | READING_OPTIONS,
    .run = run,
    .form = form_plot,
};
