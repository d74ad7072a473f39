#include "render/forms/types.h"
#include "adapters/type_name.h"
#include "command/command.h"
#include "command/words.h"

#include <string.h>

static const char *source_of(struct arena *arena, const struct printer *printer) {
  if (printer->library)
    return "built in";
  return arena_format(arena, "%s:%d", printer->description->file,
                      printer->description->match->line);
}

static void describe_entry(struct result *row, const struct registry *registry,
                           const struct registry_entry *entry) {
  static const char *const SCOPES[] = {
      [SCOPE_COMMANDS] = "commands", [SCOPE_VALUES] = "values", [SCOPE_POINTERS] = "pointers"};
  const struct printer *printer = &entry->printer;
  result_add_text(row, "match", printer->match);
  result_add_text(row, "library", printer->library);
  result_add_text(row, "source", source_of(row->arena, printer));
  result_add_flag(row, "enabled", registry_is_enabled(registry, entry, ""));
  result_add_text(row, "scope", SCOPES[printer->scope]);
}

static bool list(struct invocation *invocation, const struct registry *registry) {
  struct array newest_first =
      array_create(invocation->request->arena, sizeof(const struct registry_entry *));
  for (const struct registry_entry *entry = registry->entries; entry; entry = entry->next)
    array_append(&newest_first, &entry, 1);
  const struct registry_entry **entries = newest_first.items;
  struct result *rows = result_add_list(invocation->result, "types");
  for (size_t i = newest_first.count; i > 0; i--)
    describe_entry(result_add_record(rows, NULL), registry, entries[i - 1]);

  struct result *problems = result_add_list(invocation->result, "problems");
  for (const struct registry_note *problem = registry->problems; problem; problem = problem->next)
    result_add_text(problems, NULL, problem->text);
  return true;
}

static bool load(struct invocation *invocation, struct registry *registry, const char *path) {
  struct request *request = invocation->request;
  const char *file;
  int added = registry_load(registry, invocation->program, path, &file);
  struct text problems = text_create(request->arena);
  for (const struct registry_note *problem = registry->problems; problem; problem = problem->next)
    if (problem->file == file)
      text_format(&problems, "%s%s", problems.length ? "; " : "", problem->text);
  if (problems.length && added == 0)
    return request_refuse(request, "%s", problems.data);
  if (problems.length)
    return request_refuse(request, "added %d type%s, but %s", added, added == 1 ? "" : "s",
                          problems.data);
  result_add_integer(invocation->result, "added", added);
  result_add_text(result_details(invocation->result), "file", file);
  invocation->form = form_types_loaded;
  return true;
}

/* By a library, a glob as it is listed, or the name of a type that it matches. Null if none. */
static const struct registry_entry *find_entry(struct arena *arena, const struct registry *registry,
                                               const char *name) {
  char *normal = arena_alloc(arena, strlen(name) + 1, 1);
  type_name_normalize(name, normal);
  for (const struct registry_entry *entry = registry->entries; entry; entry = entry->next)
    if (registry_entry_goes_by(entry, normal))
      return entry;
  return registry_match(registry, name);
}

static bool switch_type(struct invocation *invocation, struct registry *registry, const char *name,
                        bool enabled) {
  struct request *request = invocation->request;
  const struct registry_entry *entry = find_entry(request->arena, registry, name);
  if (!entry)
    return request_refuse(request, "no type or library goes by \"%s\": see \"tensor types\"", name);
  registry_switch(registry, NULL, name, enabled);
  if (enabled && !registry_is_enabled(registry, entry, name))
    return request_refuse(request, "%s was disabled under another name: enable that", name);
  return command_say(invocation, "");
}

static bool run(struct invocation *invocation) {
  struct arena *arena = invocation->request->arena;
  struct registry *registry = invocation->scope.registry;
  registry_refresh(registry, invocation->request);
  const char *rest;
  const char *verb = words_take_first(arena, invocation->arguments, &rest);
  if (!*verb)
    return list(invocation, registry);
  if (!*rest)
    return command_refuse_usage(invocation);
  if (string_equals(verb, "load"))
    return load(invocation, registry, words_path(arena, rest));
  if (string_equals(verb, "enable"))
    return switch_type(invocation, registry, words_unquote(arena, rest), true);
  if (string_equals(verb, "disable"))
    return switch_type(invocation, registry, words_unquote(arena, rest), false);
  return command_refuse_usage(invocation);
}

const struct command types_command = {
    .name = "types",
    .arguments = "[load FILE | disable NAME | enable NAME]",
    .summary = "List the types that have a printer, add to them, or switch one off",
    .details = "FILE describes types in YAML. NAME is a library or a type, as listed. A disabled "
               "type is left to\n"
               "the debugger's other printers, and tensor commands still read it.",
    .options = OPTION(JSON),
    .run = run,
    .form = form_types,
};
