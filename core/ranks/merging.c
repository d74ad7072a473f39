#include "ranks/merging.h"

#include "base/numbers.h"
#include "ranks/stored_report.h"

#include <inttypes.h>
#include <string.h>

struct merging *merging_create(struct request *request) {
  struct arena *arena = &request->results;
  struct merging *merging = ARENA_NEW(arena, struct merging, 1);
  *merging = (struct merging){.request = request,
                              .roll = roll_create(arena),
                              .places = places_create(arena),
                              .steps = steps_create(arena),
                              .agreement = agreement_create(arena),
                              .findings = tally_create(arena),
                              .notes = tally_create(arena),
                              .without_digests = array_create(arena, sizeof(int64_t))};
  return merging;
}

void merging_add_failure(struct merging *merging, struct participant origin, const char *why) {
  origin.why_left_out = arena_format(merging->roll.arena, "%s", why);
  origin.has_failed = true;
  roll_add(&merging->roll, origin);
}

/* ---- One report */

static size_t length_of(json_object *list) {
  return list ? json_object_array_length(list) : 0;
}

static void count_steps(struct merging *merging, int64_t position, json_object *read) {
  struct arena *arena = merging->request->arena;
  json_object *counters = stored_report_get(read, "counters", json_type_array);
  for (size_t i = 0; i < length_of(counters); i++) {
    json_object *counter = json_object_array_get_idx(counters, i);
    const char *name = stored_report_text(arena, counter, "name");
    json_object *value = stored_report_get(counter, "value", json_type_int);
    if (name && value)
      steps_add(&merging->steps, position, name, json_object_get_int64(value));
  }
}

static void count_bad_tensors(struct merging *merging, int64_t position, json_object *record,
                              const char *what) {
  struct arena *arena = merging->request->arena;
  int64_t count = json_object_get_int64(stored_report_get(record, "count", json_type_int));
  json_object *rows = stored_report_get(record, "tensors", json_type_array);
  const char *name = length_of(rows)
                         ? stored_report_text(arena, json_object_array_get_idx(rows, 0), "name")
                         : NULL;
  if (count > 0)
    tally_add(&merging->findings,
              arena_format(arena, "%" PRId64 " tensor%s %s%s%s", count,
                           count == 1 ? " is" : "s are", what, name ? ", among them " : "",
                           name ? name : ""),
              position);
}

static void count_exception(struct merging *merging, int64_t position, json_object *exception) {
  enum { MESSAGE_WIDTH = 200 };
  struct arena *arena = merging->request->arena;
  const char *type = stored_report_text(arena, exception, "type");
  const char *message = stored_report_text(arena, exception, "message");
  if (!type || !message || !*message)
    return;
  struct text text = text_create(arena);
  text_format(&text, "%s: %s", type, message);
  text_cut(&text, MESSAGE_WIDTH);
  tally_add(&merging->findings, text.data, position);
}

static void count_findings(struct merging *merging, int64_t position, json_object *report) {
  struct arena *arena = merging->request->arena;
  json_object *read = stored_report_get(report, "read", json_type_object);
  count_exception(merging, position, stored_report_get(read, "exception", json_type_object));
  count_exception(merging, position, stored_report_get(read, "cpp_exception", json_type_object));
  json_object *kernel = stored_report_get(read, "kernel", json_type_object);
  const char *fault = stored_report_text(arena, kernel, "exception");
  if (fault)
    tally_add(&merging->findings, arena_format(arena, "%s on its GPU", fault), position);
  count_bad_tensors(merging, position, stored_report_get(read, "damaged", json_type_object),
                    "damaged");
  count_bad_tensors(merging, position, stored_report_get(read, "nonfinite", json_type_object),
                    "not finite");
  json_object *inferred = stored_report_get(report, "inferred", json_type_array);
  for (size_t i = 0; i < length_of(inferred); i++) {
    const char *text = stored_report_text(arena, json_object_array_get_idx(inferred, i), "text");
    if (text)
      tally_add(&merging->findings, text, position);
  }
  const char *gap = stored_report_text(arena, report, "why_incomplete");
  if (gap)
    tally_add(&merging->notes, gap, position);
  json_object *notes = stored_report_get(report, "notes", json_type_array);
  for (size_t i = 0; i < length_of(notes); i++) {
    json_object *note = json_object_array_get_idx(notes, i);
    if (json_object_is_type(note, json_type_string))
      tally_add(&merging->notes, string_printable(arena, json_object_get_string(note)), position);
  }
}

