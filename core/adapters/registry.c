#include "adapters/registry.h"

#include "adapters/described/reader.h"
#include "adapters/type_name.h"
#include "base/files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FILE_LIMIT = 256 << 10, ENTRY_LIMIT = 1000 };

/* The Makefile assembles described/libraries/: each file's stem and then its text, as strings. An
 * empty one ends them. */
extern const char embedded_descriptions[];

static void add_entry(struct registry *registry, struct printer printer) {
  struct registry_entry *entry = ARENA_NEW(&registry->arena, struct registry_entry, 1);
  printer.match = type_name_normalized(&registry->arena, printer.match);
  *entry = (struct registry_entry){.next = registry->entries, .printer = printer};
  registry->entries = entry;
}

static void add_note(struct registry *registry, struct registry_note **list, const char *file,
                     const char *text) {
  while (*list)
    list = &(*list)->next;
  *list = ARENA_NEW(&registry->arena, struct registry_note, 1);
  **list = (struct registry_note){.file = file, .text = arena_format(&registry->arena, "%s", text)};
}

static void note_problem(struct registry *registry, const char *file, const struct error *error) {
  if (error->kind != ERROR_NONE)
    add_note(registry, &registry->problems, file, error->message);
}

/* Removes the notes that came from `file` or that say `text`. Either may be null. */
static void remove_notes(struct registry_note **list, const char *file, const char *text) {
  while (*list)
    if (string_equals((*list)->file, file) || (text && strcasecmp((*list)->text, text) == 0))
      *list = (*list)->next;
    else
      list = &(*list)->next;
}

static void forget_file(struct registry *registry, const char *file) {
  for (struct registry_entry **entry = &registry->entries; *entry;)
    if ((*entry)->printer.description && string_equals((*entry)->printer.description->file, file))
      *entry = (*entry)->next;
    else
      entry = &(*entry)->next;
  remove_notes(&registry->problems, file, NULL);
  remove_notes(&registry->disabled, file, NULL);
}

/* Where a file may give either one thing or a list of them, these two step through both alike. */
static const struct yaml_node *first_of(const struct yaml_node *one_or_list) {
  return one_or_list && one_or_list->kind == YAML_LIST ? one_or_list->first : one_or_list;
}

static const struct yaml_node *next_of(const struct yaml_node *one_or_list,
                                       const struct yaml_node *current) {
  return current == one_or_list ? NULL : current->next;
}

static bool is_blank(const struct yaml_node *node) {
  return node->kind == YAML_TEXT && !*node->text;
}

/* Adds an entry for each name that the description matches. If it is malformed, notes the problem
 * and returns false. */
static bool add_description(struct registry *registry, const char *file, const char *library,
                            const struct yaml_node *node) {
  struct error error = {0};
  struct description *description = ARENA_NEW(&registry->arena, struct description, 1);
  struct arena scratch = {.out_of_memory = registry->arena.out_of_memory};
  bool is_sound = description_parse(description, file, node, &scratch, &error);
  arena_clear(&scratch);
  if (!is_sound) {
    note_problem(registry, file, &error);
    return false;
  }
  const struct yaml_node *names = description->match;
  for (const struct yaml_node *name = first_of(names); name; name = next_of(names, name)) {
    struct printer printer = {.match = name->text,
                              .library = library,
                              .description = description,
                              .scope = SCOPE_POINTERS};
    add_entry(registry, printer);
  }
  return true;
}

/* This and the next two `add_` functions return how many descriptions they added. */
static int add_document(struct registry *registry, const char *file, const char *library,
                        const struct yaml_node *document) {
  struct error error = {0};
  if (!is_blank(document))
    description_check_keys(file, document, "types, disable", &error);
  note_problem(registry, file, &error);

  const struct yaml_node *disable = description_get(document, "disable");
  for (const struct yaml_node *name = first_of(disable); name; name = next_of(disable, name))
    if (*name->text)
      registry_switch(registry, file, name->text, false);

  const struct yaml_node *types = description_get(document, "types");
  int added = 0;
  for (const struct yaml_node *node = first_of(types); node; node = next_of(types, node))
    if (!is_blank(node) && add_description(registry, file, library, node))
      added++;
  return added;
}

