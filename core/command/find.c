#include "analysis/find.h"
#include "base/attempt.h"
#include "command/command.h"
#include "expr/test_parser.h"
#include "render/forms/analyses.h"
#include "result/describe.h"

enum { MATCH_LIMIT = 10000 };

static bool is_test(struct request *request, const char *text) {
  struct attempt attempt = attempt_begin(request);
  test_check_start(request, text);
  return attempt_end(attempt, ERROR_REFUSED);
}

static bool refuse_usage(struct request *request) {
  return request_refuse(request, "usage: tensor find EXPR TEST, where TEST is nan, inf, nonfinite, "
                                 "or a comparison such as >= 1000");
}

static bool read_arguments(struct invocation *invocation, const struct tensor **tensor,
                           struct element_test *test) {
  struct request *request = invocation->request;
  if (is_test(request, invocation->arguments))
    return refuse_usage(request);
  struct grammar grammar = evaluate_grammar(&invocation->scope);
  struct token rest;
  const struct node *subject = parse_comparand(&grammar, invocation->arguments, &rest);
  if (!subject)
    return false;
  if (!is_test(request, rest.start))
    return refuse_usage(request);
  *tensor = command_tensor_of(invocation, subject);
  return *tensor && test_parse(&invocation->scope, rest.start, test);
}

static void describe_findings(struct invocation *invocation, const struct tensor *tensor,
                              const struct findings *findings) {
  struct result *result = invocation->result;
  result_add_integer(result, "count", findings->count);
  struct result *matches = result_add_list(result, "matches");
  for (int64_t i = 0; i < findings->shown; i++) {
    const struct match *match = &findings->matches[i];
    struct result *row = result_add_record(matches, NULL);
    describe_index(invocation->request, row, "index", tensor, &match->location);
    result_add_number(row, "value", findings->kind, match->value);
  }
  if (dense_parts_remark(tensor))
    result_add_text(result, "covers", dense_parts_remark(tensor));
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  int64_t limit = invocation->options.numbers[OPTION_LIMIT];
  if (limit > MATCH_LIMIT)
    return request_refuse(request, "limit takes a whole number from 0 to %d here", MATCH_LIMIT);
  const struct tensor *tensor;
  struct element_test test;
  struct findings findings;
  if (!read_arguments(invocation, &tensor, &test) ||
      !find_run(request, tensor, test, limit, command_means(invocation), &findings))
    return false;
  describe_findings(invocation, tensor, &findings);
  return true;
}

const struct command find_command = {
    .name = "find",
    .arguments = "EXPR TEST",
    .summary = "Count the elements that pass a test, and list the first",
    .details = "TEST is nan, inf, nonfinite, or one of == != < <= > >= and a number, which may be "
               "an expression.\n"
               "As in PyTorch, the number is first rounded to the tensor's dtype.",
    .options =
        OPTION(LIMIT) | OPTION(MAX_OUTPUT) | OPTION(JSON) | OPTION(THREADS) | READING_OPTIONS,
    .run = run,
    .form = form_matches,
};
