#include "command/command.h"
#include "render/forms/fields.h"

#include <string.h>

static bool show(struct invocation *invocation, option_set wanted) {
  const struct options *settings = invocation->settings;
  for (enum option_id id = 0; id < OPTION_COUNT; id++) {
    if (!(wanted & option_bit(id)))
      continue;
    const struct option_spec *spec = &OPTION_SPECS[id];
    if (spec->takes == TAKES_INTEGER && settings->numbers[id] < INT64_MAX)
      result_add_integer(invocation->result, spec->name, settings->numbers[id]);
    else
      result_add_text(invocation->result, spec->name,
                      options_value_text(invocation->request->arena, settings, id));
  }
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
  invocation->settings->given = 0; /* so that a profile replaces what was set before it */
  return options_set(request, invocation->settings, id, value) && command_say(invocation, "");
}

const struct command config_command = {
    .name = "config",
    .arguments = "[NAME [VALUE]]",
    .summary = "Show or change the defaults",
    .details = "The names are those of the options of \"tensor print\" from precision to "
               "max-output, which the\n"
               "debugger's own print follows too, then full and threads. With \"full off\", that "
               "print is\n"
               "always one line.",
    .options = OPTION(JSON),
    .run = run,
    .form = form_fields,
};
