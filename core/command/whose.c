#include "base/numbers.h"
#include "command/naming.h"
#include "expr/pointers.h"
#include "program/frames.h"
#include "render/forms/owners.h"
#include "search/owners.h"
#include "search/rows.h"

static bool read_pointer(struct invocation *invocation, uint64_t *pointer) {
  if (!program_require_stopped(invocation->program))
    return false;
  struct grammar grammar = evaluate_grammar(&invocation->scope);
  const struct node *node = parse_expression(&grammar, invocation->arguments);
  struct operand operand;
  return node && evaluate_object(&invocation->scope, node, &operand) &&
         operand_to_address(&invocation->scope, &operand, pointer);
}

static bool fills_storage(const struct tensor *tensor, const struct census_entry *entry) {
  int64_t start;
  int64_t end;
  return tensor->form == FORM_DENSE && tensor_extent(tensor, &start, &end) &&
         (uint64_t)(end - start) == entry->storage.bytes;
}

static void describe_owner(struct result *row, const struct census *census,
                           const struct owner *owner) {
  static const char *const RELATIONS[] = {
      [RELATION_ELEMENT] = "element",      [RELATION_STORAGE] = "storage",
      [RELATION_STORAGE_ONLY] = "storage", [RELATION_OBJECT] = "object",
      [RELATION_PAST_END] = "past_end",    [RELATION_BEFORE_START] = "before_start"};
  const struct tensor *tensor = rows_describe_entry(row, census, owner->entry);
  result_add_text(row, "relation", RELATIONS[owner->relation]);
  switch (owner->relation) {
  case RELATION_ELEMENT:
    result_add_integers(row, "index", owner->index, owner->rank);
    if (owner->is_beyond_storage)
      result_add_flag(row, "beyond_storage", true);
    break;
  case RELATION_STORAGE:
  case RELATION_STORAGE_ONLY:
    result_add_null(row, "index");
    result_add_flag(result_details(row), "is_between_elements",
                    owner->relation == RELATION_STORAGE_ONLY);
    break;
  case RELATION_PAST_END:
  case RELATION_BEFORE_START:
    result_add_unsigned(row, "distance", owner->distance);
    result_add_flag(result_details(row), "fills_storage", fills_storage(tensor, owner->entry));
    break;
  case RELATION_OBJECT:
    break;
  }
}

static void describe_owners(struct invocation *invocation, const struct census *census,
                            uint64_t pointer) {
  struct result *result = invocation->result;
  struct owners owners = owners_find(census, pointer);
  size_t shown = MIN(owners.count, (size_t)invocation->options.numbers[OPTION_LIMIT]);
  result_add_address(result, "pointer", pointer);
  struct result *holding = result_add_list(result, "tensors");
  struct result *nearest = result_add_list(result, "nearest");
  for (size_t i = 0; i < shown; i++) {
    struct result *row = result_add_record(owners.are_only_near ? nearest : holding, NULL);
    describe_owner(row, census, &owners.items[i]);
  }
  result_add_unsigned(result, "count", owners.are_only_near ? 0 : owners.count);
  result_add_unsigned(result_details(result), "left_out", owners.count - shown);
  rows_describe_gaps(result, census);
}

static bool run(struct invocation *invocation) {
  struct program *program = invocation->program;
  bool is_given = *invocation->arguments != '\0';
  uint64_t pointer = 0;
  struct census census;
  if (is_given && !read_pointer(invocation, &pointer))
    return false;
  if (!naming_require_census(invocation, &census))
    return false;
  if (!is_given && !frames_find_fault(program, &census.regions, &pointer))
    return false;
  describe_owners(invocation, &census, pointer);
  return true;
}

const struct command whose_command = {
    .name = "whose",
    .arguments = "[POINTER]",
    .summary = "Find the tensors that contain an address, and at which index",
    .details = "POINTER may be a device's. If no tensor contains it, shows the nearest on each "
               "side, within\n"
               "1 GiB. With none given, takes the address that the thread faulted on.",
    .options =
        OPTION(LIMIT) | OPTION(NO_NAMES) | OPTION(MAX_OUTPUT) | OPTION(JSON) | OPTION(THREADS),
    .run = run,
    .form = form_owners,
};
