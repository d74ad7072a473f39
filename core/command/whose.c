#include "base/numbers.h"
#include "command/expression.h"
#include "command/rows.h"
#include "target/core_file.h"
#include "target/frames.h"
#include "tensor/locate.h"
#include "tensor/shape.h"

#include <inttypes.h>

/* Being nearest says nothing from so far away, or of an offset from a null pointer. */
enum { DISTANCE_LIMIT = 1 << 30, NULL_LIMIT = 1 << 20 };

struct answer {
  struct request *request;
  uint64_t pointer;
  json_object *owners, *nearest;
  int64_t count;
};

/* Python's faulthandler catches the fault and raises a signal of its own, which has no address. */
static bool find_fault(struct target *target, const struct census *census, uint64_t *pointer) {
  if (target->core && target->core->has_fault)
    *pointer = target->core->fault;
  else if (!target->core || !(*pointer = frames_list(target, &census->regions).fault))
    return target_refuse(target, "%s: give a POINTER",
                         target->core ? "the core records no faulting address"
                                      : "only a core records a faulting address");
  return true;
}

static bool resolve_pointer(struct target *target, const char *text, uint64_t *pointer) {
  struct operand operand = {0};
  struct span span;
  if (!target_require_stopped(target) || !expression_resolve(target, text, &operand))
    return false;
  bool is_pointer = operand_span(target, &operand, &span);
  if (!is_pointer && !operand_to_integer(target, &operand))
    return false;
  *pointer = is_pointer ? span.first.address : (uint64_t)operand.integer;
  return true;
}

/* Null once there are enough. */
static json_object *add_tensor(struct answer *answer, json_object *list,
                               const struct census_entry *entry, const struct tensor *tensor,
                               const char *relation, const char *words) {
  struct request *request = answer->request;
  if (answer->count++ >= request->options.numbers[OPTION_LIMIT])
    return NULL;
  text_format(&request->output, "\n  %s ", words);
  row_add(&request->output, entry, tensor);
  json_object *row = row_report(entry, tensor);
  json_object_object_add(row, "relation", json_string(relation));
  json_object_array_add(list, row);
  return row;
}

/* Those that have an element there come in one pass, and the others in the next. */
static void add_owner(struct answer *answer, const struct census_entry *entry,
                      bool wants_elements) {
  struct target *target = answer->request->target;
  const struct tensor *tensor = census_read(target, entry);
  int64_t index[RANK_LIMIT];
  enum located located =
      tensor->form == FORM_DENSE ? tensor_locate(tensor, answer->pointer, index) : TOO_TANGLED;
  if ((located == LOCATED) != wants_elements)
    return;
  const char *words = located == LOCATED
                          ? arena_format(&target->arena, "at %s of",
                                         shape_text(&target->arena, tensor->rank, index))
                      : located == TOO_TANGLED ? "in the storage of"
                                               : "in the storage, but not the elements, of";
  json_object *row = add_tensor(answer, answer->owners, entry, tensor,
                                located == LOCATED ? "element" : "storage", words);
  if (row)
    json_object_object_add(row, "index",
                           located == LOCATED ? json_integers(index, tensor->rank) : NULL);
}

/* Past the end, 0 is the first byte that is not the tensor's. */
static uint64_t distance_to(const struct census_entry *entry, uint64_t pointer, bool is_past) {
  uint64_t end = entry->start + entry->bytes;
  if (!entry->bytes || (is_past ? pointer < end : pointer >= entry->start))
    return UINT64_MAX;
  return is_past ? pointer - end : entry->start - pointer;
}

static void add_nearest(struct answer *answer, const struct census *census, bool is_past) {
  struct target *target = answer->request->target;
  const struct census_entry *best = NULL;
  uint64_t least = DISTANCE_LIMIT;
  for (const struct census_entry *entry = census->entries; entry < census->entries + census->count;
       entry++) {
    uint64_t distance = distance_to(entry, answer->pointer, is_past);
    if (distance < least || (best && distance == least && census_compare_claims(entry, best) < 0)) {
      best = entry;
      least = distance;
    }
  }
  if (!best || answer->pointer < NULL_LIMIT)
    return;
  const struct tensor *tensor = census_read(target, best);
  int64_t start, end;
  bool fills_storage = tensor->form == FORM_DENSE && tensor_extent(tensor, &start, &end) &&
                       (uint64_t)(end - start) == best->bytes;
  const char *words = arena_format(
      &target->arena, "%" PRIu64 " byte%s %s of%s", least, least == 1 ? "" : "s",
      is_past ? "past the end" : "before the start", fills_storage ? "" : " the storage of");
  json_object *row = add_tensor(answer, answer->nearest, best, tensor,
                                is_past ? "past_end" : "before_start", words);
  if (row)
    json_object_object_add(row, "distance", json_object_new_uint64(least));
}

static void add_owners(struct answer *answer, const struct census *census) {
  struct target *target = answer->request->target;
  struct mark mark = target_mark(target);
  for (int pass = 0; pass < 2; pass++)
    for (size_t i = 0; i < census->count &&
                       target_keep_going(target, "locating", (double)i / (double)census->count);
         i++) {
      if (answer->pointer - census->entries[i].start < census->entries[i].bytes)
        add_owner(answer, &census->entries[i], pass == 0);
      target_release(target, mark);
    }
}

static bool run(struct request *request) {
  struct target *target = request->target;
  struct text *text = &request->output;
  struct census census;
  uint64_t pointer = 0;
  if ((*request->arguments && !resolve_pointer(target, request->arguments, &pointer)) ||
      !census_take(target, request_threads(request), &census) ||
      (!*request->arguments && !find_fault(target, &census, &pointer)))
    return false;
  AUTO_JSON json_object *report = json_object_new_object();
  struct answer answer = {request, pointer, json_object_new_array(),
                          .nearest = json_object_new_array()};
  json_object_object_add(report, "pointer", json_address(pointer));
  json_object_object_add(report, "tensors", answer.owners);
  json_object_object_add(report, "nearest", answer.nearest);
  text_format(text, "0x%" PRIx64 " is", pointer);
  add_owners(&answer, &census);
  const struct census_entry *itself = census_find(&census, pointer);
  if (itself)
    add_tensor(&answer, answer.owners, itself, census_read(target, itself), "object",
               "the TensorImpl");
  json_object_object_add(report, "count", json_object_new_int64(answer.count));
  if (answer.count == 0) {
    text_add(text, " in no tensor");
    add_nearest(&answer, &census, true);
    add_nearest(&answer, &census, false);
  }
  if (answer.count > request->options.numbers[OPTION_LIMIT])
    text_format(text, "\n  ... and %" PRId64 " more: raise --limit",
                answer.count - request->options.numbers[OPTION_LIMIT]);
  rows_add_gaps(text, &census);
  rows_report_gaps(report, &census);
  if (!request_has(request, OPTION(JSON)))
    return true;
  text_cut(text, 0);
  return request_report(request, report);
}

const struct command whose_command = {
    "whose",
    "[POINTER]",
    "Find the tensors that contain an address, and at which index",
    "POINTER may be a device's. If no tensor contains it, shows the nearest on each side, within\n"
    "1 GiB. With none given, takes the address that a core's program faulted on.",
    OPTION(LIMIT) | OPTION(JSON) | OPTION(THREADS),
    run};
