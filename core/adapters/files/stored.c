#include "adapters/files/stored.h"

#include "adapters/files/npy.h"
#include "adapters/files/npz.h"
#include "adapters/files/safetensors.h"
#include "base/text.h"
#include "memory/file_space.h"

#include <string.h>

static bool is_archive(const char *path) {
  return string_has_ending(path, ".npz") || string_has_ending(path, ".safetensors");
}

bool stored_parse(struct arena *arena, const char *text, struct stored_tensor *stored) {
  for (const char *colon = strchr(text, ':'); colon; colon = strchr(colon + 1, ':')) {
    const char *path = arena_copy(arena, text, (size_t)(colon - text));
    if (is_archive(path)) {
      *stored = (struct stored_tensor){.path = path, .key.given = colon + 1};
      return true;
    }
  }
  if (!is_archive(text) && !string_has_ending(text, ".npy"))
    return false;
  *stored = (struct stored_tensor){.path = text};
  return true;
}

bool stored_has_keys(const struct stored_tensor *stored) {
  return is_archive(stored->path);
}

struct tensor *stored_open(struct request *request, const struct stored_tensor *stored) {
  if (string_has_ending(stored->path, ".safetensors"))
    return safetensors_open(request, stored->path, stored->key);
  if (!string_has_ending(stored->path, ".npz"))
    return npy_open(request, stored->path, string_printable(request->arena, stored->path));
  /* libarchive would wait for ever on a pipe, and has no good word for a missing file. */
  uint64_t size = 0;
  const struct space *file = file_space_open(request, stored->path, &size);
  if (file && size == 0)
    error_set(&request->error, ERROR_REFUSED, "%s is not a .npz file", file->name);
  return request_ok(request) ? npz_open(request, stored->path, stored->key) : NULL;
}

bool stored_is_whole_state(const struct stored_tensor *stored) {
  return stored->path && string_has_ending(stored->path, ".safetensors") && !stored->key.given;
}

struct state *stored_open_state(struct request *request, const struct stored_tensor *stored) {
  return safetensors_open_all(request, stored->path);
}
