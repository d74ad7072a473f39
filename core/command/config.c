#include "command/command.h"
#include "command/gpu_core.h"
#include "command/words.h"
#include "memory/gpu_dump.h"
#include "render/forms/fields.h"

#include <string.h>

static const char NO_DUMP[] = "none";

static bool show(struct invocation *invocation, option_set wanted) {
  const struct options *settings = invocation->settings;
  const struct gpu_dump *dump = invocation->program->named_gpu_dump;
  for (enum option_id id = 0; id < OPTION_COUNT; id++) {
    if (!(wanted & option_bit(id)))
      continue;
    const struct option_spec *spec = &OPTION_SPECS[id];
    if (id == OPTION_GPU_CORE)
      result_add_text(invocation->result, spec->name, dump ? dump->name : NO_DUMP);
    else if (spec->takes == TAKES_INTEGER && settings->numbers[id] < INT64_MAX)
      result_add_integer(invocation->result, spec->name, settings->numbers[id]);
    else
      result_add_text(invocation->result, spec->name,
                      options_value_text(invocation->request->arena, settings, id));
  }
  return true;
}

static bool change(struct invocation *invocation, enum option_id id, const char *value) {
  struct request *request = invocation->request;
  struct options *settings = invocation->settings;
  if (id == OPTION_GPU_CORE) {
    bool is_none = strcasecmp(value, NO_DUMP) == 0 || strcasecmp(value, "off") == 0;
    return gpu_core_choose(invocation, is_none ? NULL : words_path(request->arena, value));
  }
  settings->given = 0; /* so that a profile replaces what was set before it */
  if (!options_set(request, settings, id, value))
    return false;
  invocation->program->may_read_live_gpu = settings->numbers[OPTION_GPU_LIVE];
  return true;
}

static bool run(struct invocation *invocation) {
  static const char SEPARATORS[] = "= \t";
  struct request *request = invocation->request;
  const char *arguments = invocation->arguments;
  const char *name = arena_copy(request->arena, arguments, strcspn(arguments, SEPARATORS));
  if (!*name)
    return show(invocation, SETTINGS);
  int found = options_find(name, SETTINGS);
  if (found == NO_SUCH_OPTION)
    return request_refuse(request, "there is no setting \"%s\": see \"tensor config\"", name);
  enum option_id id = (enum option_id)found;
  const char *value = arguments + strlen(name);
  value += strspn(value, SEPARATORS);
  if (!*value)
    return show(invocation, option_bit(id));
  return change(invocation, id, value) && command_say(invocation, "");
}

const struct command config_command = {
    .name = "config",
    .arguments = "[NAME [VALUE]]",
    .summary = "Show or change the defaults",
    .details =
        "The names are those of the options of \"tensor print\" from precision to max-output,\n"
        "which the debugger's own print follows too, then full and threads. With \"full off\",\n"
        "that print is always one line.\n"
        "\"gpu-core FILE\" names the CUDA core dump that has the GPU's values, and\n"
        "\"gpu-core none\" closes it.\n"
        "\"gpu-live on\" lets cuda-gdb read them from a live GPU, which has not been tested on\n"
        "real hardware.",
    .options = OPTION(JSON),
    .run = run,
    .form = form_fields,
};