/* Returns null if any is damaged, so that nothing of such a report is counted. */
static struct holding *read_holdings(struct arena *arena, json_object *digests) {
  struct holding *holdings = ARENA_NEW(arena, struct holding, length_of(digests));
  for (size_t i = 0; i < length_of(digests); i++)
    if (!stored_report_holding(arena, json_object_array_get_idx(digests, i), &holdings[i]))
      return NULL;
  return holdings;
}

static void add_report(struct merging *merging, struct participant member, json_object *report) {
  struct arena *arena = merging->request->arena;
  json_object *digests = stored_report_get(report, "digests", json_type_array);
  const char *why_not = stored_report_check(arena, report);
  const struct holding *holdings = why_not ? NULL : read_holdings(arena, digests);
  if (!holdings) {
    merging_add_failure(merging, member, why_not ? why_not : "its digests are damaged");
    return;
  }
  member.rank = stored_report_rank(report);
  int64_t position = roll_add(&merging->roll, member);
  if (roll_at(&merging->roll, position)->why_left_out)
    return;
  struct place place;
  stored_report_place(arena, report, &place);
  places_add(&merging->places, position, &place);
  count_steps(merging, position, stored_report_get(report, "read", json_type_object));
  count_findings(merging, position, report);
  if (!digests)
    array_append(&merging->without_digests, &position, 1);
  else if (length_of(digests) > 0 || member.rank.role == ROLE_RANK)
    agreement_enter(&merging->agreement, position);
  for (size_t i = 0; i < length_of(digests); i++)
    agreement_add(&merging->agreement, position, &holdings[i]);
}

/* ---- One text */

/* One of several that the executable has answered for at once. */
static void add_answer(struct merging *merging, struct participant origin, json_object *answer) {
  struct arena *arena = merging->request->arena;
  const char *core = stored_report_text(arena, answer, "core");
  json_object *pid = stored_report_get(answer, "pid", json_type_int);
  if (core)
    origin.label = arena_format(merging->roll.arena, "%s in %s", core, origin.label);
  else if (pid)
    origin.label = arena_format(merging->roll.arena, "pid %" PRId64 " in %s",
                                json_object_get_int64(pid), origin.label);
  const char *error = stored_report_text(arena, answer, "error");
  if (error)
    merging_add_failure(merging, origin, error);
  else
    add_report(merging, origin, stored_report_get(answer, "result", json_type_object));
}

static void add_document(struct merging *merging, struct participant origin,
                         json_object *document) {
  if (!json_object_is_type(document, json_type_array) || length_of(document) == 0) {
    add_report(merging, origin, document);
    return;
  }
  for (size_t i = 0; i < length_of(document); i++)
    add_answer(merging, origin, json_object_array_get_idx(document, i));
}

/* Returns how many bytes it took, or 0 after counting a failure. */
static size_t add_next_document(struct merging *merging, struct participant origin,
                                const char *text, size_t size) {
  enum { DEPTH_LIMIT = 64 };
  WITH_SCRATCH(merging->request);
  json_tokener *tokener = json_tokener_new_ex(DEPTH_LIMIT);
  if (!tokener)
    longjmp(*merging->request->results.out_of_memory, 1);
  AUTO_JSON json_object *document = json_tokener_parse_ex(tokener, text, (int)MIN(size, INT32_MAX));
  enum json_tokener_error outcome = json_tokener_get_error(tokener);
  size_t taken = json_tokener_get_parse_end(tokener);
  json_tokener_free(tokener);
  if (outcome == json_tokener_success) {
    add_document(merging, origin, document);
    return taken;
  }
  merging_add_failure(merging, origin,
                      outcome == json_tokener_continue ? "it is cut short" : "its JSON is damaged");
  return 0;
}

