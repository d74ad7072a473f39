/* The part of `tensor report` that is inferred: what the facts point to, and how to follow that up.
 */
#pragma once

#include "command/report_facts.h"

/* Adds `inferred`, a list of `{kind, text}` with the likeliest cause first, and `next`, a list of
 * commands, to the invocation's result. */
void report_findings_describe(const struct report_facts *facts);
