#include "tool/apport_report.h"

#include "base/cleanup.h"
#include "base/files.h"
#include "base/text.h"
#include "memory/packed_dump.h"

#include <errno.h>
#include <resolv.h>
#include <stdio.h>
#include <stdlib.h>

struct report {
  FILE *stream;
  char *line; /* getline's */
  size_t capacity;
  unsigned char *bytes; /* what the last line stood for */
};

static bool is_report(const char *path) {
  char start[32] = "";
  AUTO_CLOSE int file = files_open_regular(path);
  return read(file, start, sizeof start - 1) > 0 && string_starts_with(start, "ProblemType: ");
}

static la_ssize_t decode_line(struct archive *reader, void *context, const void **bytes) {
  struct report *report = context;
  int count = 0;
  while (count == 0) { /* which would mean the end to libarchive */
    ssize_t length = getline(&report->line, &report->capacity, report->stream);
    if (length <= 0 || report->line[0] != ' ')
      return 0;
    free(report->bytes);
    report->bytes = malloc((size_t)length);
    count = report->bytes ? b64_pton(report->line, report->bytes, (size_t)length) : -1;
  }
  if (count < 0)
    archive_set_error(reader, EINVAL, "a line of its CoreDump is not base64");
  *bytes = report->bytes;
  return count;
}

static int close_report(struct archive *reader, void *context) {
  (void)reader;
  struct report *report = context;
  if (report->stream)
    fclose(report->stream);
  free(report->line);
  free(report->bytes);
  return ARCHIVE_OK;
}

static int find_core(struct archive *reader, void *context) {
  struct report *report = context;
  while (report->stream && getline(&report->line, &report->capacity, report->stream) > 0)
    if (string_starts_with(report->line, "CoreDump: base64"))
      return ARCHIVE_OK;
  archive_set_error(reader, EINVAL, "it is an apport report with no CoreDump");
  return ARCHIVE_FATAL;
}

static int open_core(struct request *request, struct archive *reader, const char *path) {
  struct report *report = ARENA_NEW(&request->results, struct report, 1);
  report->stream = fopen(path, "re");
  return archive_read_open(reader, report, find_core, decode_line, close_report);
}

const char *apport_unpack_core(struct request *request, const char *path) {
  return packed_dump_unpack(request, path, is_report(path) ? open_core : NULL);
}
