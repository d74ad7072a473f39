#include "render/forms/report.h"
#include "command/report_findings.h"
#include "command/report_rank.h"
#include "ranks/stored_report.h"
#include "search/rows.h"

static bool has_any(const struct result *read, const char *key) {
  return result_get(read, key) && result_integer(result_get(read, key), "count") > 0;
}

static bool has_found_anything(const struct result *result, const struct result *read) {
  const struct result *signal = result_get(read, "signal");
  const struct result *kernel = result_get(read, "kernel");
  return result_first(result, "inferred") || (signal && result_flag(signal, "fatal")) ||
         result_get(read, "exception") || result_get(read, "cpp_exception") ||
         (kernel && result_get(kernel, "exception")) || has_any(read, "damaged") ||
         has_any(read, "nonfinite");
}

static bool run(struct invocation *invocation) {
  struct report_facts *facts = ARENA_NEW(invocation->request->arena, struct report_facts, 1);
  bool wants_digests = command_has(invocation, OPTION(DIGESTS));
  if (*invocation->arguments && !wants_digests)
    return request_refuse(invocation->request,
                          "usage: tensor report [OPTIONS]; a PATTERN is only for --digests");
  if (wants_digests && !command_has(invocation, OPTION(JSON)))
    return request_refuse(invocation->request, "digests are for \"tensorloupe merge\": add --json");
  result_add_integer(invocation->result, "format", REPORT_FORMAT);
  if (!report_facts_read(invocation, facts))
    return false;
  if (!invocation->program->why_not_at_hand)
    report_rank_describe(facts);
  report_findings_describe(facts);
  result_add_flag(invocation->result, "found", has_found_anything(invocation->result, facts->read));
  rows_describe_gaps(invocation->result, &facts->census);
  return wants_digests ? report_rank_describe_digests(invocation) : request_ok(invocation->request);
}

const struct command report_command = {
    .name = "report",
    .arguments = "[PATTERN]",
    .summary = "Say on one screen what went wrong, and what to run next",
    .details =
        "It gives what it read, then what it infers from that. It searches the program's memory,\n"
        "and reads every floating-point tensor. \"tensorloupe core FILE\" and\n"
        "\"tensorloupe pid N\" run it by default, and group several ranks by where they are.\n"
        "--limit is for those groups. PATTERN picks the tensors for --digests, as for compare.",
    .options = OPTION(DIGESTS) | OPTION(LIMIT) | OPTION(MAX_OUTPUT) | OPTION(JSON) |
               OPTION(THREADS) | OPTION(FROM_DISK),
    .run = run,
    .form = form_report,
};
