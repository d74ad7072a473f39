#include "render/plot.h"
#include "analysis/downsample.h"
#include "base/numbers.h"
#include "command/subject.h"
#include "command/syntax.h"
#include "render/header.h"

#include <stdlib.h>
#include <unistd.h>

static bool wants_color(const struct request *request) {
  int64_t choice = request->options.numbers[OPTION_COLOR];
  const char *terminal = getenv("TERM"), *refusal = getenv("NO_COLOR");
  if (choice != SWITCH_AUTO)
    return choice == SWITCH_ON;
  return isatty(STDOUT_FILENO) && terminal && !string_equals(terminal, "dumb") &&
         !(refusal && *refusal);
}

static bool run(struct request *request) {
  struct target *target = request->target;
  struct text *text = &request->output;
  const char *file = request->options.texts[OPTION_OUT],
             *path = file ? syntax_path(&target->arena, file) : NULL;
  if (path && !string_ends_with(path, ".png"))
    return target_refuse(target, "%s must end in .png", path);
  const struct tensor *tensor = subject_tensor(request, request->arguments);
  int across =
      (int)MIN(MAX(request->options.numbers[OPTION_LINEWIDTH] / TERMINAL_CELL_WIDTH, 1), 200);
  struct picture picture;
  if (!tensor || !(tensor = pieces_require_dense(target, tensor)) ||
      !downsample(target, tensor, (enum picture_kind)request->options.numbers[OPTION_AS],
                  path ? PNG_CELLS : across, path ? PNG_CELLS : TERMINAL_ROWS, &picture))
    return false;
  header_add_start(text, tensor, SIZE_MAX);
  text_add(text, picture.is_rgb                          ? " as an image"
                 : tensor->dtype->kind == NUMBER_COMPLEX ? " as magnitudes"
                                                         : "");
  plot_describe_cells(&picture, text);
  text_add(text, "\n");
  if (!path) {
    plot_in_terminal(&picture, wants_color(request), text);
    return true;
  }
  text_format(text, "saved to %s", path);
  return plot_save_png(&picture, path, request_has(request, OPTION(FORCE)), &target->arena,
                       &target->error);
}

const struct command plot_command = {
    "plot",
    "EXPR",
    "Draw a heat map or an image, in the terminal or as a PNG",
    "Three dimensions with 3 or 4 channels first or last make an image. Otherwise the last "
    "dimension\n"
    "runs across and the others are stacked. A cell that holds any NaN or infinity is marked.",
    OPTION(OUT) | OPTION(FORCE) | OPTION(AS) | OPTION(COLOR) | OPTION(LINEWIDTH) | READING_OPTIONS,
    run};
