#include "command/traces.h"

#include "program/exceptions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct trace *traces_add(struct invocation *invocation) {
  size_t size = strlen(invocation->line) + 1;
  struct trace *trace = calloc(1, sizeof *trace + size);
  if (!trace) {
    error_set(&invocation->request->error, ERROR_REFUSED, "out of memory");
    return NULL;
  }
  trace->next = *invocation->traces;
  trace->id = trace->next ? trace->next->id + 1 : 1;
  trace->command = invocation->command;
  memcpy(trace->line, invocation->line, size);
  *invocation->traces = trace;
  return trace;
}

struct trace *traces_resume(struct invocation *invocation, uint32_t id) {
  struct trace *trace = *invocation->traces;
  while (trace && trace->id != id)
    trace = trace->next;
  if (!trace) {
    error_set(&invocation->request->error, ERROR_REFUSED, "there is no trace %" PRIu32, id);
    return NULL;
  }
  return command_parse(invocation, trace->command, trace->line) ? trace : NULL;
}

void traces_destroy(struct trace *traces) {
  while (traces) {
    struct trace *next = traces->next;
    watch_clear(&traces->watch);
    free(traces);
    traces = next;
  }
}

static struct operator_sites list_sites(struct program *program, struct operator_choice choice) {
  struct arena *arena = program->request->arena;
  struct operator_sites sites = {array_create(arena, sizeof(uint64_t)),
                                 array_create(arena, sizeof(uint64_t))};
  if (program->why_not_at_hand)
    return sites;
  const struct operators *operators = operators_family()->operators;
  if (!choice.name || operators->check_name(program, choice))
    operators->list_sites(program, choice, &sites);
  uint64_t throwing = !choice.name && sites.wanted.count > 0 ? exceptions_throw_site(program) : 0;
  if (throwing)
    array_append(&sites.wanted, &throwing, 1);
  return sites;
}

static void use_sites(struct program *program, const struct trace *trace,
                      const struct operator_sites *sites) {
  program_change_catch(program, trace->id, sites->needless.items, sites->needless.count, false);
  program_change_catch(program, trace->id, sites->wanted.items, sites->wanted.count, true);
}

void traces_place(struct program *program, const struct trace *trace,
                  struct operator_choice choice) {
  struct operator_sites sites = list_sites(program, choice);
  use_sites(program, trace, &sites);
}

struct trace *traces_add_at_operators(struct invocation *invocation, struct operator_choice choice,
                                      const char *subject) {
  struct request *request = invocation->request;
  struct program *program = invocation->program;
  if (program->identity.kind == TL_TARGET_RUNNING && !program_require_stopped(program))
    return NULL;
  struct operator_sites sites = list_sites(program, choice);
  struct trace *trace = request_ok(request) ? traces_add(invocation) : NULL;
  if (!trace)
    return NULL;
  const char *title =
      arena_format(request->arena, "tensor %s %s", invocation->command->name, subject);
  trace->number =
      program_set_catch(program, title, operators_family()->operators->signs_of_loading, trace->id);
  use_sites(program, trace, &sites);
  if (sites.wanted.count == 0)
    request_add_note(request, "it waits for PyTorch's libraries to be loaded");
  return request_ok(request) ? trace : NULL;
}
