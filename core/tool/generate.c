/* `tensorloupe layout generate`. */
#include "base/files.h"
#include "layout/catalog.h"
#include "tool/installation.h"
#include "tool/library_host.h"
#include "tool/probe.h"
#include "tool/tool.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct request {
  const char *place, *include_folder, *output, *string_abi;
};

static bool parse_request(int count, char **arguments, struct request *request,
                          struct error *error) {
  static const struct option OPTIONS[] = {{"include", required_argument, NULL, 'i'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"string-abi", required_argument, NULL, 's'},
                                          {0}};
  opterr = 0;
  for (int option; (option = getopt_long(count, arguments, "", OPTIONS, NULL)) != -1;) {
    if (option == '?')
      return error_set(error, ERROR_REFUSED, "%s is not an option, or lacks its value: see --help",
                       arguments[optind - 1]);
    *(option == 'i'   ? &request->include_folder
      : option == 'o' ? &request->output
                      : &request->string_abi) = optarg;
  }
  request->place = arguments[optind];
  if (count - optind > 1)
    return error_set(error, ERROR_REFUSED, "give one installation, not %d", count - optind);
  const char *abi = request->string_abi;
  if (abi && !(request->output && (string_equals(abi, "old") || string_equals(abi, "new"))))
    return error_set(error, ERROR_REFUSED, "--string-abi takes old or new, and needs --output");
  return true;
}

static bool identify(const struct installation *installation, struct arena *arena,
                     struct build_identity *identity, struct error *error) {
  const char *libraries[] = {installation->library, installation->companion, NULL};
  struct tl_host host = library_host_callbacks(libraries);
  struct target target;
  target_init(&target, &host, arena->out_of_memory);
  target_begin_request(&target);
  bool taken = framework_identify(&target, installation->framework, identity);
  identity->traits = taken ? arena_format(arena, "%s", identity->traits) : NULL;
  identity->library = NULL;
  target_deinit(&target);
  return taken || error_set(error, ERROR_REFUSED, "%s is not a %s library", installation->library,
                            installation->framework->title);
}

static bool generate(struct request request, struct arena *arena, struct error *error) {
  struct installation installation;
  struct build_identity identity;
  if (!installation_find(arena, request.place, request.include_folder, &installation, error) ||
      !identify(&installation, arena, &identity, error))
    return false;
  const struct framework *framework = installation.framework;
  if (request.string_abi)
    identity.new_strings = string_equals(request.string_abi, "new");
  const char *output =
      request.output ? request.output : catalog_user_path(arena, &framework->schema, &identity);
  if (!output)
    return error_set(error, ERROR_REFUSED, "there is no cache folder: set HOME or XDG_CACHE_HOME");

  const char *headers = installation.include_folder, *release = installation.release;
  const char *stated = arena_format(arena, "%d.%d", identity.major, identity.minor);
  if (release && identity.major > 0 && !string_equals(release, stated))
    return error_set(error, ERROR_REFUSED, "the headers in %s are of %s %s, but %s is of %s",
                     headers, framework->title, release, installation.library, stated);

  AUTO_JSON json_object *table = layout_table_create();
  json_object_object_add(table, "release", json_string(release));
  json_object_object_add(table, "fingerprint",
                         json_string(framework_fingerprint(arena, &identity)));
  const char *compiler = getenv("CXX");
  const char *flags[] = {arena_format(arena, "-D_GLIBCXX_USE_CXX11_ABI=%d", identity.new_strings),
                         framework->files.compiler_flag, NULL};
  struct probe probe = {&framework->schema, compiler && *compiler ? compiler : "c++", headers,
                        flags};
  if (!probe_run(&probe, table, arena, error))
    return false;
  if (identity.root_size &&
      layout_create(arena, probe.schema, table)->types[0].size != identity.root_size)
    return error_set(error, ERROR_REFUSED,
                     "the headers in %s do not belong to %s: name the right ones with --include",
                     headers, installation.library);

  struct text text = text_create(arena);
  layout_table_write(table, &text);
  return files_write(arena, output, text.data, error) && printf("wrote %s\n", output) > 0;
}

int tool_generate(int count, char **arguments, struct arena *arena, struct error *error) {
  struct request request = {0};
  if (!string_equals(arguments[1], "generate"))
    return tool_usage(error, "generate must follow layout: see --help");
  if (!parse_request(count - 1, arguments + 1, &request, error))
    return STATUS_USAGE;
  return generate(request, arena, error) ? STATUS_OK : STATUS_FAILED;
}
