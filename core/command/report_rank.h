/* The part of `tensor report` that is about the program's place in a job of many ranks. It is what
 * ranks/stored_report.h reads back. */
#pragma once

#include "command/report_facts.h"

/* Adds `rank`, `collective`, `in_loader`, `callers` and `counters` to what was read. */
void report_rank_describe(const struct report_facts *facts);

/* Adds `digests` to the invocation's result, with an entry for each parameter and buffer, or for
 * each tensor that its PATTERN matches. */
bool report_rank_describe_digests(struct invocation *invocation);
