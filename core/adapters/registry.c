#include "adapters/registry.h"

#include "adapters/described/reader.h"
#include "adapters/type_name.h"
#include "base/files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FILE_LIMIT = 256 << 10, ENTRY_LIMIT = 1000 };

extern const char embedded_eigen[]; /* described/eigen.yaml, which the Makefile assembles */

static const char *normalized(struct arena *arena, const char *name) {
  char *normal = arena_alloc(arena, strlen(name) + 1, 1);
  type_name_normalize(name, normal);
  return normal;
}

static void add_entry(struct registry *registry, struct printer printer,
                      const struct description *description) {
  struct registry_entry *entry = ARENA_NEW(&registry->arena, struct registry_entry, 1);
  printer.match = normalized(&registry->arena, printer.match);
  *entry = (struct registry_entry){registry->entries, printer, description};
  registry->entries = entry;
}

static void add_note(struct registry *registry, struct registry_note **list, const char *file,
                     const char *text) {
  while (*list)
    list = &(*list)->next;
  *list = ARENA_NEW(&registry->arena, struct registry_note, 1);
  **list = (struct registry_note){NULL, file, arena_format(&registry->arena, "%s", text)};
}

static void note_problem(struct registry *registry, const char *file, struct error *error) {
  if (error_clear(error))
    add_note(registry, &registry->problems, file, error->message);
}

/* Those from `file`, or else those with `text`. */
static void remove_notes(struct registry_note **list, const char *file, const char *text) {
  while (*list)
    if (string_equals((*list)->file, file) || (text && strcasecmp((*list)->text, text) == 0))
      *list = (*list)->next;
    else
      list = &(*list)->next;
}

static void forget_file(struct registry *registry, const char *file) {
  for (struct registry_entry **entry = &registry->entries; *entry;)
    if ((*entry)->description && string_equals((*entry)->description->file, file))
      *entry = (*entry)->next;
    else
      entry = &(*entry)->next;
  remove_notes(&registry->problems, file, NULL);
  remove_notes(&registry->disabled, file, NULL);
}

static struct item read_described(struct target *target, struct value value) {
  return described_read(target, registry_match(target->registry, value.type->name)->description,
                        value);
}

static const struct yaml_node *first_of(const struct yaml_node *one_or_list) {
  return one_or_list && one_or_list->kind == YAML_LIST ? one_or_list->first : one_or_list;
}

#define FOR_ONE_OR_EACH(each, node)                                                                \
  for (const struct yaml_node *(each) = first_of(node); (each);                                    \
       (each) = (each) == (node) ? NULL : (each)->next)

static int add_document(struct registry *registry, const char *file, const char *library,
                        const struct yaml_node *document) {
  struct error error = {0};
  const struct yaml_node *types = description_get(document, "types"),
                         *disable = description_get(document, "disable");
  if (document->kind != YAML_TEXT || *document->text)
    description_check_keys(file, document, "types, disable", &error);
  note_problem(registry, file, &error);
  FOR_ONE_OR_EACH(name, disable)
  if (*name->text)
    registry_switch(registry, file, name->text, false);
  int added = 0;
  FOR_ONE_OR_EACH(entry, types) {
    struct description *description = ARENA_NEW(&registry->arena, struct description, 1);
    bool is_blank = entry->kind == YAML_TEXT && !*entry->text;
    if (!is_blank && description_parse(description, file, entry, &error)) {
      FOR_ONE_OR_EACH(match, description->match)
      add_entry(registry,
                (struct printer){match->text, library, read_described, .scope = SCOPE_POINTERS},
                description);
      added++;
    }
    note_problem(registry, file, &error);
  }
  return added;
}

static int add_text(struct registry *registry, const char *file, const char *library,
                    const char *bytes, size_t size) {
  struct error error = {0};
  const struct yaml_node *stream = yaml_tree_parse(&registry->arena, file, bytes, size, &error);
  int added = 0, count = 0;
  FOR_ONE_OR_EACH(document, stream) {
    const struct yaml_node *types = description_get(document, "types");
    if ((count += types ? types->count : 1) > ENTRY_LIMIT)
      error_set(&error, ERROR_REFUSED, "%s:%d: it has over %d entries", file, document->line,
                ENTRY_LIMIT);
  }
  FOR_ONE_OR_EACH(document, stream)
  added += error.kind ? 0 : add_document(registry, file, library, document);
  note_problem(registry, file, &error);
  return added;
}

static int add_file(struct registry *registry, const char *path, const char **file) {
  char whole[PATH_MAX];
  struct error error = {0};
  size_t size;
  *file = string_printable(&registry->arena, realpath(path, whole) ? whole : path);
  forget_file(registry, *file);
  const char *bytes = files_read(&registry->arena, path, FILE_LIMIT, &size, &error);
  note_problem(registry, *file, &error);
  return bytes ? add_text(registry, *file, NULL, bytes, size) : 0;
}

