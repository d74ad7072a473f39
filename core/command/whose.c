#include "base/attempt.h"
#include "command/fault.h"
#include "command/naming.h"
#include "expr/pointers.h"
#include "program/frames.h"
#include "render/forms/owners.h"
#include "search/owners.h"
#include "search/rows.h"

static bool read_pointer(struct invocation *invocation, uint64_t *pointer) {
  if (!program_require_stopped(invocation->program))
    return false;
  struct grammar grammar = evaluate_grammar(&invocation->scope);
  const struct node *node = parse_expression(&grammar, invocation->arguments);
  struct operand operand;
  return node && evaluate_object(&invocation->scope, node, &operand) &&
         operand_to_address(&invocation->scope, &operand, pointer);
}

/* An address can be looked up with no thread at all. */
static struct frames try_frames(struct program *program, const struct regions *regions) {
  struct attempt attempt = attempt_begin(program->request);
  struct frames frames = frames_list(program, regions);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) ? frames : (struct frames){0};
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  struct program *program = invocation->program;
  bool is_given = *invocation->arguments != '\0';
  uint64_t pointer = 0;
  struct census census;
  if (is_given && !read_pointer(invocation, &pointer))
    return false;
  if (!naming_require_census(invocation, &census))
    return false;
  struct frames frames = try_frames(program, &census.regions);
  struct fault_question question = {.census = &census,
                                    .frames = &frames,
                                    .references = references_find(&census, &frames),
                                    .limit = (size_t)invocation->options.numbers[OPTION_LIMIT]};
  struct error failure;
  struct attempt attempt = attempt_begin(request);
  if (!is_given)
    frames_find_fault(program, &census.regions, &pointer);
  if (attempt_end_keeping(attempt, ERROR_REFUSED, &failure))
    fault_describe(invocation->result, &question, pointer);
  else if (!fault_describe_unrecorded(invocation->result, &question))
    return attempt_restore(request, &failure);
  rows_describe_gaps(invocation->result, &census);
  return request_ok(request);
}

const struct command whose_command = {
    .name = "whose",
    .arguments = "[POINTER]",
    .summary = "Find the tensors that contain an address, and at which index",
    .details =
        "POINTER may be a device's. If no tensor contains it, shows the nearest on each side,\n"
        "within 1 GiB. With none given, takes the address that the thread faulted on.\n"
        "If a wild index in one tensor leads exactly there from another, it says so.",
    .options =
        OPTION(LIMIT) | OPTION(NO_NAMES) | OPTION(MAX_OUTPUT) | OPTION(JSON) | OPTION(THREADS),
    .run = run,
    .form = form_owners,
};
