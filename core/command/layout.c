#include "adapters/frameworks.h"
#include "base/child.h"
#include "command/command.h"
#include "gpu/gpu.h"
#include "layout/build.h"
#include "memory/proc.h"
#include "python/interpreter.h"
#include "render/forms/fields.h"

static bool has_layout(struct program *program, const struct framework *framework) {
  return build_of(program, framework)->layout != NULL;
}

/* The first framework that is loaded; or the very first, which can say why it is not. */
static const struct framework *first_loaded(struct program *program) {
  for (const struct framework *const *each = FRAMEWORKS; *each; each++)
    if (framework_library(program, *each))
      return *each;
  return FRAMEWORKS[0];
}

static const struct framework *first_without_layout(struct program *program) {
  for (const struct framework *const *each = FRAMEWORKS; *each; each++)
    if (framework_library(program, *each) && !has_layout(program, *each))
      return *each;
  return first_loaded(program);
}

/* The generator needs libdwarf, which crashes GDB if loaded into it, so it is a program of its
 * own. It is kept beside this library. */
static const char *generator_path(struct arena *arena) {
  return arena_format(arena, "%s/tensorloupe", process_own_folder(arena));
}

static bool generate(struct invocation *invocation) {
  struct request *request = invocation->request;
  struct arena *arena = request->arena;
  const struct framework *framework = first_without_layout(invocation->program);
  const struct build *build = build_of(invocation->program, framework);
  const char *library = build->library;
  const char *title = framework->title;
  const char *python = python_status_of(invocation->program).lacks_table;
  if (python && (build->layout || !library)) {
    library = python;
    title = "Python";
  }
  if (!request_ok(request))
    return false;
  if (!library)
    return request_refuse(request, "%s", build->origin);

  request_show(request, arena_format(arena, "Compiling a probe against %s's headers...", title));
  const char *arguments[] = {generator_path(arena), "layout", "generate", library, NULL};
  struct text output = text_create(arena);
  bool is_generated = child_run(arguments, &output);
  const char *said = string_trim(arena, output.data, output.length);
  if (!is_generated)
    return request_refuse(request, "%s", *said ? said : "the generator was stopped");
  program_invalidate(invocation->program);
  return command_say(invocation, said);
}

/* Null if there are none. */
static const char *list_others(struct program *program, const struct framework *shown) {
  struct text others = text_create(program->request->arena);
  for (const struct framework *const *each = FRAMEWORKS; *each; each++) {
    if (*each == shown || !framework_library(program, *each))
      continue;
    text_format(&others, "%s%s", others.length ? ", " : "", (*each)->title);
    if (!has_layout(program, *each))
      text_add(&others, " (unknown)");
  }
  return others.length ? others.data : NULL;
}

static bool show(struct invocation *invocation) {
  struct program *program = invocation->program;
  struct arena *arena = invocation->request->arena;
  struct result *result = invocation->result;
  const struct framework *framework = first_loaded(program);
  const struct build *build = build_of(program, framework);
  bool can_generate = !build->layout && build->library;
  result_add_text(result, "framework", framework->title);
  result_add_flag(result, "known", build->layout != NULL);
  result_add_text(result, "release", build->layout ? build->release : NULL);
  result_add_text(result, "source", build->origin);
  result_add_text(result, "library",
                  build->library ? string_printable(arena, build->library) : NULL);
  result_add_text(result, "fingerprint", build->fingerprint);
  result_add_text(result, "remedy", can_generate ? "run \"tensor layout generate\"" : NULL);
  result_add_text(result, "memory", program->memory->name);
  const struct gpu *gpu = gpu_of(program);
  result_add_text(result, "gpu_memory", gpu && gpu->space ? gpu->space->name : NULL);
  result_add_text(result, "also_loaded", list_others(program, framework));
  struct python_status python = python_status_of(program);
  result_add_text(result, "python", python.release);
  result_add_text(result, "python_source", python.why_unread ? python.why_unread : python.origin);
  return request_ok(invocation->request);
}

static bool run(struct invocation *invocation) {
  if (!*invocation->arguments)
    return show(invocation);
  if (string_equals(invocation->arguments, "generate"))
    return generate(invocation);
  return command_refuse_usage(invocation);
}

const struct command layout_command = {
    .name = "layout",
    .arguments = "[generate]",
    .summary = "Show which layout is in use and why, or make one",
    .details =
        "\"generate\" compiles a probe against the headers beside the loaded library, and keeps\n"
        "the result in your cache folder. It needs a C++20 compiler; CXX names it.",
    .options = OPTION(JSON),
    .run = run,
    .form = form_fields,
};
