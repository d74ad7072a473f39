#include "analysis/assign.h"
#include "command/expression.h"
#include "command/literal.h"
#include "command/subject.h"
#include "command/syntax.h"
#include "target/memory.h"

static bool run(struct request *request) {
  struct target *target = request->target;
  struct words sides = syntax_split(&target->arena, request->arguments, '=');
  if (sides.count != 2 || !*sides.items[0] || !*sides.items[1])
    return request_refuse_usage(request);
  const struct tensor *destination =
      memory_require_writable(target) ? subject_side(request, sides.items[0]) : NULL;
  if (!destination)
    return false;
  struct typed_number number;
  struct operand operand = {0};
  /* An address is a number here, so that no integer is ever taken for a tensor. */
  if (literal_parse(sides.items[1], &number) ||
      (expression_resolve(target, sides.items[1], &operand) &&
       operand_as_number(target, &operand, &number)))
    return subject_check_sides(request) && assign_number(target, destination, number);
  if (request_has(request, RAW_OPTIONS)) /* the brackets may have been meant for the view */
    error_clear(&target->error);
  const struct tensor *source = subject_side(request, sides.items[1]);
  return source && subject_check_sides(request) && assign_tensor(target, destination, source);
}

const struct command set_command = {
    "set",
    "EXPR = VALUE",
    "Change a tensor's values in a live process",
    "VALUE is a number or a tensor, broadcast and converted as PyTorch does. Everything is "
    "checked\n"
    "before the first value changes. Autograd's version counter stays as it is.",
    RAW_OPTIONS,
    run};
