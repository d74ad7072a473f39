#include "adapters/registry.h"
#include "adapters/type_name.h"
#include "command/command.h"
#include "command/syntax.h"

#include <string.h>

static const char *source_of(struct arena *arena, const struct registry_entry *entry) {
  return entry->printer.library ? "built in"
                                : arena_format(arena, "%s:%d", entry->description->file,
                                               entry->description->match->line);
}

/* In the order that they were added. */
static void list_entries(struct request *request, const struct registry *registry,
                         json_object *rows) {
  struct arena *arena = &request->target->arena;
  size_t count = 0;
  for (const struct registry_entry *entry = registry->entries; entry; entry = entry->next)
    count++;
  const struct registry_entry **entries = arena_alloc(arena, count, sizeof(void *));
  count = 0;
  for (const struct registry_entry *entry = registry->entries; entry; entry = entry->next)
    entries[count++] = entry;
  while (count-- > 0) {
    const struct printer *printer = &entries[count]->printer;
    bool is_enabled = registry_is_enabled(registry, entries[count], "");
    const char *source = source_of(arena, entries[count]);
    json_object *row = json_object_new_object();
    json_object_array_add(rows, row);
    json_object_object_add(row, "match", json_string(printer->match));
    json_object_object_add(row, "library", json_string(printer->library));
    json_object_object_add(row, "source", json_string(source));
    json_object_object_add(row, "enabled", json_object_new_boolean(is_enabled));
    if (!request_has(request, OPTION(JSON)))
      text_format(&request->output, "%s%-7s  %s%s", request->output.length ? "\n" : "",
                  printer->library ? printer->library : source, printer->match,
                  !is_enabled                        ? "  (disabled)"
                  : printer->scope == SCOPE_COMMANDS ? "  (commands only)"
                                                     : "");
  }
}

static bool list(struct request *request, const struct registry *registry) {
  AUTO_JSON json_object *report = json_object_new_object();
  json_object *rows = json_object_new_array(), *problems = json_object_new_array();
  json_object_object_add(report, "types", rows);
  json_object_object_add(report, "problems", problems);
  list_entries(request, registry, rows);
  for (const struct registry_note *problem = registry->problems; problem; problem = problem->next)
    if (request_has(request, OPTION(JSON)))
      json_object_array_add(problems, json_string(problem->text));
    else
      text_format(&request->output, "\nproblem: %s", problem->text);
  return !request_has(request, OPTION(JSON)) || request_report(request, report);
}

static bool load(struct request *request, const struct registry *registry, const char *path) {
  struct target *target = request->target;
  struct text problems = text_create(&target->arena);
  const char *file;
  int added = registry_load(target, path, &file);
  const char *done = arena_format(&target->arena, "added %d type%s", added, added == 1 ? "" : "s");
  for (const struct registry_note *problem = registry->problems; problem; problem = problem->next)
    if (problem->file == file)
      text_format(&problems, "%s%s", problems.length ? "; " : "", problem->text);
  if (problems.length)
    return target_refuse(target, "%s%s%s", added ? done : "", added ? ", but " : "", problems.data);
  AUTO_JSON json_object *report = json_object_new_object();
  json_object_object_add(report, "added", json_object_new_int(added));
  if (request_has(request, OPTION(JSON)))
    return request_report(request, report);
  text_format(&request->output, "%s from %s", done, file);
  return true;
}

static bool turn(struct request *request, struct registry *registry, const char *name,
                 bool enabled) {
  char *normal = arena_alloc(&request->target->arena, strlen(name) + 1, 1);
  type_name_normalize(name, normal);
  const struct registry_entry *entry = registry->entries;
  while (entry && !registry_entry_goes_by(entry, normal))
    entry = entry->next;
  if (!entry && !(entry = registry_match(registry, name)))
    return target_refuse(request->target, "no type or library goes by \"%s\": see \"tensor types\"",
                         name);
  registry_switch(registry, NULL, name, enabled);
  return !enabled || registry_is_enabled(registry, entry, name) ||
         target_refuse(request->target, "%s was disabled under another name: enable that", name);
}

static bool run(struct request *request) {
  struct arena *arena = &request->target->arena;
  struct registry *registry = registry_of(request->target);
  const char *rest, *verb = syntax_take_first_word(arena, request->arguments, &rest);
  if (!*verb)
    return list(request, registry);
  if (*rest && string_equals(verb, "load"))
    return load(request, registry, syntax_path(arena, rest));
  if (*rest && (string_equals(verb, "enable") || string_equals(verb, "disable")))
    return turn(request, registry, syntax_unquote(arena, rest), *verb == 'e');
  return request_refuse_usage(request);
}

const struct command types_command = {
    "types",
    "[load FILE | disable NAME | enable NAME]",
    "List the types that have a printer, add to them, or switch one off",
    "FILE describes types in YAML. NAME is a library or a type, as listed. A disabled type is left "
    "to\n"
    "the debugger's other printers, and tensor commands still read it.",
    OPTION(JSON),
    run};
