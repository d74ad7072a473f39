#include "command/subject.h"
#include "command/test.h"
#include "render/report.h"
#include "tensor/shape.h"

#include <inttypes.h>

enum { MATCH_LIMIT = 10000 };

static void add_matches(struct request *request, const struct tensor *tensor,
                        const struct findings *findings) {
  struct text *text = &request->output;
  text_format(text, "%" PRId64 " match%s", findings->count, findings->count == 1 ? "" : "es");
  if (pieces_remark(tensor))
    text_format(text, " among %s", pieces_remark(tensor));
  for (const struct match *match = findings->matches; match < findings->matches + findings->shown;
       match++) {
    int64_t index[RANK_LIMIT];
    int rank = pieces_index(request->target, tensor, match->location, index);
    text_format(text, "\n%s  %s", shape_text(text->arena, rank, index),
                number_text(text->arena, findings->kind, match->value));
  }
  if (findings->shown < findings->count)
    text_format(text, "\n... and %" PRId64 " more: raise --limit",
                findings->count - findings->shown);
}

static bool report_matches(struct request *request, const struct tensor *tensor,
                           const struct findings *findings) {
  AUTO_JSON json_object *report = json_object_new_object();
  json_object *matches = json_object_new_array();
  json_object_object_add(report, "count", json_object_new_int64(findings->count));
  json_object_object_add(report, "matches", matches);
  if (pieces_remark(tensor))
    json_object_object_add(report, "covers", json_string(pieces_remark(tensor)));
  for (const struct match *match = findings->matches; match < findings->matches + findings->shown;
       match++) {
    json_object *entry = json_object_new_object();
    json_object_object_add(entry, "index", request_report_index(request, tensor, match->location));
    json_object_object_add(entry, "value",
                           report_number(&request->target->arena, findings->kind, match->value));
    json_object_array_add(matches, entry);
  }
  return request_report(request, report);
}

static bool run(struct request *request) {
  struct target *target = request->target;
  const char *text = test_locate(request->arguments);
  if (request->options.numbers[OPTION_LIMIT] > MATCH_LIMIT)
    return target_refuse(target, "limit takes a whole number from 0 to %d here", MATCH_LIMIT);
  if (!text || text == request->arguments)
    return target_refuse(target, "usage: tensor find EXPR TEST, where TEST is nan, inf, nonfinite, "
                                 "or a comparison such as >= 1000");
  const struct tensor *tensor =
      subject_tensor(request, string_trim(&target->arena, request->arguments,
                                          (size_t)(text - request->arguments)));
  struct test test;
  struct findings findings;
  if (!tensor || !test_parse(target, text, &test) ||
      !find_run(target, tensor, test, request->options.numbers[OPTION_LIMIT],
                request_threads(request), &findings))
    return false;
  if (request_has(request, OPTION(JSON)))
    return report_matches(request, tensor, &findings);
  add_matches(request, tensor, &findings);
  return true;
}

const struct command find_command = {"find",
                                     "EXPR TEST",
                                     "Count the elements that pass a test, and list the first",
                                     "TEST is nan, inf, nonfinite, or one of == != < <= > >= and a "
                                     "number or variable. As in PyTorch,\n"
                                     "the number is first rounded to the tensor's dtype.",
                                     OPTION(LIMIT) | OPTION(JSON) | OPTION(THREADS) |
                                         READING_OPTIONS,
                                     run};
