/* One name is dealt with at a time, across all the ranks, so that memory does not grow with the
 * size of the model. */
#include "analysis/diff.h"
#include "analysis/spread.h"
#include "base/numbers.h"
#include "command/naming.h"
#include "command/replicas.h"
#include "program/lifecycle.h"
#include "python/interpreter.h"
#include "ranks/steps.h"
#include "render/forms/job.h"
#include "tensor/elements.h"

struct comparison {
  struct invocation *invocation;
  const char *pattern;
  struct roll roll;
  struct steps steps;
  struct agreement agreement;
  struct tally names; /* each one's details are an array of struct replica, beside its positions */
  struct tally notes;
};

/* ---- What each rank has */

static void keep_replica(struct comparison *comparison, int64_t position, struct replica replica) {
  struct arena *arena = comparison->roll.arena;
  struct tally_group *name = tally_add(&comparison->names, replica.name, position);
  if (!name->details) {
    struct array *replicas = ARENA_NEW(arena, struct array, 1);
    *replicas = array_create(arena, sizeof replica);
    name->details = replicas;
  }
  replica.name = name->key;
  array_append(name->details, &replica, 1);
}

static void keep_census(struct comparison *comparison, struct participant member,
                        const struct census *census) {
  struct python *python = python_of(census->program);
  struct array replicas = replicas_list(census, comparison->pattern);
  member.rank = rank_of(python);
  if (replicas.count == 0 && member.rank.role == ROLE_NONE)
    member.why_left_out = comparison->pattern ? "no name in it matches" : "no model is found in it";
  int64_t position = roll_add(&comparison->roll, member);
  if (roll_at(&comparison->roll, position)->why_left_out)
    return;
  agreement_enter(&comparison->agreement, position);
  for (size_t i = 0; i < replicas.count; i++)
    keep_replica(comparison, position, ((const struct replica *)replicas.items)[i]);
  struct array counters = replicas_list_counters(census);
  for (size_t i = 0; i < counters.count; i++) {
    const struct counter *counter = (const struct counter *)counters.items + i;
    steps_add(&comparison->steps, position, counter->name, counter->value);
  }
  const char *notes[] = {progress_why_half_updated(python), census->names->why_incomplete};
  for (size_t i = 0; i < COUNT_OF(notes); i++)
    if (notes[i])
      tally_add(&comparison->notes, notes[i], position);
}

static void end_request(void *request) {
  request_end(request);
}

/* It has a request of its own, so that the graph of its objects is freed before the next rank's. */
static void survey(struct comparison *comparison, const struct job_subject *subject,
                   struct request *own) {
  struct request *request = comparison->invocation->request;
  struct participant member = {.label = subject->label, .command = subject->command};
  const char *failure = subject->failure;
  if (!failure) {
    request_begin(own, request->user, request->results.out_of_memory);
    program_join_request(subject->program, own);
    struct invocation inner = *comparison->invocation;
    inner.request = own;
    inner.program = inner.scope.program = subject->program;
    struct census census;
    if (program_require_stopped(subject->program) && !python_of(subject->program)) {
      const char *why = python_status_of(subject->program).why_unread;
      error_set(&own->error, ERROR_REFUSED, "%s", why ? why : "it has no Python to give names");
    }
    if (request_ok(own) && naming_gather_everything(&inner, &census))
      keep_census(comparison, member, &census);
    else
      failure = reason_of_failure(request, &own->error);
    if (own->error.kind == ERROR_INTERRUPTED)
      request->error = own->error;
    request->is_partial |= own->is_partial;
    request_end(own);
    program_invalidate(subject->program); /* most of what it has learnt was only for naming */
    program_join_request(subject->program, request);
  }
  member.why_left_out = failure;
  member.has_failed = true;
  if (failure)
    roll_add(&comparison->roll, member);
  request->is_partial |= failure != NULL;
}

/* ---- One name */

struct taker {
  struct holding holding;
  const struct tensor *tensor; /* null if there is nothing to read */
};

static struct distance distance_of(struct arena *arena, const struct tensor *tensor,
                                   const struct spread *spread) {
  int64_t *index = ARENA_NEW(arena, int64_t, RANK_LIMIT);
  elements_index_of(tensor, spread->largest_at, index);
  struct typed_number largest =
      diff_distance_as_number(spread->largest, number_is_integer(tensor_number_kind(tensor)));
  return (struct distance){
      .is_known = true, .largest = largest, .rank = tensor->rank, .index = index};
}

/* `alike` has the places, among `takers`, of those with one piece and one type. One that cannot be
 * read is set aside, and the others start again. */
static void measure(const struct comparison *comparison, struct taker *takers,
                    const struct array *alike) {
  struct request *request = comparison->invocation->request;
  struct taker **left = ARENA_NEW(request->arena, struct taker *, alike->count);
  const struct tensor **tensors = ARENA_NEW(request->arena, const struct tensor *, alike->count);
  size_t count = alike->count;
  for (size_t i = 0; i < count; i++) {
    left[i] = &takers[((const int64_t *)alike->items)[i]];
    left[i]->holding.digest = "";
    tensors[i] = left[i]->tensor;
  }
  struct spread spread;
  while (count > 1) {
    if (!spread_measure(request, tensors, count, command_means(comparison->invocation), &spread))
      return;
    if (!spread.why_unread)
      break;
    left[spread.unread]->holding.why_unread = spread.why_unread;
    count--;
    left[spread.unread] = left[count];
    tensors[spread.unread] = tensors[count];
  }
  if (count < 2 || !spread.any_differ)
    return;
  struct distance distance = distance_of(request->arena, tensors[0], &spread);
  for (size_t i = 0; i < count; i++) {
    left[i]->holding.digest = digest_text(request->arena, spread.marks[i]);
    left[i]->holding.distance = distance;
  }
}

