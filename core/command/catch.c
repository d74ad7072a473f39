#include "command/catch.h"

#include "base/numbers.h"
#include "command/caught.h"
#include "command/trace.h"
#include "render/forms/calls.h"

/* What a catch waits for: a sort of value, or else an operator. */
struct quarry {
  enum watched watched;
  struct operator_choice choice;
};

static bool parse_quarry(struct invocation *invocation, struct quarry *quarry) {
  static const struct {
    const char *word;
    enum watched watched;
  } SORTS[] = {{"nan", WATCH_NAN}, {"inf", WATCH_INF}, {"nonfinite", WATCH_NONFINITE}};
  struct request *request = invocation->request;
  *quarry = (struct quarry){0};
  if (invocation->command == &trace_command)
    return trace_is_of_operator(invocation, &quarry->choice);
  for (size_t i = 0; i < COUNT_OF(SORTS); i++)
    if (string_equals(string_lower(request->arena, invocation->arguments), SORTS[i].word))
      quarry->watched = SORTS[i].watched;
  return quarry->watched ||
         operators_family()->operators->parse_name(request->arena, invocation->arguments, false,
                                                   &quarry->choice) ||
         request_refuse(request,
                        "\"%s\" is not nan, inf, nonfinite, or an operator such as aten::add",
                        invocation->arguments);
}

static bool run(struct invocation *invocation) {
  struct quarry quarry;
  if (!parse_quarry(invocation, &quarry))
    return false;
  const struct trace *trace =
      traces_add_at_operators(invocation, quarry.choice, invocation->arguments);
  return trace && command_say(invocation, arena_format(invocation->request->arena,
                                                       "catching %s at breakpoint %d",
                                                       invocation->arguments, trace->number));
}

/* ---- A hit */

/* `verdict` is null at an operator's entry. */
static const char *stop(struct invocation *invocation, const struct trace *trace,
                        const struct verdict *verdict, int *actions) {
  struct program *program = invocation->program;
  struct regions regions = program_regions(program);
  struct whereabouts whereabouts;
  if (!whereabouts_read(program, &regions, &whereabouts))
    return NULL;
  if (verdict && whereabouts.node.divides_by_zero && !verdict->inputs.has_inf)
    return "";
  *actions = TL_TRACE_STOP;
  return caught_describe(invocation, &whereabouts, trace->number, verdict)
             ? command_answer(invocation)
             : NULL;
}

static const char *hit_operator(struct invocation *invocation, struct trace *trace,
                                struct operator_choice choice, int *actions) {
  struct program *program = invocation->program;
  struct position position;
  if (!position_of_thread(program, &position))
    return NULL;
  const struct call *call = operators_family()->operators->read_entry(program, &position);
  if (!call || !operator_choice_has(choice, call))
    return "";
  if (trace->command == &trace_command)
    return trace_hit(invocation, trace, actions);
  return stop(invocation, trace, NULL, actions);
}

/* Going on in silence would pass for a clean run, so each of these is said, once. */
static const char *remark_on(struct arena *arena, struct trace *trace, const struct call *call,
                             const struct verdict *verdict) {
  struct watch *watch = &trace->watch;
  if (verdict->kind == VERDICT_UNCHECKED && !watch->has_said_unchecked) {
    watch->has_said_unchecked = true;
    return arena_format(
        arena,
        "tensorloupe: breakpoint %d cannot check what %s made, nor any other tensor that is %s",
        trace->number, call->name, verdict->count.why_unchecked);
  }
  watch->has_seen_origin |= verdict->inputs.is_on_purpose;
  bool is_in_place = verdict->output.use == ARGUMENT_UPDATED; /* perhaps of what `empty` gave */
  if (verdict->kind != VERDICT_PASSED_ON || !verdict->inputs.has_nan || is_in_place ||
      watch->has_seen_origin)
    return "";
  watch->has_seen_origin = true;
  return arena_format(
      arena,
      "tensorloupe: %s was given a NaN that breakpoint %d saw no operator make, so it "
      "goes on; \"tensor catch %s\" stops there",
      call->name, trace->number, call->name);
}

static const char *hit_watch(struct invocation *invocation, struct trace *trace,
                             const struct watch_step *step, int *actions) {
  struct verdict verdict;
  const struct call *call = watch_take_step(&trace->watch, step, &verdict);
  if (!call)
    return "";
  if (verdict.kind != VERDICT_MADE)
    return remark_on(invocation->request->arena, trace, call, &verdict);
  trace->watch.has_seen_origin = true;
  return stop(invocation, trace, &verdict, actions);
}

const char *catch_hit(struct invocation *invocation, uint32_t id, const struct tl_hit *hit,
                      int *actions) {
  struct trace *trace = traces_resume(invocation, id);
  struct quarry quarry;
  if (!trace || !parse_quarry(invocation, &quarry))
    return "";
  if (hit->is_function) {
    traces_place(invocation->program, trace, quarry.choice);
    return "";
  }
  if (!quarry.watched)
    return hit_operator(invocation, trace, quarry.choice, actions);
  struct watch_step step = {.program = invocation->program,
                            .trace = id,
                            .thread = hit->thread,
                            .watched = quarry.watched,
                            .threads = command_threads(invocation)};
  return hit_watch(invocation, trace, &step, actions);
}

const struct command catch_command = {
    .name = "catch",
    .arguments = "nan|inf|nonfinite|OPERATOR",
    .summary = "Stop when an operator makes a NaN or an infinity, or when one is called",
    .details =
        "An operator counts if its inputs had none, in the forward or the backward pass and on\n"
        "any thread.\n"
        "OPERATOR is aten::NAME, aten::NAME.OVERLOAD or a custom SPACE::NAME. At the stop,\n"
        "$op.NAME is an argument, and $op.result what was made. A catch is one breakpoint, which\n"
        "the debugger lists, disables and deletes. It may be set before PyTorch is loaded.",
    .options = OPTION(PRECISION) | OPTION(NO_NAMES) | OPTION(JSON) | OPTION(THREADS),
    .run = run,
    .form = form_caught,
    .yields_its_start = true,
};
