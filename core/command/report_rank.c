#include "command/report_rank.h"

#include "adapters/collectives.h"
#include "analysis/digests.h"
#include "analysis/stats.h"
#include "base/attempt.h"
#include "command/naming.h"
#include "command/replicas.h"
#include "command/stack_python.h"
#include "python/interpreter.h"
#include "ranks/places.h"
#include "search/rows.h"

/* ---- Where it is */

static void describe_rank(struct result *read, struct rank rank) {
  if (rank.role == ROLE_NONE)
    return;
  struct result *record = result_add_record(read, "rank");
  result_add_text(record, "role", rank_role_name(rank.role));
  if (!rank.has_number)
    return;
  result_add_integer(record, "number", rank.number);
  result_add_integer(record, "world_size", rank.world_size);
  result_add_text(record, "source", rank.source);
}

static void describe_collective(const struct report_facts *facts, struct python *python,
                                struct rank rank) {
  struct collective collective =
      collectives_find(python, facts->whereabouts.python, &facts->whereabouts.frames);
  if (!collective.name)
    return;
  struct result *record = result_add_record(facts->read, "collective");
  result_add_text(record, "name", collective.name);
  result_add_flag(record, "waiting", collective.is_awaited);
  result_add_unsigned(record, "others", collective.others);
  bool is_among_some =
      collective.members.count > 0 && collective.members.count != (size_t)rank.world_size;
  result_add_text(record, "group",
                  is_among_some ? roll_numbers_text(record->arena, &collective.members) : NULL);
  const struct census_entry *entry = census_find(&facts->census, collective.tensor.object);
  if (entry)
    rows_describe_entry(result_add_record(record, "tensor"), &facts->census, entry);
  else
    result_add_null(record, "tensor");
}

/* The innermost of the user's frames has been given already, as `python`. */
static void describe_callers(struct result *list, struct python_frames frames) {
  int count = 0;
  for (size_t i = 0; i < frames.count && count < CALLER_LIMIT; i++)
    if (!frames.items[i].is_library && !python_frame_is_generated(&frames.items[i]) && count++ > 0)
      python_stack_describe_place(result_add_record(list, NULL), &frames.items[i]);
}

void report_rank_describe(const struct report_facts *facts) {
  struct result *read = facts->read;
  struct python *python = python_of(facts->invocation->program);
  if (!python)
    return;
  struct rank rank = rank_of(python);
  describe_rank(read, rank);
  if (rank.role == ROLE_RANK || rank.role == ROLE_NONE)
    describe_collective(facts, python, rank);
  result_add_flag(read, "in_loader", collectives_is_in_loader(facts->whereabouts.python));
  describe_callers(result_add_list(read, "callers"), facts->whereabouts.python);
  struct array counters = replicas_list_counters(&facts->census);
  struct result *list = result_add_list(read, "counters");
  for (size_t i = 0; i < counters.count; i++) {
    const struct counter *counter = (const struct counter *)counters.items + i;
    struct result *row = result_add_record(list, NULL);
    result_add_text(row, "name", counter->name);
    result_add_integer(row, "value", counter->value);
  }
}

/* ---- Digests */

/* A double would round the widest integers, and complex numbers count by their magnitudes. */
static void describe_figures(struct invocation *invocation, struct result *row,
                             const struct tensor *tensor) {
  struct request *request = invocation->request;
  struct stats stats;
  WITH_SCRATCH(request);
  struct attempt attempt = attempt_begin(request);
  stats_compute(request, tensor, command_means(invocation), &stats);
  const struct moments *moments = &stats.moments;
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND) || tensor->dtype->kind == NUMBER_COMPLEX)
    return;
  if (moments->nan > 0)
    result_add_integer(row, "nan", moments->nan);
  if (moments->inf > 0) {
    result_add_integer(row, "inf", moments->inf);
    result_add_integer(row, "negative_inf", moments->negative_inf);
  }
  if (moments->finite == 0 || (double)moments->min != moments->min ||
      (double)moments->max != moments->max)
    return;
  result_add_real(row, "min", (double)moments->min);
  result_add_real(row, "max", (double)moments->max);
  result_add_real(row, "mean", stats_mean(&stats));
}

static struct result *describe_holding(struct result *list, const struct holding *holding) {
  struct result *row = result_add_record(list, NULL);
  result_add_text(row, "name", holding->name);
  result_add_text(row, "kind", replica_kind_name(holding->kind));
  if (holding->is_part)
    result_add_flag(row, "sharded", true);
  if (holding->piece)
    result_add_text(row, "shard", holding->piece);
  if (holding->type)
    result_add_text(row, "type", holding->type);
  if (holding->why_unread)
    result_add_text(row, "unread", holding->why_unread);
  return row;
}

bool report_rank_describe_digests(struct invocation *invocation) {
  struct request *request = invocation->request;
  struct arena *arena = request->arena;
  struct census census;
  if (!program_require_stopped(invocation->program) ||
      !naming_gather_everything(invocation, &census))
    return false;
  struct array replicas = replicas_list(
      &census, *invocation->arguments ? naming_read_pattern(arena, invocation->arguments) : NULL);
  struct result *list = result_add_list(invocation->result, "digests");
  const struct tensor **tensors = ARENA_NEW(arena, const struct tensor *, replicas.count);
  struct result **rows = ARENA_NEW(arena, struct result *, replicas.count);
  size_t count = 0;
  for (size_t i = 0; i < replicas.count; i++) {
    struct holding holding;
    tensors[count] =
        replicas_read(invocation->program, (const struct replica *)replicas.items + i, &holding);
    rows[count] = describe_holding(list, &holding);
    count += tensors[count] != NULL;
  }
  struct digest *digests = ARENA_NEW(arena, struct digest, count);
  const char *const *failures =
      digests_compute(request, tensors, count, command_threads(invocation), digests);
  for (size_t i = 0; i < count && request_ok(request); i++) {
    if (failures[i]) {
      result_add_text(rows[i], "unread", failures[i]);
      request->is_partial = true;
    } else {
      result_add_text(rows[i], "digest", digest_text(arena, digests[i]));
      describe_figures(invocation, rows[i], tensors[i]);
    }
  }
  struct python *python = python_of(invocation->program);
  if (python)
    request_add_note(request, progress_why_half_updated(python));
  request_add_note(request, census.names->why_incomplete);
  return request_ok(request);
}