/* Each doubt is told with the rank that it is about. */
static void read_taker(struct comparison *comparison, int64_t position,
                       const struct replica *replica, struct taker *taker) {
  struct request *request = comparison->invocation->request;
  struct notes before = request->notes;
  request->notes.count = 0;
  taker->tensor =
      replicas_read(comparison->invocation->job.items[position].program, replica, &taker->holding);
  for (int i = 0; i < request->notes.count; i++)
    tally_add(&comparison->notes, request->notes.items[i], position);
  request->notes = before;
}

static void compare_name(struct comparison *comparison, const struct tally_group *name) {
  struct request *request = comparison->invocation->request;
  WITH_SCRATCH(request);
  const int64_t *positions = name->positions.items;
  const struct replica *replicas = ((const struct array *)name->details)->items;
  struct taker *takers = ARENA_NEW(request->arena, struct taker, name->positions.count);
  struct tally alike = tally_create(request->arena);
  for (size_t i = 0; i < name->positions.count; i++) {
    read_taker(comparison, positions[i], &replicas[i], &takers[i]);
    const struct holding *holding = &takers[i].holding;
    if (takers[i].tensor)
      tally_add(&alike,
                arena_format(request->arena, "%s %s", holding->piece ? holding->piece : "",
                             holding->type),
                (int64_t)i);
  }
  for (size_t i = 0; i < alike.groups.count; i++)
    measure(comparison, takers, &tally_at(&alike, i)->positions);
  for (size_t i = 0; i < name->positions.count && request_ok(request); i++)
    agreement_add(&comparison->agreement, positions[i], &takers[i].holding);
}

/* ---- The whole */

static bool require_two(const struct comparison *comparison) {
  struct request *request = comparison->invocation->request;
  const struct roll *roll = &comparison->roll;
  if (comparison->agreement.takers.count < 2) {
    for (int64_t position = 0; position < (int64_t)roll->members.count; position++)
      if (roll_at(roll, position)->why_left_out)
        return request_refuse(request, "fewer than two can be compared; %s: %s",
                              roll_at(roll, position)->label,
                              roll_at(roll, position)->why_left_out);
    return request_refuse(request, "give two or more to compare");
  }
  if (comparison->names.groups.count > 0)
    return true;
  return request_refuse(request, "%s: \"list\" shows the tensors that there are",
                        comparison->pattern ? "no name matches the pattern"
                                            : "no parameter or buffer has a name");
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  struct arena *arena = request->arena;
  struct comparison comparison = {
      .invocation = invocation,
      .pattern = *invocation->arguments ? naming_read_pattern(arena, invocation->arguments) : NULL,
      .roll = roll_create(arena),
      .steps = steps_create(arena),
      .agreement = agreement_create(arena),
      .names = tally_create(arena),
      .notes = tally_create(arena)};
  struct request *own = ARENA_NEW(arena, struct request, 1);
  request_on_end(request, end_request, own);
  for (size_t i = 0; i < invocation->job.count; i++)
    if (request_keep_going(request, "naming", (double)i / (double)invocation->job.count))
      survey(&comparison, &invocation->job.items[i], own);
  if (!request_ok(request) || !require_two(&comparison))
    return false;
  size_t count = comparison.names.groups.count;
  for (size_t i = 0; i < count; i++) {
    request_set_part(request, i, count);
    if (request_keep_going(request, "comparing", 0))
      compare_name(&comparison, tally_at(&comparison.names, i));
  }
  agreement_describe(&comparison.agreement, &comparison.roll, invocation->result);
  steps_describe(&comparison.steps, &comparison.roll, invocation->result);
  roll_describe(&comparison.roll, invocation->result);
  roll_add_notes(&comparison.roll, &comparison.notes, request);
  request->is_partial |= result_first(invocation->result, "unread") != NULL;
  result_add_integer(result_details(invocation->result), "limit",
                     invocation->options.numbers[OPTION_LIMIT]);
  return request_ok(request);
}

const struct command compare_command = {
    .name = "compare",
    .arguments = "[PATTERN]",
    .shell_usage = "tensorloupe core|pid A B... compare [PATTERN]",
    .summary = "Say which parameters and buffers differ between ranks, and by how much",
    .details =
        "Tensors are matched by name, and compared bit for bit. PATTERN picks from all the named\n"
        "tensors instead, as it does for list: '*.grad' or optimizer.state. Shards that are meant\n"
        "to differ are counted apart. Processes are paused together.",
    .options = OPTION(LIMIT) | OPTION(JSON) | OPTION(THREADS) | OPTION(FROM_DISK),
    .run = run,
    .form = form_comparison,
};
