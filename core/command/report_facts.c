#include "command/report_facts.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "command/arguments.h"
#include "command/fault.h"
#include "command/kernel.h"
#include "command/naming.h"
#include "command/stack_folding.h"
#include "command/stack_python.h"
#include "command/summing.h"
#include "gpu/gpu.h"
#include "program/exceptions.h"
#include "python/interpreter.h"
#include "search/groups.h"
#include "search/rows.h"

#include <signal.h>
#include <stdlib.h>

enum { ROW_LIMIT = 10 };

/* Ends an attempt at one part of the report, and returns whether it succeeded. */
static bool end_part(struct attempt attempt, const char *part) {
  struct request *request = attempt.request;
  struct error failure;
  if (attempt_end_keeping(attempt, ERRORS_OF_ANY_KIND, &failure) || failure.kind == ERROR_NONE)
    return request_ok(request);
  request->is_partial |= failure.kind != ERROR_REFUSED;
  request_add_note(request, arena_format(request->arena, "%s: %s", part, failure.message));
  return false;
}

/* ---- What stopped it */

/* A debugger stops a program with these, and the dump that it writes has them too. */
static bool is_only_a_stop(int signal) {
  return signal == 0 || signal == SIGSTOP || signal == SIGTRAP || signal == SIGINT;
}

