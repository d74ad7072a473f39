#include "tool/installation.h"

#include "adapters/frameworks.h"
#include "base/child.h"
#include "base/files.h"
#include "python/framework.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The real path of the first file that matches `pattern` under `folder`, or null. */
static char *find_under(struct arena *arena, const char *folder, const char *pattern) {
  struct text escaped = text_create(arena);
  for (const char *c = folder; *c; c++)
    text_format(&escaped, "%s%c", strchr("*?[]{}\\", *c) ? "\\" : "", *c);
  text_format(&escaped, "/%s", pattern);
  glob_t matches;
  char *path = arena_alloc(arena, PATH_MAX, 1);
  bool found =
      glob(escaped.data, GLOB_BRACE, NULL, &matches) == 0 && realpath(matches.gl_pathv[0], path);
  globfree(&matches);
  return found ? path : NULL;
}

static const char *ask_python(struct arena *arena) {
  static const char *const COMMAND[] = {
      "python3", "-c",
      "import importlib.util as u; print(*u.find_spec('torch').submodule_search_locations)", NULL};
  struct text output = text_create(arena);
  return child_run(COMMAND, &output) ? string_trim(arena, output.data, output.length) : NULL;
}

static const struct framework *framework_of_library(const char *path) {
  if (python_is_likely_file(path))
    return &python_framework;
  for (const struct framework *const *each = FRAMEWORKS; *each; each++)
    if (string_starts_with(basename(path), (*each)->stem))
      return *each;
  return FRAMEWORKS[0];
}

/* Sets the library and its framework, if `place` is one or has one under it. */
static void find_library(struct arena *arena, const char *place,
                         struct installation *installation) {
  struct stat status;
  if (stat(place, &status) == 0 && S_ISREG(status.st_mode)) {
    installation->library = realpath(place, arena_alloc(arena, PATH_MAX, 1));
    installation->framework = framework_of_library(place);
    return;
  }
  for (const struct framework *const *each = FRAMEWORKS; *each; each++) {
    const char *pattern =
        arena_format(arena, "%s/%s.so*", (*each)->files.library_folders, (*each)->stem);
    installation->library = find_under(arena, place, pattern);
    if (installation->library) {
      installation->framework = *each;
      return;
    }
  }
}

/* The number in `LABEL 2` or `LABEL = '2'`. -1 if `source` is null or lacks the label. */
static long number_after(const char *source, const char *label) {
  const char *found = source ? strstr(source, label) : NULL;
  if (!found)
    return -1;
  const char *after_label = found + strlen(label);
  return strtol(after_label + strspn(after_label, " ='"), NULL, 10);
}

static const char *read_release(struct arena *arena, const struct installation *installation) {
  const struct framework_files *files = &installation->framework->files;
  const char *path = find_under(arena, installation->include_folder, files->release_files);
  const char *source = path ? files_read(arena, path, SIZE_MAX, NULL, &(struct error){0}) : NULL;
  long major = number_after(source, files->major);
  return major < 0 ? NULL
                   : arena_format(arena, "%ld.%ld", major, number_after(source, files->minor));
}

/* Several Pythons may share a prefix. Each has a folder of headers that is named as its library is,
 * such as python3.13t for libpython3.13t.so. */
static const char *include_folders_of(struct arena *arena,
                                      const struct installation *installation) {
  if (installation->framework != &python_framework)
    return installation->framework->files.include_folders;
  const char *name = basename(installation->library);
  const char *version = name + strcspn(name, "3");
  const char *ending = strstr(version, ".so");
  return arena_format(arena, "{..,../..}/include/python%.*s{,t}",
                      (int)(ending ? (size_t)(ending - version) : strlen(version)), version);
}

/* An include folder is recognised by the header of the schema's first type. */
static bool find_headers(struct arena *arena, const char *library_folder,
                         const char *include_folder, struct installation *installation,
                         struct error *error) {
  const struct framework *framework = installation->framework;
  const char *marker = framework->schema.types[0].header;
  const char *header;
  if (include_folder)
    header = find_under(arena, include_folder, marker);
  else
    header =
        find_under(arena, library_folder,
                   arena_format(arena, "%s/%s", include_folders_of(arena, installation), marker));
  if (!header)
    return error_set(error, ERROR_REFUSED,
                     "there are no %s headers %s %s: install them (on Debian, the -dev package), "
                     "or name their folder with --include",
                     framework->title, include_folder ? "in" : "beside",
                     include_folder ? include_folder : installation->library);
  installation->include_folder = arena_copy(arena, header, strlen(header) - strlen(marker) - 1);
  return true;
}

bool installation_find(struct arena *arena, const char *place, const char *include_folder,
                       struct installation *installation, struct error *error) {
  if (!place)
    place = ask_python(arena);
  if (!place)
    return error_set(error, ERROR_REFUSED,
                     "python3 has no torch: name the installation's folder or its libc10.so");
  *installation = (struct installation){.framework = FRAMEWORKS[0]};
  find_library(arena, place, installation);
  const char *library = installation->library;
  if (!library)
    return error_set(error, ERROR_REFUSED,
                     "there is no libc10.so at or under %s, nor Paddle's or OpenCV's library",
                     place);
  const char *folder = arena_copy(arena, library, (size_t)(strrchr(library, '/') - library));
  if (!find_headers(arena, folder, include_folder, installation, error))
    return false;
  installation->release = read_release(arena, installation);
  const char *companion = installation->framework->files.companion;
  if (companion)
    installation->companion = find_under(arena, folder, companion);
  return true;
}
