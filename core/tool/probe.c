#include "tool/probe.h"

#include "base/child.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/output_file.h"
#include "tool/dwarf_host.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct attempt {
  const struct probe *probe;
  struct arena *arena;
  struct error *error;
  const char *folder, *complete_types_flag;
  struct text diagnostics;
};

/* The source for one group, or for all if `group` is null. */
static const char *write_source(const struct attempt *attempt, const char *group) {
  const struct schema *schema = attempt->probe->schema;
  struct text includes = text_create(attempt->arena), uses = text_create(attempt->arena);
  for (size_t i = 0; i < schema->type_count; i++) {
    const struct schema_type *type = &schema->types[i];
    /* Not __has_include, which would find another installation's header under /usr/include. */
    const char *header =
        arena_format(attempt->arena, "%s/%s", attempt->probe->include_folder, type->header);
    if ((group && !string_equals(type->group, group)) || access(header, R_OK) != 0)
      continue;
    if (!strstr(includes.data, type->header)) /* one of them has no include guard */
      text_format(&includes, "#include <%s>\n", type->header);
    if (type->definition)
      text_format(&uses, "namespace tensorloupe { %s }\n", type->definition);
    text_format(&uses, "static_assert(sizeof(%s) > 0);\n%s *" PROBE_VARIABLE "%zu;\n", type->name,
                type->name, i);
  }
  text_add(&includes, uses.data);
  return includes.data;
}

static bool compile(struct attempt *attempt, const char *source, const char *object) {
  const struct probe *probe = attempt->probe;
  /* libdwarf 20210528 does not read DWARF 5's implicit constants as unsigned numbers. */
  const char *arguments[32] = {probe->compiler,
                               "-std=c++20",
                               "-gdwarf-4",
                               "-w",
                               "-c",
                               "-fno-access-control",
                               attempt->complete_types_flag,
                               "-I",
                               probe->include_folder,
                               source,
                               "-o",
                               object};
  size_t count = 0;
  while (arguments[count])
    count++;
  for (const char *const *flag = probe->flags; *flag && count + 1 < COUNT_OF(arguments); flag++)
    arguments[count++] = *flag;
  attempt->diagnostics = text_create(attempt->arena);
  return child_run(arguments, &attempt->diagnostics);
}

static bool describe_group(struct attempt *attempt, const char *group, json_object *table) {
  const char *source = arena_format(attempt->arena, "%s/probe.cpp", attempt->folder);
  const char *object = arena_format(attempt->arena, "%s/probe.o", attempt->folder);
  if (!files_write(attempt->arena, source, write_source(attempt, group), attempt->error) ||
      !compile(attempt, source, object))
    return false;
  struct dwarf_host *dwarf =
      dwarf_host_open(attempt->arena, object, attempt->probe->schema, attempt->error);
  if (!dwarf)
    return false;
  struct tl_host host = dwarf_host_callbacks(dwarf);
  struct target types;
  target_init(&types, &host, attempt->arena->out_of_memory);
  layout_table_describe(table, &types, attempt->probe->schema);
  target_deinit(&types);
  dwarf_host_close(dwarf);
  return true;
}

static const char *first_complaint(const struct attempt *attempt) {
  const char *all = attempt->diagnostics.data, *line = strstr(all, "error");
  while (line && line > all && line[-1] != '\n')
    line--;
  return arena_copy(attempt->arena, line ? line : all, strcspn(line ? line : all, "\n"));
}

static void describe_each_group(struct attempt *attempt, json_object *table) {
  const struct schema *schema = attempt->probe->schema;
  for (size_t i = 0; i < schema->type_count && attempt->error->kind == ERROR_NONE; i++) {
    const char *group = schema->types[i].group;
    if ((i > 0 && string_equals(group, schema->types[i - 1].group)) ||
        describe_group(attempt, group, table))
      continue;
    if (i == 0)
      error_set(attempt->error, ERROR_REFUSED, "the headers in %s do not compile: %s",
                attempt->probe->include_folder, first_complaint(attempt));
    else
      fprintf(stderr, "warning: left out the \"%s\" classes: %s\n", group,
              first_complaint(attempt));
  }
}

bool probe_run(const struct probe *probe, json_object *table, struct arena *arena,
               struct error *error) {
  struct attempt attempt = {.probe = probe, .arena = arena, .error = error};
  struct text version = text_create(arena);
  if (!child_run((const char *[]){probe->compiler, "--version", NULL}, &version))
    return error_set(error, ERROR_REFUSED, "%s; install a C++20 compiler, or name one in CXX",
                     version.data);
  attempt.complete_types_flag =
      strstr(version.data, "clang") ? "-fstandalone-debug" : "-femit-class-debug-always";

  const char *scratch = getenv("TMPDIR");
  attempt.folder =
      mkdtemp(arena_format(arena, "%s/tensorloupe-XXXXXX", scratch && *scratch ? scratch : "/tmp"));
  if (!attempt.folder)
    return error_set(error, ERROR_REFUSED, "cannot make a temporary folder: %s", strerror(errno));

  if (!describe_group(&attempt, NULL, table))
    describe_each_group(&attempt, table);
  files_remove_tree(attempt.folder);
  return error->kind == ERROR_NONE;
}