static void describe_signal(struct result *read, int signal) {
  static const char *const NAMES[] = {
      [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",   [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",
      [SIGFPE] = "SIGFPE",   [SIGSEGV] = "SIGSEGV", [SIGTERM] = "SIGTERM", [SIGXCPU] = "SIGXCPU",
      [SIGXFSZ] = "SIGXFSZ", [SIGSYS] = "SIGSYS"};
  if (is_only_a_stop(signal))
    return;
  const char *name = signal > 0 && signal < (int)COUNT_OF(NAMES) ? NAMES[signal] : NULL;
  struct result *record = result_add_record(read, "signal");
  result_add_integer(record, "number", signal);
  result_add_text(record, "name", name ? name : arena_format(read->arena, "signal %d", signal));
  result_add_flag(record, "fatal", name != NULL);
}

static void describe_thrown(struct result *read, struct program *program,
                            const struct frames *frames) {
  struct thrown thrown = exceptions_find(program, frames);
  if (!thrown.object)
    return;
  for (const struct family *const *family = FAMILIES; *family && !thrown.message; family++) {
    struct attempt attempt = attempt_begin(program->request);
    const char *message =
        (*family)->message_of ? (*family)->message_of(program, thrown.object) : NULL;
    thrown.message = end_part(attempt, "the exception's message is not shown") ? message : NULL;
  }
  struct result *record = result_add_record(read, "cpp_exception");
  result_add_text(record, "type", thrown.type);
  result_add_text(record, "message", thrown.message);
  result_add_flag(record, "uncaught", thrown.is_uncaught);
}

/* ---- Where the thread is */

/* Adds the operators, the innermost first, and returns the level of the first frame outside them
 * all. With none, that is where the interpreter called what the thread is in. */
static int describe_operators(struct report_facts *facts, const enum frame_owner *owners) {
  const struct whereabouts *whereabouts = &facts->whereabouts;
  const struct frames *frames = &whereabouts->frames;
  const struct current_call *current = &whereabouts->current;
  struct result *list = result_add_list(facts->read, "operators");
  int level = frames_faulting_level(frames);
  for (; level < frames->count && owners[level] != OWNER_INTERPRETER; level++) {
    const char *name =
        operators_family()->operator_of(whereabouts->program, frames->items[level].function);
    if (name && !(list->last && string_equals(list->last->text, name)))
      result_add_text(list, NULL, name);
  }
  if (current->call && !(list->last && string_equals(list->last->text, current->call->name)))
    result_add_text(list, NULL, current->call->name);
  return level;
}

/* Leaves out the system's means of raising a signal, and the likes of memcpy. */
static int first_level_outside_system(const struct frames *frames, const enum frame_owner *owners) {
  int level = frames_faulting_level(frames);
  while (level < frames->count && owners[level] == OWNER_SYSTEM)
    level++;
  return level;
}

static bool is_in_users_code(const struct frames *frames, const enum frame_owner *owners) {
  int level = first_level_outside_system(frames, owners);
  return level < frames->count && owners[level] == OWNER_USER;
}

static void describe_function(struct result *read, const struct frames *frames,
                              const enum frame_owner *owners) {
  int level = first_level_outside_system(frames, owners);
  int wait = folding_find_wait(frames, owners);
  bool is_telling = level < frames->count && owners[level] != OWNER_INTERPRETER;
  result_add_text(read, "function", is_telling ? frames->items[level].function : NULL);
  result_add_text(read, "waiting_in", wait < 0 ? NULL : frames->items[wait].function);
}

static void add_operand(struct report_facts *facts, struct result *rows,
                        const struct census_entry *entry) {
  uint64_t storage = entry->storage.object ? entry->storage.object : entry->address;
  if (address_map_mark(&facts->used, storage) && result_count(rows) < ROW_LIMIT) {
    struct result *row = result_add_record(rows, NULL);
    result_add_item(result_details(row), "item",
                    item_from_tensor(rows_describe_entry(row, &facts->census, entry)));
  }
}

/* An operator makes nameless views of what it is given, so those with names go first. */
static void add_referred(struct report_facts *facts, struct result *rows,
                         const struct frame_references *references, int end_level) {
  for (int needs_name = 1; needs_name >= 0; needs_name--)
    for (int level = 0; level < end_level; level++)
      for (const struct reference *each = references[level].first; each; each = each->next)
        if (!needs_name || names_label(facts->census.names, each->entry->address).name)
          add_operand(facts, rows, each->entry);
}

/* The user's own function is given a view as it is, and a pointer to its data would stand for the
 * view's base. So the tensors that it has handles to go first. */
static void add_referred_by_handle(struct report_facts *facts, struct result *rows,
                                   const struct frame_references *references, int end_level) {
  for (int level = 0; level < end_level; level++)
    for (const struct reference *each = references[level].first; each; each = each->next)
      if (!each->is_to_data)
        add_operand(facts, rows, each->entry);
}

static void add_variables(struct report_facts *facts, struct result *rows,
                          struct python_variables variables) {
  struct python *python = python_of(facts->census.program);
  for (size_t i = 0; i < variables.count; i++) {
    const struct census_entry *entry =
        census_find(&facts->census, objects_find_tensor(python, variables.items[i].value).object);
    if (entry)
      add_operand(facts, rows, entry);
  }
}

/* What a layer has refused is in the variables of its `forward`, and is one of its own tensors. */
static void add_raised_at(struct report_facts *facts, struct result *rows,
                          const struct python_frame *frame) {
  struct python *python = python_of(facts->census.program);
  if (!frame->is_module_level)
    add_variables(facts, rows, frame->variables);
  uint64_t self = python_variables_find(frame->variables, "self");
  if (models_is_module(python_type_of(python, self)))
    add_variables(facts, rows,
                  python_variables_in(python, python_stored(python, self, "_parameters")));
}

static void describe_operands(struct report_facts *facts, const struct frame_references *references,
                              int end_level) {
  const struct whereabouts *whereabouts = &facts->whereabouts;
  struct result *rows = result_add_list(facts->read, "operands");
  if (whereabouts->current.call) {
    struct array given = array_create(rows->arena, sizeof(struct tensor_identity));
    arguments_list_tensors(&whereabouts->current, &given);
    for (size_t i = 0; i < given.count; i++) {
      const struct census_entry *entry =
          census_find(&facts->census, ((struct tensor_identity *)given.items)[i].object);
      if (entry)
        add_operand(facts, rows, entry);
    }
    arguments_describe(result_add_record(facts->read, "call"), whereabouts->program,
                       &whereabouts->current, facts->census.names);
  } else if (whereabouts->exception && whereabouts->exception->frames.count > 0) {
    add_raised_at(facts, rows, whereabouts->exception->frames.items);
    result_add_flag(result_details(facts->read), "operands_are_variables", true);
  } else if (result_first(facts->read, "operators") ||
             (result_get(facts->read, "function") &&
              (result_get(facts->read, "signal") || result_get(facts->read, "cpp_exception")))) {
    if (facts->is_in_users_code)
      add_referred_by_handle(facts, rows, references, end_level);
    add_referred(facts, rows, references, end_level);
  }
}

static void describe_fault(struct report_facts *facts, const struct frame_references *references) {
  struct program *program = facts->census.program;
  struct fault_question question = {&facts->census, &facts->whereabouts.frames, references,
                                    ROW_LIMIT};
  uint64_t pointer;
  struct attempt attempt = attempt_begin(program->request);
  frames_find_fault(program, &facts->census.regions, &pointer);
  if (attempt_end(attempt, ERROR_REFUSED))
    fault_describe(result_add_record(facts->read, "fault"), &question, pointer);
  else if (!fault_describe_unrecorded(result_add_record(facts->read, "fault"), &question))
    result_add_null(facts->read, "fault");
}

static void describe_thread(struct report_facts *facts) {
  struct program *program = facts->invocation->program;
  struct whereabouts *whereabouts = &facts->whereabouts;
  if (!whereabouts_read(program, &facts->census.regions, whereabouts))
    return;
  if (whereabouts->exception)
    python_stack_describe_exception(facts->read, python_of(program), whereabouts->exception);
  describe_thrown(facts->read, program, &whereabouts->frames);
  whereabouts_describe(facts->read, whereabouts, facts->census.names);
  const enum frame_owner *owners = folding_find_owners(program, &whereabouts->frames);
  const struct frame_references *references = references_find(&facts->census, &whereabouts->frames);
  facts->is_in_users_code = is_in_users_code(&whereabouts->frames, owners);
  describe_function(facts->read, &whereabouts->frames, owners);
  describe_operands(facts, references, describe_operators(facts, owners));
  describe_fault(facts, references);
}

/* ---- All the tensors */

/* Its state is a dict of dicts. A tensor's best name may go some other way. */
static void note_state_of(struct report_facts *facts, const struct heap_node *node, int depth) {
  enum { STATE_DEPTH = 2 };
  for (uint32_t i = 0; i < node->step_count; i++) {
    const struct step *step = &node->steps[i];
    if (step->kind == STEP_OWN_KEY ||
        (depth == 0 && (step->kind != STEP_ATTRIBUTE || !string_equals(step->name, "state"))))
      continue;
    if (depth < STATE_DEPTH)
      note_state_of(facts, step->target, depth + 1);
    else if (step->target->tensor && step->kind == STEP_KEY)
      address_map_put(&facts->state, step->target->tensor->address, step->key);
  }
}

static void find_optimizers_state(struct report_facts *facts) {
  const struct array *nodes = facts->census.names ? &facts->census.names->heap->nodes : NULL;
  for (size_t i = 0; nodes && i < nodes->count; i++)
    if (node_at(nodes, i)->role == NODE_IS_OPTIMIZER)
      note_state_of(facts, node_at(nodes, i), 0);
}

static enum tensor_part part_of(const struct report_facts *facts,
                                const struct census_entry *entry) {
  if (entry->is_parameter)
    return PART_PARAMETER;
  if (entry->gradient_of)
    return PART_GRADIENT;
  if (entry->node)
    return PART_COMPUTED;
  return address_map_get(&facts->state, entry->address) ? PART_STATE : PART_PLAIN;
}

static int by_naming(const void *left, const void *right) {
  return COMPARE(((const struct bad_tensor *)left)->rank, ((const struct bad_tensor *)right)->rank);
}

static int by_interest(const void *left, const void *right) {
  const struct bad_tensor *a = left;
  const struct bad_tensor *b = right;
  if (a->has_name != b->has_name)
    return COMPARE(b->has_name, a->has_name);
  return a->part != b->part ? COMPARE(a->part, b->part) : by_naming(left, right);
}

/* Keeps the best named tensor of each storage. */
static void keep_one_of_each(struct array *bad) {
  struct address_map seen = address_map_create(bad->arena);
  struct bad_tensor *items = bad->items;
  size_t kept = 0;
  qsort(items, bad->count, sizeof *items, by_naming);
  for (size_t i = 0; i < bad->count; i++)
    if (!items[i].entry->storage.object || address_map_mark(&seen, items[i].entry->storage.object))
      items[kept++] = items[i];
  bad->count = kept;
  qsort(items, bad->count, sizeof *items, by_interest);
}

static void describe_nonfinite(struct report_facts *facts) {
  const struct census *census = &facts->census;
  struct request *request = census->program->request;
  struct grouping grouping = grouping_create(request, census->names);
  size_t masks = 0;
  size_t unchecked = 0;
  for (size_t i = 0; i < census->count; i++) {
    if (!request_keep_going(request, "checking tensors", (double)i / (double)census->count))
      return;
    const struct census_entry *entry = &census->entries[i];
    if (entry->has_problem)
      continue;
    struct bad_tensor bad = {
        .entry = entry,
        .count = nonfinite_count(census, entry, command_threads(facts->invocation))};
    unchecked += bad.count.why_unchecked && !nonfinite_any(&bad.count);
    if (!nonfinite_any(&bad.count))
      continue;
    bad.part = part_of(facts, entry);
    bad.has_name = names_label(census->names, entry->address).name != NULL;
    bad.rank = grouping_rank_of(&grouping, entry->address);
    /* A loss of -inf is one number, and no mask. */
    if (nonfinite_is_like_mask(&bad.count) && entry->count > 1 &&
        (bad.part == PART_PLAIN || bad.part == PART_COMPUTED))
      masks++;
    else
      array_append(&facts->bad, &bad, 1);
  }
  size_t with_sharers = facts->bad.count;
  keep_one_of_each(&facts->bad);
  struct result *record = result_add_record(facts->read, "nonfinite");
  result_add_unsigned(record, "count", facts->bad.count);
  result_add_unsigned(result_details(record), "sharers", with_sharers - facts->bad.count);
  result_add_unsigned(record, "like_masks", masks);
  result_add_unsigned(record, "unchecked", unchecked);
  struct result *rows = result_add_list(record, "tensors");
  for (size_t i = 0; i < MIN(facts->bad.count, ROW_LIMIT); i++) {
    const struct bad_tensor *bad = (const struct bad_tensor *)facts->bad.items + i;
    struct result *row = result_add_record(rows, NULL);
    rows_describe_entry(row, census, bad->entry);
    nonfinite_describe(row, &bad->count);
  }
}

static void describe_damaged(struct report_facts *facts) {
  const struct census *census = &facts->census;
  struct result *record = result_add_record(facts->read, "damaged");
  struct result *rows = result_add_list(record, "tensors");
  size_t count = 0;
  for (int needs_name = 1; needs_name >= 0; needs_name--) {
    for (size_t i = 0; i < census->count; i++) {
      const struct census_entry *entry = &census->entries[i];
      if (entry->has_problem &&
          (names_label(census->names, entry->address).name != NULL) == needs_name &&
          count++ < ROW_LIMIT)
        rows_describe_entry(result_add_record(rows, NULL), census, entry);
    }
  }
  result_add_unsigned(record, "count", count);
}

static void describe_memory(struct report_facts *facts) {
  const struct census *census = &facts->census;
  struct result *record = result_add_record(facts->read, "memory");
  const struct census_entry **entries =
      ARENA_NEW(record->arena, const struct census_entry *, census->count);
  size_t count = 0;
  for (size_t i = 0; i < census->count; i++)
    if (!names_is_fake(census->names, &census->entries[i]))
      entries[count++] = &census->entries[i];
  summing_describe_groups(record, census, entries, count, GROUP_BY_HOLDER, ROW_LIMIT);
  summing_describe_totals(facts->invocation->request, record, entries, count);
}

/* ---- The whole */

static void describe_kernel(struct report_facts *facts, bool has_census) {
  struct invocation inner = *facts->invocation;
  inner.result = result_add_record(facts->read, "kernel");
  struct attempt attempt = attempt_begin(inner.request);
  kernel_describe(&inner, has_census ? &facts->census : NULL);
  if (!end_part(attempt, "the GPU is not shown"))
    result_add_null(facts->read, "kernel");
}

static bool take_census(struct report_facts *facts) {
  struct program *program = facts->invocation->program;
  struct attempt attempt = attempt_begin(program->request);
  naming_require_census(facts->invocation, &facts->census);
  if (end_part(attempt, "no tensors were looked at"))
    return true;
  facts->census = census_create(program, FAMILIES);
  attempt = attempt_begin(program->request);
  facts->census.regions = program_regions(program);
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
  return false;
}

bool report_facts_read(struct invocation *invocation, struct report_facts *facts) {
  static const char *const KEYS[] = {
      "signal",    "exception", "cpp_exception", "python",    "node",    "function", "waiting_in",
      "operators", "call",      "operands",      "fault",     "kernel",  "damaged",  "nonfinite",
      "memory",    "rank",      "collective",    "in_loader", "callers", "counters"};
  struct request *request = invocation->request;
  struct program *program = invocation->program;
  *facts = (struct report_facts){.invocation = invocation,
                                 .read = result_add_record(invocation->result, "read"),
                                 .census = census_create(program, FAMILIES),
                                 .used = address_map_create(request->arena),
                                 .state = address_map_create(request->arena),
                                 .bad = array_create(request->arena, sizeof(struct bad_tensor))};
  for (size_t i = 0; i < COUNT_OF(KEYS); i++)
    result_add_null(facts->read, KEYS[i]);
  bool has_gpu = gpu_of(program) != NULL;
  bool has_census = false;
  if (!has_gpu && !program_require_stopped(program))
    return false;
  if (!program->why_not_at_hand) {
    has_census = take_census(facts);
    describe_signal(facts->read, frames_find_signal(program));
    struct attempt attempt = attempt_begin(request);
    describe_thread(facts);
    end_part(attempt, "the thread is not shown in full");
  }
  if (has_gpu)
    describe_kernel(facts, has_census);
  if (has_census) {
    describe_damaged(facts);
    find_optimizers_state(facts);
    describe_nonfinite(facts);
    describe_memory(facts);
  }
  return request_ok(request);
}
