#include "command/command.h"

#include <string.h>

static bool show(struct request *request, option_set wanted) {
  AUTO_JSON json_object *report = json_object_new_object();
  for (enum option_id id = 0; id < OPTION_COUNT; id++) {
    int64_t number = request->settings->numbers[id];
    bool is_number = OPTION_SPECS[id].takes == TAKES_INTEGER && number < INT64_MAX;
    if (wanted >> id & 1)
      json_object_object_add(report, OPTION_SPECS[id].name,
                             is_number ? json_object_new_int64(number)
                                       : json_string(options_value_text(&request->target->arena,
                                                                        request->settings, id)));
  }
  return request_report(request, report);
}

static bool run(struct request *request) {
  struct target *target = request->target;
  const char *name =
      arena_copy(&target->arena, request->arguments, strcspn(request->arguments, "= \t"));
  const char *value = request->arguments + strlen(name);
  value += strspn(value, "= \t");
  if (!*name)
    return show(request, SETTINGS);
  int id = options_find(name, SETTINGS);
  if (id < 0)
    return target_refuse(target, "there is no setting \"%s\": see \"tensor config\"", name);
  if (!*value)
    return show(request, (option_set)1 << id);
  request->settings->given = 0; /* a profile replaces what was set before it */
  return options_set(target, request->settings, (enum option_id)id, value);
}

const struct command config_command = {
    "config",
    "[NAME [VALUE]]",
    "Show or change the defaults",
    "The names are those of the options of \"tensor print\" from precision to max-output, which "
    "the\n"
    "debugger's own print follows too, then full and threads. With \"full off\", that print "
    "is\nalways one line.",
    OPTION(JSON),
    run};
