#include "adapters/frameworks.h"
#include "base/child.h"
#include "command/command.h"
#include "layout/build.h"
#include "target/process.h"

#include <string.h>

/* The generator needs libdwarf, which crashes GDB if loaded into it, so it is a program of its
 * own. It is kept beside this library. */
static const char *generator_path(struct arena *arena) {
  return arena_format(arena, "%s/tensorloupe", process_own_folder(arena));
}

static bool generate(struct request *request, const struct framework *framework) {
  const struct build *build = build_of(request->target, framework);
  struct target *target = request->target;
  if (!build->library)
    return target_refuse(target, "%s", build->origin);
  target_show(target, arena_format(&target->arena, "Compiling a probe against %s's headers...",
                                   framework->title));
  struct text output = text_create(&target->arena);
  bool generated = child_run(
      (const char *[]){generator_path(&target->arena), "layout", "generate", build->library, NULL},
      &output);
  const char *said = string_trim(&target->arena, output.data, output.length);
  if (!generated)
    return target_refuse(target, "%s", *said ? said : "the generator was stopped");
  target_invalidate(target);
  text_add(&request->output, said);
  return true;
}

/* The first that is loaded; for generating, the first of those that lacks a layout. */
static const struct framework *choose(struct target *target, bool for_generating,
                                      struct text *others) {
  const struct framework *chosen = NULL;
  for (const struct framework *const *each = FRAMEWORKS; *each; each++) {
    if (!framework_library(target, *each))
      continue;
    bool is_known = build_of(target, *each)->layout;
    if (chosen)
      text_format(others, "%s%s%s", others->length ? ", " : "", (*each)->title,
                  is_known ? "" : " (unknown)");
    if (!chosen || (for_generating && !is_known && build_of(target, chosen)->layout))
      chosen = *each;
  }
  return chosen ? chosen : FRAMEWORKS[0];
}

static bool run(struct request *request) {
  struct target *target = request->target;
  if (*request->arguments && !string_equals(request->arguments, "generate"))
    return request_refuse_usage(request);
  struct text others = text_create(&target->arena);
  const struct framework *framework = choose(target, *request->arguments, &others);
  const struct build *build = build_of(target, framework);
  if (!target_ok(target))
    return false;
  if (*request->arguments)
    return generate(request, framework);
  AUTO_JSON json_object *report = json_object_new_object();
  json_object_object_add(report, "framework", json_string(framework->title));
  json_object_object_add(report, "known", json_object_new_boolean(build->layout != NULL));
  json_object_object_add(report, "release", json_string(build->layout ? build->release : NULL));
  json_object_object_add(report, "source", json_string(build->origin));
  json_object_object_add(
      report, "library",
      json_string(build->library ? string_printable(&target->arena, build->library) : NULL));
  json_object_object_add(report, "fingerprint", json_string(build->fingerprint));
  json_object_object_add(
      report, "remedy",
      json_string(!build->layout && build->library ? "run \"tensor layout generate\"" : NULL));
  json_object_object_add(report, "memory", json_string(target_route(target)));
  json_object_object_add(report, "also_loaded", json_string(others.length ? others.data : NULL));
  return request_report(request, report);
}

const struct command layout_command = {
    "layout",
    "[generate]",
    "Show which layout is in use and why, or make one",
    "\"generate\" compiles a probe against the headers beside the loaded library, and keeps the\n"
    "result in your cache folder. It needs a C++20 compiler; CXX names it.",
    OPTION(JSON),
    run};
