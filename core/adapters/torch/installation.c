#include "adapters/torch/installation.h"

#include "base/child.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *const TORCH_VERSION_HEADERS[] = {"torch/headeronly/version.h",
                                             "torch/csrc/api/include/torch/version.h", NULL};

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

bool torch_installation_find(struct arena *arena, const char *place, const char *include_folder,
                             struct torch_installation *installation, struct error *error) {
  if (!place && !(place = ask_python(arena)))
    return error_set(error, ERROR_REFUSED,
                     "python3 has no torch: name the installation's folder or its libc10.so");
  struct stat status;
  char *c10 =
      stat(place, &status) == 0 && S_ISREG(status.st_mode)
          ? realpath(place, arena_alloc(arena, PATH_MAX, 1))
          : find_under(arena, place,
                       "{.,lib,torch/lib,lib/*,lib/python*/site-packages/torch/lib}/libc10.so*");
  if (!c10)
    return error_set(error, ERROR_REFUSED, "there is no libc10.so at or under %s", place);
  const char *folder = arena_copy(arena, c10, (size_t)(strrchr(c10, '/') - c10));
  const char *marker =
      include_folder ? "c10/core/TensorImpl.h" : "{..,../..}/include/c10/core/TensorImpl.h";
  char *header = find_under(arena, include_folder ? include_folder : folder, marker);
  if (!header)
    return error_set(error, ERROR_REFUSED,
                     "there are no PyTorch headers %s %s: install them (on Debian, libtorch-dev), "
                     "or name their folder with --include",
                     include_folder ? "in" : "beside", include_folder ? include_folder : c10);
  header[strlen(header) - strlen("/c10/core/TensorImpl.h")] = '\0';
  *installation =
      (struct torch_installation){c10, find_under(arena, folder, "libtorch_cpu*.so*"), header};
  return true;
}
