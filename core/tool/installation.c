#include "tool/installation.h"

#include "adapters/frameworks.h"
#include "base/child.h"
#include "base/files.h"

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

static void find_library(struct arena *arena, const char *place,
                         struct installation *installation) {
  struct stat status;
  bool is_file = stat(place, &status) == 0 && S_ISREG(status.st_mode);
  if (is_file)
    installation->library = realpath(place, arena_alloc(arena, PATH_MAX, 1));
  for (const struct framework *const *each = FRAMEWORKS; *each; each++) {
    const char *pattern =
        arena_format(arena, "%s/%s.so*", (*each)->files.library_folders, (*each)->stem);
    if (is_file ? string_starts_with(basename(place), (*each)->stem)
                : (installation->library = find_under(arena, place, pattern)) != NULL) {
      installation->framework = *each;
      return;
    }
  }
}

static long number_after(const char *source, const char *label) {
  const char *found = source ? strstr(source, label) : NULL;
  return found ? strtol(found + strlen(label) + strspn(found + strlen(label), " ='"), NULL, 10)
               : -1;
}

static const char *read_release(struct arena *arena, const struct installation *installation) {
  const struct framework_files *files = &installation->framework->files;
  const char *path = find_under(arena, installation->include_folder, files->release_files);
  const char *source = path ? files_read(arena, path, SIZE_MAX, NULL, &(struct error){0}) : NULL;
  long major = number_after(source, files->major);
  return major < 0 ? NULL
                   : arena_format(arena, "%ld.%ld", major, number_after(source, files->minor));
}

bool installation_find(struct arena *arena, const char *place, const char *include_folder,
                       struct installation *installation, struct error *error) {
  if (!place && !(place = ask_python(arena)))
    return error_set(error, ERROR_REFUSED,
                     "python3 has no torch: name the installation's folder or its libc10.so");
  *installation = (struct installation){.framework = FRAMEWORKS[0]};
  find_library(arena, place, installation);
  const struct framework *framework = installation->framework;
  const char *library = installation->library, *marker = framework->schema.types[0].header;
  if (!library)
    return error_set(error, ERROR_REFUSED,
                     "there is no libc10.so at or under %s, nor Paddle's or OpenCV's library",
                     place);
  const char *folder = arena_copy(arena, library, (size_t)(strrchr(library, '/') - library));
  char *header =
      include_folder
          ? find_under(arena, include_folder, marker)
          : find_under(arena, folder,
                       arena_format(arena, "%s/%s", framework->files.include_folders, marker));
  if (!header)
    return error_set(error, ERROR_REFUSED,
                     "there are no %s headers %s %s: install them (on Debian, the -dev package), "
                     "or name their folder with --include",
                     framework->title, include_folder ? "in" : "beside",
                     include_folder ? include_folder : library);
  header[strlen(header) - strlen(marker) - 1] = '\0';
  installation->include_folder = header;
  installation->release = read_release(arena, installation);
  if (framework->files.companion)
    installation->companion = find_under(arena, folder, framework->files.companion);
  return true;
}
