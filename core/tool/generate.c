#include "tool/generate.h"

#include "adapters/torch/fingerprint.h"
#include "adapters/torch/installation.h"
#include "adapters/torch/schema.h"
#include "tool/files.h"
#include "tool/library_host.h"
#include "tool/probe.h"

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

static bool take_fingerprint(const struct torch_installation *installation, struct arena *arena,
                             struct torch_fingerprint *fingerprint, struct error *error) {
  const char *libraries[] = {installation->c10, installation->torch_cpu, NULL};
  struct tl_host host = library_host_callbacks(libraries);
  struct target target;
  target_init(&target, &host, arena->out_of_memory);
  target_begin_request(&target);
  bool taken = torch_fingerprint_take(&target, fingerprint);
  target_deinit(&target);
  return taken || error_set(error, ERROR_REFUSED, "%s is not a PyTorch library", installation->c10);
}

static long macro_value(const char *source, const char *macro) {
  const char *definition = source ? strstr(source, macro) : NULL;
  return definition ? strtol(definition + strlen(macro), NULL, 10) : -1;
}

/* Null if the headers do not say. */
static const char *release_of_headers(struct arena *arena, const char *include_folder) {
  for (const char *const *header = TORCH_VERSION_HEADERS; *header; header++) {
    const char *source = files_read(arena, arena_format(arena, "%s/%s", include_folder, *header));
    long major = macro_value(source, "#define TORCH_VERSION_MAJOR ");
    if (major >= 0)
      return arena_format(arena, "%ld.%ld", major,
                          macro_value(source, "#define TORCH_VERSION_MINOR "));
  }
  return NULL;
}

bool generate_layout(int count, char **arguments, struct arena *arena, struct error *error) {
  struct request request = {0};
  struct torch_installation installation;
  struct torch_fingerprint fingerprint;
  if (!parse_request(count, arguments, &request, error) ||
      !torch_installation_find(arena, request.place, request.include_folder, &installation,
                               error) ||
      !take_fingerprint(&installation, arena, &fingerprint, error))
    return false;
  if (request.string_abi)
    fingerprint.new_strings = string_equals(request.string_abi, "new");
  struct build_identity identity = torch_fingerprint_identity(arena, &fingerprint);
  const char *output =
      request.output ? request.output : catalog_user_path(arena, &torch_schema, &identity);
  if (!output)
    return error_set(error, ERROR_REFUSED, "there is no cache folder: set HOME or XDG_CACHE_HOME");

  const char *headers = installation.include_folder, *release = release_of_headers(arena, headers);
  const char *stated = arena_format(arena, "%d.%d", fingerprint.major, fingerprint.minor);
  if (release && fingerprint.major > 0 && !string_equals(release, stated))
    return error_set(error, ERROR_REFUSED, "the headers in %s are of PyTorch %s, but %s is of %s",
                     headers, release, installation.c10, stated);

  AUTO_JSON json_object *table = layout_table_create();
  json_object_object_add(table, "release", json_string(release));
  json_object_object_add(table, "fingerprint", json_string(identity.fingerprint));
  const char *compiler = getenv("CXX");
  const char *flags[] = {
      "-DAT_PER_OPERATOR_HEADERS",
      arena_format(arena, "-D_GLIBCXX_USE_CXX11_ABI=%d", fingerprint.new_strings), NULL};
  struct probe probe = {&torch_schema, compiler && *compiler ? compiler : "c++", headers, flags};
  if (!probe_run(&probe, table, arena, error))
    return false;
  if (layout_create(arena, &torch_schema, table)->types[T_IMPL].size != fingerprint.impl_size)
    return error_set(error, ERROR_REFUSED,
                     "the headers in %s do not belong to %s: name the right ones with --include",
                     headers, installation.c10);

  struct text text = text_create(arena);
  layout_table_write(table, &text);
  return files_write(arena, output, text.data, error) && printf("wrote %s\n", output) > 0;
}
