#include "command/show.h"
#include "command/subject.h"

static bool run(struct request *request) {
  struct item item;
  if (!subject_item(request, request->arguments, &item))
    return false;
  const char *message = request->options.texts[OPTION_MESSAGE];
  if (message && show_style(request) != STYLE_PADDLE)
    text_format(&request->output, "%s\n", message);
  show_item(request, &item, request->arguments, false);
  return true;
}

const struct command print_command = {
    "print",
    "EXPR",
    "Print a tensor's values",
    "The style torch is PyTorch's repr, and plain its brackets alone, the default for raw "
    "pointers.\n"
    "flat is DeepSpeed's one-line form, and paddle the block that Paddle's print op writes; their\n"
    "own options select them too. If there are no values to show, prints the header and the "
    "reason.",
    PRINT_OPTIONS | STYLE_OPTIONS | READING_OPTIONS,
    run};
