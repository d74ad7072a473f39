/* The reports that Ubuntu's apport keeps in /var/crash. One is a list of `Key: value`, in which the
 * compressed core follows `CoreDump: base64`, on indented lines that are each encoded by
 * themselves.
 */
#pragma once

#include "base/request.h"

#include <archive.h>

bool apport_is_report(const char *path);

/* Opens `reader` on the report's core, until the request ends. Returns libarchive's status. */
int apport_open_core(struct request *request, struct archive *reader, const char *path);
