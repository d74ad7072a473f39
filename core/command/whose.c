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

static bool run(struct invocation *invocation) {
  struct program *program = invocation->program;
  bool is_given = *invocation->arguments != '\0';
  uint64_t pointer = 0;
  struct census census;
  if (is_given && !read_pointer(invocation, &pointer))
    return false;
  if (!naming_require_census(invocation, &census))
    return false;
  if (!is_given && !frames_find_fault(program, &census.regions, &pointer))
    return false;
  struct owners owners = owners_find(&census, pointer);
  result_add_address(invocation->result, "pointer", pointer);
  rows_describe_owners(invocation->result, &census, &owners,
                       (size_t)invocation->options.numbers[OPTION_LIMIT]);
  rows_describe_gaps(invocation->result, &census);
  return true;
}

const struct command whose_command = {
    .name = "whose",
    .arguments = "[POINTER]",
    .summary = "Find the tensors that contain an address, and at which index",
    .details = "POINTER may be a device's. If no tensor contains it, shows the nearest on each "
               "side, within\n"
               "1 GiB. With none given, takes the address that the thread faulted on.",
    .options =
        OPTION(LIMIT) | OPTION(NO_NAMES) | OPTION(MAX_OUTPUT) | OPTION(JSON) | OPTION(THREADS),
    .run = run,
    .form = form_owners,
};
