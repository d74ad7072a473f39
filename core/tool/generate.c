/* `tensorloupe layout generate`. */
#include "arch/supported.h"
#include "base/files.h"
#include "layout/catalog.h"
#include "program/lifecycle.h"
#include "tool/installation.h"
#include "tool/library_host.h"
#include "tool/probe.h"
#include "tool/tool.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each is null if it was not given. */
struct generate_options {
  const char *place;
  const char *include_folder;
  const char *output;
  const char *string_abi;
};

static bool parse_options(int count, char **arguments, struct generate_options *options,
                          struct error *error) {
  static const struct option OPTIONS[] = {
      {.name = "include", .has_arg = required_argument, .val = 'i'},
      {.name = "output", .has_arg = required_argument, .val = 'o'},
      {.name = "string-abi", .has_arg = required_argument, .val = 's'},
      {0},
  };
  opterr = 0;
  while (true) {
    int option = getopt_long(count, arguments, "", OPTIONS, NULL);
    if (option == -1)
      break;
    if (option == 'i')
      options->include_folder = optarg;
    else if (option == 'o')
      options->output = optarg;
    else if (option == 's')
      options->string_abi = optarg;
    else
      return error_set(error, ERROR_REFUSED, "%s is not an option, or lacks its value: see --help",
                       arguments[optind - 1]);
  }
  options->place = arguments[optind];
  if (count - optind > 1)
    return error_set(error, ERROR_REFUSED, "give one installation, not %d", count - optind);
  const char *abi = options->string_abi;
  bool is_known_abi = string_equals(abi, "old") || string_equals(abi, "new");
  if (abi && (!is_known_abi || !options->output))
    return error_set(error, ERROR_REFUSED, "--string-abi takes old or new, and needs --output");
  return true;
}

static bool identify(const struct installation *installation, struct arena *arena,
                     struct build_identity *identity, struct error *error) {
  const char *libraries[] = {installation->library, installation->companion, NULL};
  struct tl_host host = library_host_callbacks(libraries);
  struct request request = {0};
  struct program program;
  request_begin(&request, NULL, arena->out_of_memory);
  program_init(&program, &host, arena->out_of_memory);
  program_join_request(&program, &request);
  bool is_identified = framework_identify(&program, installation->framework, identity);
  /* What these two point to is about to be freed. */
  identity->traits = is_identified ? arena_format(arena, "%s", identity->traits) : NULL;
  identity->library = NULL;
  struct error failure = request.error;
  request_end(&request);
  program_deinit(&program);
  if (failure.kind == ERROR_REFUSED)
    return error_set(error, ERROR_REFUSED, "%s: %s", installation->library, failure.message);
  if (!is_identified)
    return error_set(error, ERROR_REFUSED, "%s is not a %s library", installation->library,
                     installation->framework->title);
  return true;
}

static bool check_releases_agree(const struct installation *installation,
                                 const struct build_identity *identity, struct arena *arena,
                                 struct error *error) {
  if (!installation->release || identity->major <= 0)
    return true;
  const char *library_release = arena_format(arena, "%d.%d", identity->major, identity->minor);
  if (string_equals(installation->release, library_release))
    return true;
  return error_set(error, ERROR_REFUSED, "the headers in %s are of %s %s, but %s is of %s",
                   installation->include_folder, installation->framework->title,
                   installation->release, installation->library, library_release);
}

static const char *choose_compiler(const struct architecture *architecture) {
  const char *named = getenv("CXX");
  if (named && *named)
    return named;
  return architecture == architecture_default() ? "c++" : architecture->cross_compiler;
}

static bool fill_table(const struct installation *installation,
                       const struct build_identity *identity, json_object *table,
                       struct arena *arena, struct error *error) {
  const struct framework *framework = installation->framework;
  json_object_object_add(table, "release", json_string(installation->release));
  json_object_object_add(table, "fingerprint", json_string(framework_fingerprint(arena, identity)));
  const char *inner = framework->files.inner_includes;
  const char *flags[] = {
      arena_format(arena, "-D_GLIBCXX_USE_CXX11_ABI=%d", identity->new_strings),
      arena_format(arena, "-I%s/%s", installation->include_folder, inner ? inner : "."),
      /* Under a sysroot, Debian's Python keeps a header for each architecture beside its own. */
      arena_format(arena, "-idirafter%s/..", installation->include_folder),
      framework->files.compiler_flag, NULL};
  struct probe probe = {
      .schema = &framework->schema,
      .architecture = identity->architecture,
      .compiler = choose_compiler(identity->architecture),
      .include_folder = installation->include_folder,
      .preamble = framework->files.preamble,
      .flags = flags,
  };
  if (!probe_run(&probe, table, arena, error))
    return false;
  if (identity->root_size &&
      layout_create(arena, probe.schema, table)->types[0].size != identity->root_size)
    return error_set(error, ERROR_REFUSED,
                     "the headers in %s do not belong to %s: name the right ones with --include",
                     installation->include_folder, installation->library);
  return true;
}

static bool generate(const struct generate_options *options, struct arena *arena,
                     struct error *error) {
  struct installation installation;
  if (!installation_find(arena, options->place, options->include_folder, &installation, error))
    return false;
  struct build_identity identity;
  if (!identify(&installation, arena, &identity, error))
    return false;
  if (options->string_abi)
    identity.new_strings = string_equals(options->string_abi, "new");
  const char *output = options->output;
  if (!output)
    output = catalog_user_path(arena, &installation.framework->schema, &identity);
  if (!output)
    return error_set(error, ERROR_REFUSED, "there is no cache folder: set HOME or XDG_CACHE_HOME");
  if (!check_releases_agree(&installation, &identity, arena, error))
    return false;

  AUTO_JSON json_object *table = layout_table_create();
  if (!fill_table(&installation, &identity, table, arena, error))
    return false;
  struct text text = text_create(arena);
  layout_table_write(table, &text);
  if (!files_write(arena, output, text.data, error))
    return false;
  return printf("wrote %s\n", output) > 0;
}

int tool_generate(int count, char **arguments, struct arena *arena, struct error *error) {
  if (!string_equals(arguments[1], "generate")) {
    error_set(error, ERROR_REFUSED, "generate must follow layout: see --help");
    return STATUS_USAGE;
  }
  struct generate_options options = {0};
  if (!parse_options(count - 1, arguments + 1, &options, error))
    return STATUS_USAGE;
  return generate(&options, arena, error) ? STATUS_OK : STATUS_FAILED;
}