static bool check_entry_count(const char *file, const struct yaml_node *documents,
                              struct error *error) {
  int count = 0;
  for (const struct yaml_node *document = documents->first; document; document = document->next) {
    const struct yaml_node *types = description_get(document, "types");
    count += types ? types->count : 1;
    if (count > ENTRY_LIMIT)
      return error_set(error, ERROR_REFUSED, "%s:%d: it has over %d entries", file, document->line,
                       ENTRY_LIMIT);
  }
  return true;
}

static int add_text(struct registry *registry, const char *file, const char *library,
                    const char *bytes, size_t size) {
  struct error error = {0};
  const struct yaml_node *documents = yaml_tree_parse(&registry->arena, file, bytes, size, &error);
  if (!documents || !check_entry_count(file, documents, &error)) {
    note_problem(registry, file, &error);
    return 0;
  }
  int added = 0;
  for (const struct yaml_node *document = documents->first; document; document = document->next)
    added += add_document(registry, file, library, document);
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

/* Loads a file that the user did not name in a command. No command's output will report its
 * problems, so they are shown here. Returns its name, or null if there is no such file. */
static const char *load_automatically(struct registry *registry, struct request *request,
                                      const char *path) {
  const char *file;
  if (!path || access(path, F_OK) != 0)
    return NULL;
  add_file(registry, path, &file);
  for (const struct registry_note *problem = registry->problems; problem; problem = problem->next)
    if (problem->file == file)
      request_show(request, arena_format(&registry->arena, "tensorloupe: %s", problem->text));
  return file;
}

static void load_nearest_file(struct registry *registry, struct request *request,
                              const char *folder) {
  registry->folder = arena_format(&registry->arena, "%s", folder);
  forget_file(registry, registry->nearest_file);
  registry->nearest_file = NULL;
  for (int length = (int)strlen(folder); length >= 0 && !registry->nearest_file; length--)
    if (!folder[length] || folder[length] == '/')
      registry->nearest_file = load_automatically(
          registry, request,
          arena_format(&registry->arena, "%.*s/.tensorloupe.yaml", length, folder));
}

struct registry *registry_create(jmp_buf *out_of_memory) {
  /* The registry lives in its own arena, so the arena is copied in after that first allocation. */
  struct arena arena = {.out_of_memory = out_of_memory};
  struct registry *registry = ARENA_NEW(&arena, struct registry, 1);
  registry->arena = arena;
  for (const char *library = embedded_descriptions; *library;) {
    const char *text = library + strlen(library) + 1;
    add_text(registry, "built in", library, text, strlen(text));
    library = text + strlen(text) + 1;
  }
  for (size_t i = 0; printers_built_in(i); i++)
    add_entry(registry, *printers_built_in(i));
  return registry;
}

void registry_refresh(struct registry *registry, struct request *request) {
  if (!registry->has_tried_user_file) {
    registry->has_tried_user_file = true;
    load_automatically(
        registry, request,
        files_user_path(&registry->arena, "XDG_CONFIG_HOME", ".config", "tensorloupe/types.yaml"));
  }
  char folder[PATH_MAX];
  if (getcwd(folder, sizeof folder) && !string_equals(folder, registry->folder))
    load_nearest_file(registry, request, folder);
}

void registry_destroy(struct registry *registry) {
  if (!registry)
    return;
  struct arena arena = registry->arena; /* a copy, because clearing it frees the registry */
  arena_clear(&arena);
}

/* If the entry names one type and the debugger knows it, a misfit can be reported on loading. */
static void check_against_type(struct registry *registry, struct program *program,
                               const struct registry_entry *entry) {
  bool is_glob = strpbrk(entry->printer.match, "*?[{") != NULL;
  if (is_glob)
    return;
  struct type *type = type_find(program, entry->printer.match);
  if (type->size == 0)
    return;
  struct error misfit = {0};
  described_check(program, entry->printer.description, type, &misfit);
  note_problem(registry, entry->printer.description->file, &misfit);
}

int registry_load(struct registry *registry, struct program *program, const char *path,
                  const char **file) {
  registry_refresh(registry, program->request);
  int added = add_file(registry, path, file);
  /* The entries that were just added are at the front of the list. */
  for (const struct registry_entry *entry = registry->entries;
       entry && entry->printer.description && entry->printer.description->file == *file;
       entry = entry->next)
    check_against_type(registry, program, entry);
  return added;
}

const struct registry_entry *registry_match(const struct registry *registry,
                                            const char *type_name) {
  char name[TYPE_NAME_LIMIT];
  if (!*type_name || strlen(type_name) >= sizeof name)
    return NULL;
  type_name_normalize(type_name, name);
  for (const struct registry_entry *entry = registry->entries; entry; entry = entry->next)
    if (type_name_matches(entry->printer.match, name) &&
        (!entry->printer.accepts || entry->printer.accepts(name)))
      return entry;
  return NULL;
}

/* A printer, and the part of an object that it takes. */
struct match {
  const struct printer *printer;
  struct type *type;
  uint64_t offset;
};

static struct match match_bases(const struct registry *registry, struct program *program,
                                struct type *type, int *bases_left) {
  for (uint32_t i = 0; i<type->member_count && * bases_left> 0; i++) {
    const struct member *member = &type_members(program, type)[i];
    if (!member->is_base)
      continue;
    --*bases_left;
    struct type *base = type_from_handle(program, member->type);
    const struct registry_entry *entry = registry_match(registry, base->name);
    struct match match = entry && entry->printer.is_inherited
                             ? (struct match){.printer = &entry->printer, .type = base}
                             : match_bases(registry, program, base, bases_left);
    match.offset += (uint64_t)member->position / 8;
    if (match.printer)
      return match;
  }
  return (struct match){0};
}

static struct match match_type(struct registry *registry, struct program *program,
                               struct type *type) {
  enum { BASE_LIMIT = 32 };
  if (type->kind != TL_TYPE_STRUCT && type->kind != TL_TYPE_ENUM)
    return (struct match){0};
  registry_refresh(registry, program->request);
  const struct registry_entry *entry = registry_match(registry, type->name);
  if (entry)
    return (struct match){.printer = &entry->printer, .type = type};
  return match_bases(registry, program, type, &(int){BASE_LIMIT});
}

const struct printer *registry_printer(struct registry *registry, struct program *program,
                                       struct type *type) {
  return match_type(registry, program, type).printer;
}

/* How many views of views are being read. */
struct nesting {
  struct registry *registry;
  int depth;
};

static bool read_nested(void *context, struct program *program, struct value value,
                        struct item *item) {
  enum { NESTING_LIMIT = 16 };
  const struct nesting *nesting = context;
  struct match match = match_type(nesting->registry, program, value.type);
  const struct printer *printer = match.printer;
  if (!printer || nesting->depth > NESTING_LIMIT)
    return false;
  struct value part = value_beside(value, match.type, match.offset);
  struct nesting deeper = {.registry = nesting->registry, .depth = nesting->depth + 1};
  if (printer->description)
    *item = described_read(program, printer->description, part);
  else if (printer->read_view)
    *item = printer->read_view(program, part,
                               (struct inner_reader){.read = read_nested, .context = &deeper});
  else
    *item = printer->read(program, part);
  *item = item_absorb_error(program->request, *item);
  return true;
}

bool registry_read(struct registry *registry, struct program *program, struct value value,
                   struct item *item) {
  return read_nested(&(struct nesting){.registry = registry}, program, value, item);
}

void registry_switch(struct registry *registry, const char *file, const char *name, bool enabled) {
  name = type_name_normalized(&registry->arena, name);
  remove_notes(&registry->disabled, NULL, name);
  if (!enabled)
    add_note(registry, &registry->disabled, file, name);
}

bool registry_entry_goes_by(const struct registry_entry *entry, const char *name) {
  const char *match = entry->printer.match;
  const char *library = entry->printer.library;
  if (library && strcasecmp(library, name) == 0)
    return true;
  if (string_equals(match, name) || type_name_matches(name, match))
    return true;
  return string_starts_with(match, name) && match[strlen(name)] == '<';
}

bool registry_is_enabled(const struct registry *registry, const struct registry_entry *entry,
                         const char *type_name) {
  char name[TYPE_NAME_LIMIT];
  type_name_normalize(strlen(type_name) < sizeof name ? type_name : "", name);
  for (const struct registry_note *note = registry->disabled; note; note = note->next)
    if (registry_entry_goes_by(entry, note->text) || type_name_matches(note->text, name))
      return false;
  return true;
}
