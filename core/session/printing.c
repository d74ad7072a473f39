#include "session/printing.h"

#include "base/attempt.h"
#include "command/print.h"
#include "render/forms/values.h"
#include "render/json.h"
#include "render/line.h"
#include "session/children.h"

/* A description that does not fit its type is shown in place of the value, since failing would hide
 * the rest of a backtrace. */
static struct item read_value(struct registry *registry, struct program *program,
                              struct value value) {
  struct item item = item_from_text("");
  struct error misfit;
  struct attempt attempt = attempt_begin(program->request);
  registry_read(registry, program, value, &item);
  attempt_end_keeping(attempt, ERROR_DESCRIPTION, &misfit);
  if (misfit.kind == ERROR_NONE)
    return item;
  return item_from_text(arena_format(program->request->arena, "<%s>", misfit.message));
}

static struct item read_item(struct invocation *invocation, const struct tl_value *given) {
  struct request *request = invocation->request;
  struct value value = value_from_host(invocation->program, given);
  bool is_pointer = value.type->kind == TL_TYPE_POINTER;
  if (is_pointer)
    value = value_target(invocation->program, value);
  if (!registry_printer(invocation->scope.registry, invocation->program, value.type)) {
    error_set(&request->error, ERROR_REFUSED, "no printer for %s", value.type->name);
    return item_from_text("");
  }
  if (is_pointer && value.address == 0 && request_ok(request))
    return item_from_text("<null>");
  return read_value(invocation->scope.registry, invocation->program, value);
}

const char *printing_format(struct invocation *invocation, const struct tl_value *value,
                            bool alone) {
  struct request *request = invocation->request;
  struct item item = read_item(invocation, value);
  struct print_options options = options_for_printing(invocation->settings);
  if (!alone || !invocation->settings->numbers[OPTION_FULL])
    return line_render(request, &item, &options, ONE_LINE_WIDTH);
  if (!print_describe(invocation, item, NULL, true))
    return NULL;
  return page_render(request, form_values, invocation->result, &options);
}

const char *printing_children(struct invocation *invocation, const struct tl_value *value,
                              const struct tl_branch *branch) {
  struct item item = read_item(invocation, value);
  struct print_options options = options_for_printing(invocation->settings);
  children_describe(invocation->program, item, branch, &options, invocation->result);
  struct text text = text_create(invocation->request->arena);
  json_render(invocation->result, &text);
  return text.data;
}
