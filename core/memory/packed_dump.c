#include "memory/packed_dump.h"

#include "base/attempt.h"
#include "base/cleanup.h"
#include "base/files.h"
#include "base/text.h"
#include "base/unpacking.h"
#include "memory/core_open.h"

#include <archive_entry.h>
#include <string.h>
#include <sys/stat.h>

/* The first is enough to recognise a core by, and the second holds the headers of nearly any. */
enum { START_BYTES = 4096, HEADERS_BYTES = 8 << 20, READ_BYTES = 1 << 20 };

/* Returns null, with no error, if the file is not compressed. */
static struct archive *open_packed(struct request *request, const char *path, const char *name,
                                   packed_opener *opener) {
  struct archive *reader = unpacking_create_reader(request);
  archive_read_support_filter_zstd(reader);
  archive_read_support_filter_lz4(reader);
  archive_read_support_filter_gzip(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_format_raw(reader);
  archive_read_support_format_empty(reader);
  int status =
      opener ? opener(request, reader, path) : archive_read_open_filename(reader, path, READ_BYTES);
  struct archive_entry *entry;
  if (status == ARCHIVE_OK)
    status = archive_read_next_header(reader, &entry);
  if (status < ARCHIVE_OK) {
    unpacking_fail(request, reader, name);
    return NULL;
  }
  bool is_compressed = archive_filter_code(reader, 0) != ARCHIVE_FILTER_NONE;
  return status == ARCHIVE_OK && (is_compressed || opener) ? reader : NULL;
}

static bool holds_core(int file) {
  char start[START_BYTES];
  ssize_t size = pread(file, start, sizeof start, 0);
  return size > 0 && core_file_starts_so(start, (size_t)size);
}

/* The size that the headers describe, or 0 if they cannot be read yet. */
static uint64_t measure(struct request *request, const struct unpacking *unpacking) {
  Elf64_Ehdr header;
  if (pread(unpacking->file, &header, sizeof header, 0) == sizeof header &&
      core_file_is_of_a_gpu(&header))
    return header.e_shoff; /* all that is known before the list of sections, which is there */
  WITH_SCRATCH(request);
  struct core_file *core = core_file_open(request->arena, unpacking->path, 0, &(struct error){0});
  core_file_close(core);
  return core ? core->whole_size : 0;
}

const char *packed_dump_unpack(struct request *request, const char *path, packed_opener *opener) {
  AUTO_CLOSE int file = files_open_regular(path);
  struct stat status;
  if (fstat(file, &status) != 0 || holds_core(file))
    return path;
  const char *name = string_printable(request->arena, path);
  struct archive *reader = open_packed(request, path, name, opener);
  if (!reader)
    return request_ok(request) ? path : NULL;
  struct unpacking *unpacking = unpacking_begin(request, name);
  if (!unpacking || !unpacking_continue(unpacking, reader, START_BYTES))
    return NULL;
  if (!holds_core(unpacking->file))
    return path;
  if (!unpacking_continue(unpacking, reader, HEADERS_BYTES) ||
      !unpacking_expect(unpacking, measure(request, unpacking)) ||
      !unpacking_continue(unpacking, reader, UINT64_MAX))
    return NULL;
  /* Mapped files are believed only if they are older than the core. */
  futimens(unpacking->file, (const struct timespec[]){status.st_atim, status.st_mtim});
  return unpacking->path;
}

Elf64_Ehdr packed_dump_header(struct request *request, const char *path) {
  Elf64_Ehdr header = {0};
  AUTO_CLOSE int file = files_open_regular(path);
  if (pread(file, &header, sizeof header, 0) <= 0 || memcmp(&header, ELFMAG, SELFMAG) == 0)
    return header;
  struct attempt attempt = attempt_begin(request);
  struct archive *reader = open_packed(request, path, path, NULL);
  attempt_end(attempt, ERROR_REFUSED);
  if (reader && archive_read_data(reader, &header, sizeof header) != sizeof header)
    return (Elf64_Ehdr){0};
  return header;
}