/* A launcher or a container may write lines of its own around the answers, each of which starts a
 * line. */
static const char *next_document(const char *text, const char *end) {
  while (text < end) {
    text += strspn(text, " \t\r\n");
    const char *inside = *text == '[' ? text + 1 + strspn(text + 1, " \t\r\n") : text;
    if (*inside == '{')
      return text;
    const char *newline = memchr(text, '\n', (size_t)(end - text));
    text = newline ? newline + 1 : end;
  }
  return NULL;
}

void merging_add_text(struct merging *merging, struct participant origin, const char *text,
                      size_t size) {
  static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
  static const char REPORT_START[] = "\n{\"format\":";
  const char *end = text + size;
  if (string_starts_with(text, BYTE_ORDER_MARK))
    text += strlen(BYTE_ORDER_MARK);
  const char *at = next_document(text, end);
  if (!at)
    merging_add_failure(merging, origin,
                        size == 0 ? "it is empty" : "it is not the answer of \"report --json\"");
  while (at && request_ok(merging->request)) {
    size_t taken = add_next_document(merging, origin, at, (size_t)(end - at));
    if (taken > 0) {
      at = next_document(at + taken, end);
      continue;
    }
    /* Only a whole report at the very start of a line can follow damage, and be trusted. */
    at = memmem(at, (size_t)(end - at), REPORT_START, strlen(REPORT_START));
    at = at ? at + 1 : NULL;
  }
}

/* ---- The answer */

static void describe_sayings(struct result *list, const struct roll *roll, struct tally *tally) {
  tally_sort(tally);
  for (size_t i = tally->groups.count; i-- > 0;) {
    const struct tally_group *group = tally_at(tally, i);
    struct result *row = result_add_record(list, NULL);
    result_add_text(row, "text", group->key);
    result_add_integers(row, "positions", group->positions.items, (int)group->positions.count);
    result_add_text(result_details(row), "who", roll_name(roll, &group->positions));
  }
}

static void advise(const struct merging *merging, struct result *result) {
  struct result *next = result_add_list(result, "next");
  const struct result *oddest = result_first(result, "places");
  if (!oddest)
    return;
  const struct participant *member =
      roll_at(&merging->roll, result_first(oddest, "positions")->number.number.integer);
  if (!member->command)
    return;
  result_add_text(next, NULL, arena_format(next->arena, "%s report", member->command));
  result_add_text(next, NULL, arena_format(next->arena, "%s stack --thread all", member->command));
}

bool merging_describe(struct merging *merging, struct result *result) {
  struct request *request = merging->request;
  const struct roll *roll = &merging->roll;
  size_t failures = 0;
  for (int64_t position = 0; position < (int64_t)roll->members.count; position++)
    failures += roll_at(roll, position)->has_failed;
  if (failures == roll->members.count)
    return failures == 0 ? request_refuse(request, "there is no report to merge")
                         : request_refuse(request, "%s%s: %s",
                                          failures > 1 ? "none could be read; the first is " : "",
                                          roll_at(roll, 0)->label, roll_at(roll, 0)->why_left_out);
  request->is_partial |= failures > 0;
  result_add_null(result, "places");
  struct result *inferred = result_add_list(result, "inferred");
  places_describe(&merging->places, roll, result, inferred);
  describe_sayings(result_add_list(result, "findings"), roll, &merging->findings);
  steps_describe(&merging->steps, roll, result);
  if (merging->agreement.takers.count > 0)
    agreement_describe(&merging->agreement, roll, result);
  roll_describe(roll, result);
  if (merging->agreement.takers.count > 0 && merging->without_digests.count > 0)
    request_add_note(request, arena_format(roll->arena, "there are no digests for %s",
                                           roll_name(roll, &merging->without_digests)));
  roll_add_notes(roll, &merging->notes, request);
  advise(merging, result);
  return request_ok(request);
}
