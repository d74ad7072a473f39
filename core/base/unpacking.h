/* Unpacking an entry of an archive, or a compressed file, so that it can be read at any offset. It
 * goes into a file in $TMPDIR, or else /var/tmp, which has no name and so is gone once it is
 * closed. Each function that fails sets the request's error and returns false or null. */
#pragma once

#include "base/request.h"

#include <archive.h>

struct unpacking {
  struct request *request;
  const char *name; /* for messages */
  const char *folder;
  const char *path; /* opens what has been unpacked, until the request ends */
  int file;
  uint64_t size;          /* so far */
  uint64_t expected_size; /* 0 until it is known */
};

/* Returns a reader that takes nothing yet, and is freed when the request ends. */
struct archive *unpacking_create_reader(struct request *request);

/* Sets the error that says why the reader has failed on the file called `name`. */
bool unpacking_fail(struct request *request, struct archive *reader, const char *name);

/* Makes the empty file. The result is in the request's `results`. */
struct unpacking *unpacking_begin(struct request *request, const char *name);

/* Fails unless there is room for `size` bytes in all. */
bool unpacking_expect(struct unpacking *unpacking, uint64_t size);

/* Unpacks more of the reader's current entry, until it ends or there are at least `size` bytes.
 * Long runs of zeros take no space. */
bool unpacking_continue(struct unpacking *unpacking, struct archive *reader, uint64_t size);
