#include "tool/probe.h"

#include "arch/supported.h"
#include "base/child.h"
#include "base/cleanup.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/output_file.h"
#include "program/lifecycle.h"
#include "tool/dwarf_host.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct probing {
  const struct probe *probe;
  struct arena *arena;
  struct error *error;
  const char *folder;              /* temporary, for the source and the object file */
  const char *complete_types_flag; /* makes this compiler describe every class in full */
  struct text diagnostics;         /* what the compiler last printed */
};

/* The source for one group, or for all if `group` is null. */
static const char *write_source(const struct probing *probing, const char *group) {
  const struct schema *schema = probing->probe->schema;
  struct text includes = text_create(probing->arena);
  struct text uses = text_create(probing->arena);
  if (probing->probe->preamble)
    text_add(&includes, probing->probe->preamble);
  for (size_t i = 0; i < schema->type_count; i++) {
    const struct schema_type *type = &schema->types[i];
    /* Not __has_include, which would find another installation's header under /usr/include. */
    const char *header =
        arena_format(probing->arena, "%s/%s", probing->probe->include_folder, type->header);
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

static bool compile(struct probing *probing, const char *source, const char *object) {
  const struct probe *probe = probing->probe;
  enum { ARGUMENT_LIMIT = 32 };
  /* libdwarf 20210528 does not read DWARF 5's implicit constants as unsigned numbers. */
  const char *arguments[ARGUMENT_LIMIT] = {probe->compiler,
                                           "-std=c++20",
                                           "-gdwarf-4",
                                           "-w",
                                           "-c",
                                           "-fno-access-control",
                                           probing->complete_types_flag,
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
  probing->diagnostics = text_create(probing->arena);
  return child_run(arguments, &probing->diagnostics);
}

static void describe_types(const struct probing *probing, struct dwarf_host *dwarf,
                           json_object *table) {
  struct tl_host host = dwarf_host_callbacks(dwarf);
  struct request request = {0};
  struct program program;
  request_begin(&request, NULL, probing->arena->out_of_memory);
  program_init(&program, &host, probing->arena->out_of_memory);
  program_join_request(&program, &request);
  layout_table_describe(table, &program, probing->probe->schema);
  request_end(&request);
  program_deinit(&program);
}

/* Another machine's compiler would give offsets that look right: a mutex alone differs in size. */
static bool is_for_the_library(const struct probing *probing, const char *object) {
  const struct probe *probe = probing->probe;
  Elf64_Ehdr header;
  AUTO_CLOSE int file = files_open_regular(object);
  if (pread(file, &header, sizeof header, 0) == sizeof header &&
      architecture_require(&header, object, &(struct error){0}) == probe->architecture)
    return true;
  return error_set(
      probing->error, ERROR_REFUSED,
      "the library is for %s, and %s does not compile for that: name one such as %s in CXX",
      probe->architecture->name, probe->compiler, probe->architecture->cross_compiler);
}

static bool describe_group(struct probing *probing, const char *group, json_object *table) {
  const char *source = arena_format(probing->arena, "%s/probe.cpp", probing->folder);
  const char *object = arena_format(probing->arena, "%s/probe.o", probing->folder);
  if (!files_write(probing->arena, source, write_source(probing, group), probing->error) ||
      !compile(probing, source, object) || !is_for_the_library(probing, object))
    return false;
  struct dwarf_host *dwarf =
      dwarf_host_open(probing->arena, object, probing->probe->schema, probing->error);
  if (!dwarf)
    return false;
  describe_types(probing, dwarf, table);
  dwarf_host_close(dwarf);
  return true;
}

/* The compiler's first line that has the word "error", or else its very first. */
static const char *first_complaint(const struct probing *probing) {
  const char *all = probing->diagnostics.data;
  const char *line = strstr(all, "error");
  if (!line)
    line = all;
  while (line > all && line[-1] != '\n')
    line--;
  return arena_copy(probing->arena, line, strcspn(line, "\n"));
}

static void describe_each_group(struct probing *probing, json_object *table) {
  const struct schema *schema = probing->probe->schema;
  for (size_t i = 0; i < schema->type_count && probing->error->kind == ERROR_NONE; i++) {
    const char *group = schema->types[i].group;
    bool starts_group = i == 0 || !string_equals(group, schema->types[i - 1].group);
    if (!starts_group)
      continue;
    if (describe_group(probing, group, table))
      continue;
    if (i == 0)
      error_set(probing->error, ERROR_REFUSED, "the headers in %s do not compile: %s",
                probing->probe->include_folder, first_complaint(probing));
    else
      fprintf(stderr, "warning: left out the \"%s\" classes: %s\n", group,
              first_complaint(probing));
  }
}

bool probe_run(const struct probe *probe, json_object *table, struct arena *arena,
               struct error *error) {
  struct probing probing = {.probe = probe, .arena = arena, .error = error};
  struct text version = text_create(arena);
  if (!child_run((const char *[]){probe->compiler, "--version", NULL}, &version))
    return error_set(error, ERROR_REFUSED, "%s; install a C++20 compiler, or name one in CXX",
                     version.data);
  probing.complete_types_flag =
      strstr(version.data, "clang") ? "-fstandalone-debug" : "-femit-class-debug-always";

  const char *scratch = getenv("TMPDIR");
  probing.folder =
      mkdtemp(arena_format(arena, "%s/tensorloupe-XXXXXX", scratch && *scratch ? scratch : "/tmp"));
  if (!probing.folder)
    return error_set(error, ERROR_REFUSED, "cannot make a temporary folder: %s", strerror(errno));

  if (!describe_group(&probing, NULL, table))
    describe_each_group(&probing, table);
  files_remove_tree(probing.folder);
  return error->kind == ERROR_NONE;
}
