/* The reports that Ubuntu's apport keeps in /var/crash. One is a list of `Key: value`, in which the
 * compressed core follows `CoreDump: base64`, on indented lines that are each encoded by
 * themselves.
 */
#pragma once

#include "base/request.h"

/* As packed_dump_unpack, for a file that may also be such a report. */
const char *apport_unpack_core(struct request *request, const char *path);
