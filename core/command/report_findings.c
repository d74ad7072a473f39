#include "command/report_findings.h"

#include "adapters/rank.h"
#include "base/attempt.h"
#include "command/explanation.h"
#include "diagnosis/evidence.h"
#include "python/interpreter.h"
#include "python/strings.h"
#include "render/forms/found.h"
#include "search/groups.h"
#include "search/rows.h"

#include <inttypes.h>
#include <string.h>

struct inferring {
  const struct report_facts *facts;
  struct request *request;
  struct result *inferred, *next;
};

static struct result *add_finding(const struct inferring *inferring, const char *kind,
                                  const char *text) {
  struct result *finding = result_add_record(inferring->inferred, NULL);
  result_add_text(finding, "kind", kind);
  result_add_text(finding, "text", text);
  return finding;
}

#define infer(inferring, kind, ...)                                                                \
  add_finding(inferring, kind, arena_format((inferring)->request->arena, __VA_ARGS__))

static void add_next(const struct inferring *inferring, const char *line) {
  for (const struct result *known = inferring->next->first; known; known = known->next)
    if (string_equals(known->text, line))
      return;
  result_add_text(inferring->next, NULL, line);
}

/* `expression` may be null. */
static void advise(const struct inferring *inferring, const char *command, const char *expression) {
  const char *shell = inferring->facts->invocation->shell_command;
  struct text line = text_create(inferring->request->arena);
  text_format(&line, "%s %s%s", shell ? shell : "tensor", command, expression ? " " : "");
  if (expression && shell)
    text_add_for_shell(&line, expression);
  else if (expression)
    text_add(&line, expression);
  add_next(inferring, line.data);
}

/* What is not finite has already been made, so this is for the next run. */
static void advise_catch(const struct inferring *inferring) {
  add_next(inferring, inferring->facts->invocation->shell_command
                          ? "tensorloupe gdb -ex 'tensor catch nonfinite' -ex run --args PROGRAM..."
                          : "tensor catch nonfinite");
}

static const char *expression_of(const struct inferring *inferring,
                                 const struct census_entry *entry) {
  const char *name = names_label(inferring->facts->census.names, entry->address).name;
  return name ? name : arena_format(inferring->request->arena, "0x%" PRIx64, entry->address);
}

/* ---- A crash */

static void infer_from_index(const struct inferring *inferring, const struct result *far) {
  infer(inferring, "index", "An index is out of range: %s", result_text(far, "text"));
  const char *all = rows_expression_of(result_get(far, "ids"));
  advise(inferring, "find",
         result_integer(far, "value") < 0
             ? arena_format(far->arena, "%s < 0", all)
             : arena_format(far->arena, "%s >= %" PRId64, all, result_integer(far, "size")));
}

static void infer_from_strides(const struct inferring *inferring, const struct result *row) {
  infer(inferring, "strides",
        "Strides seem to have been ignored, which .contiguous() would mend: %s",
        result_text(row, "text"));
  advise(inferring, "info", rows_expression_of(row));
}

static bool has_fault_in(const struct result *fault, uint64_t tensor) {
  for (const struct result *owner = fault ? result_first(fault, "tensors") : NULL; owner;
       owner = owner->next)
    if (result_address(owner, "address") == tensor)
      return true;
  return false;
}

static void blame_damage(const struct inferring *inferring, const struct result *row,
                         const char *link) {
  infer(inferring, "damage", "%s %s, which is damaged: %s", link, rows_expression_of(row),
        result_text(row, "problem"));
  advise(inferring, "info", rows_expression_of(row));
}

/* FSDP releases storage on purpose, so that is blamed only where the thread has met it. */
static void infer_from_damage(const struct inferring *inferring, const struct result *fault) {
  const struct report_facts *facts = inferring->facts;
  const struct result *damaged = result_get(facts->read, "damaged");
  const struct result *first = damaged ? result_first(damaged, "tensors") : NULL;
  for (const struct result *row = first; row; row = row->next) {
    uint64_t address = result_address(row, "address");
    bool has_fault = has_fault_in(fault, address);
    if (has_fault || address_map_get(&facts->used, address) ||
        address_map_get(&facts->used, result_address(row, "storage"))) {
      blame_damage(inferring, row, has_fault ? "The thread faulted on" : "The thread was using");
      return;
    }
  }
  for (const struct result *row = first; row && fault; row = row->next) {
    if (!string_ends_with(result_text(row, "problem"), "has 0")) {
      blame_damage(inferring, row, "The fault may come from");
      return;
    }
  }
}