/* Nobody asked for this file just now, so what is wrong with it is said unasked, once. */
static const char *add_standing_file(struct target *target, const char *path) {
  const char *file;
  if (!path || access(path, F_OK) != 0)
    return NULL;
  add_file(target->registry, path, &file);
  for (const struct registry_note *problem = target->registry->problems; problem;
       problem = problem->next)
    if (problem->file == file)
      target_show(target, arena_format(&target->registry->arena, "tensorloupe: %s", problem->text));
  return file;
}

static void search_from(struct target *target, const char *folder) {
  struct registry *registry = target->registry;
  registry->folder = arena_format(&registry->arena, "%s", folder);
  forget_file(registry, registry->nearest_file);
  registry->nearest_file = NULL;
  for (int length = (int)strlen(folder); length >= 0 && !registry->nearest_file; length--)
    if (!folder[length] || folder[length] == '/')
      registry->nearest_file = add_standing_file(
          target, arena_format(&registry->arena, "%.*s/.tensorloupe.yaml", length, folder));
}

struct registry *registry_of(struct target *target) {
  if (!target->registry) {
    struct arena arena = {.out_of_memory = target->arena.out_of_memory};
    struct registry *registry = target->registry = ARENA_NEW(&arena, struct registry, 1);
    registry->arena = arena;
    for (size_t i = 0; printers_built_in(i); i++)
      add_entry(registry, *printers_built_in(i), NULL);
    add_text(registry, "built in", "Eigen", embedded_eigen, strlen(embedded_eigen));
    add_standing_file(target, files_user_path(&registry->arena, "XDG_CONFIG_HOME", ".config",
                                              "tensorloupe/types.yaml"));
  }
  char folder[PATH_MAX];
  if (getcwd(folder, sizeof folder) && !string_equals(folder, target->registry->folder))
    search_from(target, folder);
  return target->registry;
}

void registry_destroy(struct registry *registry) {
  struct arena arena = registry ? registry->arena : (struct arena){0};
  arena_clear(&arena);
}

int registry_load(struct target *target, const char *path, const char **file) {
  struct registry *registry = registry_of(target);
  int added = add_file(registry, path, file);
  for (struct registry_entry *entry = registry->entries;
       entry && entry->description && entry->description->file == *file; entry = entry->next) {
    struct error misfit = {0};
    struct type *type =
        strpbrk(entry->printer.match, "*?[") ? NULL : type_find(target, entry->printer.match);
    if (type && type->size > 0)
      described_check(target, entry->description, type, &misfit);
    note_problem(registry, *file, &misfit);
  }
  return added;
}

const struct registry_entry *registry_match(const struct registry *registry,
                                            const char *type_name) {
  char name[TL_NAME_MAX];
  if (!*type_name || strlen(type_name) >= sizeof name)
    return NULL;
  type_name_normalize(type_name, name);
  for (const struct registry_entry *entry = registry->entries; entry; entry = entry->next)
    if (type_name_matches(entry->printer.match, name) &&
        (!entry->printer.accepts || entry->printer.accepts(name)))
      return entry;
  return NULL;
}

const struct printer *registry_printer(struct target *target, const struct type *type) {
  bool is_named = type->kind == TL_TYPE_STRUCT || type->kind == TL_TYPE_ENUM;
  const struct registry_entry *entry =
      is_named ? registry_match(registry_of(target), type->name) : NULL;
  return entry ? &entry->printer : NULL;
}

void registry_switch(struct registry *registry, const char *file, const char *name, bool enabled) {
  name = normalized(&registry->arena, name);
  remove_notes(&registry->disabled, NULL, name);
  if (!enabled)
    add_note(registry, &registry->disabled, file, name);
}

bool registry_entry_goes_by(const struct registry_entry *entry, const char *name) {
  const char *match = entry->printer.match, *library = entry->printer.library;
  return (library && strcasecmp(library, name) == 0) || string_equals(match, name) ||
         type_name_matches(name, match) ||
         (string_starts_with(match, name) && match[strlen(name)] == '<');
}

bool registry_is_enabled(const struct registry *registry, const struct registry_entry *entry,
                         const char *type_name) {
  char name[TL_NAME_MAX];
  type_name_normalize(strlen(type_name) < sizeof name ? type_name : "", name);
  for (const struct registry_note *note = registry->disabled; note; note = note->next)
    if (registry_entry_goes_by(entry, note->text) || type_name_matches(note->text, name))
      return false;
  return true;
}
