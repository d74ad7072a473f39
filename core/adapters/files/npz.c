#include "adapters/files/npz.h"

#include "adapters/files/npy.h"
#include "base/text.h"
#include "base/unpacking.h"

#include <archive_entry.h>
#include <string.h>

enum { READ_BYTES = 1 << 20 };

static struct archive *open_archive(struct request *request, const char *path, const char *name) {
  struct archive *reader = unpacking_create_reader(request);
  archive_read_support_format_zip_seekable(reader);
  if (archive_read_open_filename(reader, path, READ_BYTES) == ARCHIVE_OK)
    return reader;
  error_set(&request->error, ERROR_REFUSED, "%s is not a .npz file, or is cut short", name);
  return NULL;
}

/* Returns null at the end, or with an error. A warning is only about the spelling of a name. */
static struct archive_entry *next_entry(struct request *request, struct archive *reader,
                                        const char *name) {
  struct archive_entry *entry;
  int status = archive_read_next_header(reader, &entry);
  if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
    return entry;
  if (status != ARCHIVE_EOF)
    unpacking_fail(request, reader, name);
  return NULL;
}

static struct array list_keys(struct request *request, struct archive *reader, const char *name) {
  struct array keys = array_create(request->arena, sizeof(const char *));
  for (struct archive_entry *entry = next_entry(request, reader, name); entry;
       entry = next_entry(request, reader, name)) {
    const char *member = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
    size_t ending = string_ends_with(member, ".npy") ? strlen(".npy") : 0;
    const char *key = arena_copy(request->arena, member, strlen(member) - ending);
    array_append(&keys, (const void *)&key, 1);
  }
  return keys;
}

static struct tensor *open_member(struct request *request, const char *path, int64_t number,
                                  const char *name) {
  struct archive *reader = open_archive(request, path, name);
  struct archive_entry *entry = NULL;
  for (int64_t i = 0; i <= number && request_ok(request); i++)
    entry = next_entry(request, reader, name);
  if (!entry) {
    error_set(&request->error, ERROR_REFUSED, "%s has changed while it was being read", name);
    return NULL;
  }
  struct unpacking *unpacking = unpacking_begin(request, name);
  if (!unpacking || !unpacking_expect(unpacking, (uint64_t)archive_entry_size(entry)) ||
      !unpacking_continue(unpacking, reader, UINT64_MAX))
    return NULL;
  return npy_open(request, unpacking->path, name);
}

struct tensor *npz_open(struct request *request, const char *path, struct key_choice choice) {
  const char *name = string_printable(request->arena, path);
  struct archive *reader = open_archive(request, path, name);
  if (!reader)
    return NULL;
  struct array keys = list_keys(request, reader, name);
  int64_t chosen = request_ok(request) ? keys_choose(request, name, &keys, choice) : -1;
  if (chosen < 0)
    return NULL;
  const char *key = string_printable(request->arena, ((const char **)keys.items)[chosen]);
  return open_member(request, path, chosen, arena_format(request->arena, "%s:%s", name, key));
}