/* A loop that writes out of bounds may destroy the very tensors that would explain it. */
static void infer_from_variables(const struct inferring *inferring) {
  const struct whereabouts *whereabouts = &inferring->facts->whereabouts;
  for (size_t i = 0; i < whereabouts->python.count; i++) {
    struct python *python = python_of(whereabouts->program);
    struct python_variables variables = whereabouts->python.items[i].variables;
    for (size_t v = 0; v < variables.count; v++) {
      if (python_kind_of(python, variables.items[v].value) != PYTHON_INVALID ||
          python->lacked_memory)
        continue;
      infer(inferring, "overwritten",
            "Memory seems to have been overwritten: the variable %s is no object now, and tensors "
            "may be missing above",
            string_printable(inferring->request->arena, variables.items[v].name));
      return;
    }
  }
}

static void infer_from_crash(const struct inferring *inferring) {
  const struct result *fault = result_get(inferring->facts->read, "fault");
  if (fault && result_get(fault, "far"))
    infer_from_index(inferring, result_get(fault, "far"));
  /* A framework's own kernels do follow strides. */
  if (fault && result_get(fault, "if_contiguous") && inferring->facts->is_in_users_code)
    infer_from_strides(inferring, result_get(fault, "if_contiguous"));
  infer_from_damage(inferring, fault);
  if (result_get(inferring->facts->read, "signal"))
    infer_from_variables(inferring);
}

/* ---- Values that are not finite */

static const struct bad_tensor *first_bad(const struct report_facts *facts, enum tensor_part part) {
  const struct bad_tensor *all = facts->bad.items;
  for (size_t i = 0; i < facts->bad.count; i++)
    if (all[i].part == part)
      return &all[i];
  return NULL;
}

/* The one that was computed last has the longest graph, and is most likely the loss. */
static const struct census_entry *latest_bad(const struct report_facts *facts) {
  struct address_map bad = address_map_create(facts->bad.arena);
  for (size_t i = 0; i < facts->bad.count; i++)
    address_map_mark(&bad, ((const struct bad_tensor *)facts->bad.items)[i].entry->address);
  struct array latest_first = evidence_latest_first(&facts->census);
  for (size_t i = 0; i < latest_first.count; i++) {
    const struct census_entry *entry = ((const struct timed_entry *)latest_first.items)[i].entry;
    if (address_map_get(&bad, entry->address))
      return entry;
  }
  return NULL;
}

/* Returns the verdict, or null if there is none. */
static const char *infer_origin(const struct inferring *inferring,
                                const struct census_entry *entry) {
  const struct report_facts *facts = inferring->facts;
  const char *expression = expression_of(inferring, entry);
  struct result *finding = add_finding(inferring, "origin", "");
  struct result *why = result_add_record(finding, "why");
  struct error failure;
  struct attempt attempt = attempt_begin(inferring->request);
  explanation_describe(facts->invocation, why, census_read(&facts->census, entry), expression,
                       facts->census.names);
  advise(inferring, "why", expression);
  if (!attempt_end_keeping(attempt, ERRORS_OF_ANY_KIND, &failure)) {
    result_add_null(finding, "why");
    result_add_text(finding, "text",
                    arena_format(finding->arena,
                                 "%s is not finite, and its graph cannot be read: %s", expression,
                                 failure.kind ? failure.message : ""));
    return NULL;
  }
  result_add_text(finding, "text",
                  arena_format(finding->arena, "%s has %s. %s", expression,
                               result_text(why, "words"), result_text(why, "summary")));
  return result_text(why, "verdict");
}

static bool is_half(const struct census_entry *entry) {
  return entry->dtype == dtype_named("float16");
}

static const struct census_entry *find_half_state(const struct report_facts *facts) {
  for (size_t i = 0; i < facts->census.count; i++) {
    const struct census_entry *entry = &facts->census.entries[i];
    if (is_half(entry) && address_map_get(&facts->state, entry->address))
      return entry;
  }
  return NULL;
}

static const char *state_words(const struct inferring *inferring, const struct bad_tensor *state) {
  const struct report_facts *facts = inferring->facts;
  struct arena *arena = inferring->request->arena;
  const char *key = python_printable(python_of(facts->census.program),
                                     address_map_get(&facts->state, state->entry->address));
  const char *expression = expression_of(inferring, state->entry);
  if (!strstr(expression, key))
    expression = arena_format(arena, "%s, its %s,", expression, key);
  return arena_format(arena, "%s has %s", expression, nonfinite_words(arena, &state->count));
}

static void infer_from_optimizer(const struct inferring *inferring) {
  const struct report_facts *facts = inferring->facts;
  const struct bad_tensor *state = first_bad(facts, PART_STATE);
  const struct bad_tensor *parameter = first_bad(facts, PART_PARAMETER);
  if (state && state->count.nan == 0 && is_half(state->entry)) {
    infer(inferring, "optimizer",
          "The optimizer's state has overflowed float16, whose largest value is 65504: %s",
          state_words(inferring, state));
  } else if (parameter && is_half(parameter->entry) && find_half_state(facts)) {
    infer(inferring, "optimizer",
          "The optimizer steps %s in float16, where a squared gradient easily overflows or becomes "
          "0, and so does an eps of 1e-8",
          expression_of(inferring, parameter->entry));
  } else if (state && !first_bad(facts, PART_GRADIENT)) {
    infer(inferring, "optimizer", "No gradient is bad now, but the optimizer's state is: %s",
          state_words(inferring, state));
  }
}

/* For when no graph says where it began. */
static void infer_from_names(const struct inferring *inferring, bool has_finding) {
  const struct report_facts *facts = inferring->facts;
  const struct bad_tensor *parameter = first_bad(facts, PART_PARAMETER);
  const struct bad_tensor *plain = first_bad(facts, PART_PLAIN);
  struct arena *arena = inferring->request->arena;
  if (plain && has_finding && plain->count.nan > 0 && plain->has_name)
    infer(inferring, "input", "%s has %s and no graph: if it is an input, it began there",
          expression_of(inferring, plain->entry), nonfinite_words(arena, &plain->count));
  if (parameter && !has_finding)
    infer(inferring, "parameter",
          "The parameter %s has %s, which spoils whatever is computed from it",
          expression_of(inferring, parameter->entry), nonfinite_words(arena, &parameter->count));
}

static void infer_from_nonfinite(const struct inferring *inferring) {
  const struct report_facts *facts = inferring->facts;
  if (facts->bad.count == 0)
    return;
  const struct census_entry *subject = latest_bad(facts);
  const struct bad_tensor *gradient = first_bad(facts, PART_GRADIENT);
  if (!subject && gradient)
    subject = gradient->entry;
  const struct result *before = inferring->inferred->last;
  const char *verdict = subject ? infer_origin(inferring, subject) : NULL;
  infer_from_optimizer(inferring);
  bool is_settled = string_equals(verdict, "leaf") || string_equals(verdict, "input") ||
                    string_equals(verdict, "node") || string_equals(verdict, "backward");
  if (!is_settled)
    infer_from_names(inferring, inferring->inferred->last != before);
  advise(inferring, "list --nonfinite", NULL);
  if (inferring->inferred->last != before && !string_equals(verdict, "input"))
    advise_catch(inferring);
}

/* ---- Memory */

/* How many of the holder's own tensors have a graph that is no part of the last one's. The outputs
 * of one model's layers share a graph, and the losses of many steps do not. */
static size_t count_other_graphs(const struct report_facts *facts, const struct array *latest_first,
                                 const char *holder) {
  struct program *program = facts->census.program;
  struct grouping grouping = grouping_create(program->request, facts->census.names);
  struct graph graph = {0};
  size_t others = 0;
  for (size_t i = 0; i < latest_first->count; i++) {
    const struct census_entry *entry = ((const struct timed_entry *)latest_first->items)[i].entry;
    if (!string_equals(grouping_holder_of(&grouping, entry->address), holder))
      continue;
    struct attempt attempt = attempt_begin(program->request);
    if (graph.nodes)
      others += graph_place_of(&graph, entry->node) < 0;
    else
      graph_walk(program, census_read(&facts->census, entry), WHOLE_GRAPH, &graph);
    if (!attempt_end(attempt, ERRORS_OF_ANY_KIND))
      return 0;
  }
  return others;
}

static bool says_out_of_memory(const struct result *exception) {
  static const char *const CLUES[] = {"MemoryError",           "bad_alloc",         "out of memory",
                                      "can't allocate memory", "not enough memory", NULL};
  for (const char *const *clue = CLUES; exception && *clue; clue++)
    if (strstr(result_text(exception, "type"), *clue) ||
        (result_get(exception, "message") && strstr(result_text(exception, "message"), *clue)))
      return true;
  return false;
}

static void infer_from_memory(const struct inferring *inferring) {
  enum { LEAST_GRAPHS = 8, LEAST_SHARE = 4 /* a quarter */ };
  const struct report_facts *facts = inferring->facts;
  struct arena *arena = inferring->request->arena;
  const struct result *memory = result_get(facts->read, "memory");
  const struct result *largest = memory ? result_first(memory, "groups") : NULL;
  if (!largest)
    return;
  struct array latest_first = evidence_latest_first(&facts->census);
  int64_t total = result_integer(memory, "total_bytes");
  for (const struct result *group = largest;
       group && total > 0 && result_integer(group, "bytes") >= total / LEAST_SHARE;
       group = group->next) {
    const char *name = result_text(group, "name");
    const char *through = strstr(name, ", through their autograd graphs");
    const char *holder = through ? arena_copy(arena, name, (size_t)(through - name)) : name;
    size_t graphs = strchr(holder, '*') ? count_other_graphs(facts, &latest_first, holder) + 1 : 0;
    if (graphs < LEAST_GRAPHS)
      continue;
    infer(inferring, "leak",
          "This looks like a leak: %s keeps at least %zu separate autograd graphs, and %s; keep "
          ".detach() or .item() instead",
          holder, graphs, found_size_text(arena, (uint64_t)result_integer(group, "bytes")));
    advise(inferring, "list --group holder", NULL);
    return;
  }
  if (says_out_of_memory(result_get(facts->read, "exception")) ||
      says_out_of_memory(result_get(facts->read, "cpp_exception"))) {
    infer(inferring, "memory", "Memory ran out, and the largest holder of tensors is %s, with %s",
          result_text(largest, "name"),
          found_size_text(arena, (uint64_t)result_integer(largest, "bytes")));
    advise(inferring, "list --group holder", NULL);
  }
}

/* One process of a job tells little by itself. */
static void advise_all_ranks(const struct inferring *inferring) {
  const struct result *read = inferring->facts->read;
  const struct program *program = inferring->facts->invocation->program;
  const struct result *rank = result_get(read, "rank");
  if (rank && string_equals(result_text(rank, "role"), rank_role_name(ROLE_LAUNCHER)) &&
      program->identity.kind == TL_TARGET_PROCESS)
    add_next(inferring, arena_format(inferring->request->arena, "tensorloupe pid $(pgrep -P %d)",
                                     (int)program->identity.pid));
  else if (result_get(read, "collective"))
    add_next(inferring, "tensorloupe pid|core EVERY_RANK... report");
}

void report_findings_describe(const struct report_facts *facts) {
  struct result *result = facts->invocation->result;
  struct inferring inferring = {.facts = facts,
                                .request = facts->invocation->request,
                                .inferred = result_add_list(result, "inferred"),
                                .next = result_add_list(result, "next")};
  infer_from_crash(&inferring);
  infer_from_nonfinite(&inferring);
  infer_from_memory(&inferring);
  const struct result *damaged = result_get(facts->read, "damaged");
  if (damaged && result_integer(damaged, "count") > 0)
    advise(&inferring, "list --damaged", NULL);
  if (result_get(facts->read, "kernel"))
    advise(&inferring, "kernel", NULL);
  advise_all_ranks(&inferring);
  if (facts->whereabouts.frames.count == 0)
    return;
  bool may_hang = facts->invocation->shell_command && !result_get(facts->read, "signal");
  advise(&inferring, may_hang ? "stack --thread all" : "stack", NULL);
}
