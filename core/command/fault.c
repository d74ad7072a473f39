#include "command/fault.h"

#include "diagnosis/ignored_strides.h"
#include "search/rows.h"
#include "tensor/shape.h"

#include <inttypes.h>
#include <signal.h>

/* An expression for it: an address is one too. */
static const char *describe_side(struct result *far, const char *key, const struct census *census,
                                 const struct census_entry *entry, const int64_t *index, int rank) {
  struct result *row = result_add_record(far, key);
  rows_describe_entry(row, census, entry);
  result_add_integers(row, "index", index, rank);
  const char *name = rows_expression_of(row);
  const char *element =
      arena_format(far->arena, "%s%s", name, rank > 0 ? shape_text(far->arena, rank, index) : "");
  result_add_text(row, "element", element);
  return element;
}

static void describe_far(struct result *record, const struct census *census,
                         const struct far_fault *fault, bool is_guessed) {
  struct result *far = result_add_record(record, "far");
  const char *table = describe_side(far, "table", census, fault->table, fault->index, fault->rank);
  const char *ids = describe_side(far, "ids", census, fault->ids, fault->position, fault->ids_rank);
  result_add_integer(far, "value", fault->value);
  int64_t size = result_tensor(result_get(far, "table"), "tensor")->sizes[fault->dimension];
  result_add_integer(far, "size", size);
  result_add_flag(far, "operands", fault->are_operands);
  struct text text = text_create(far->arena);
  text_format(&text,
              "0x%" PRIx64 "%s is %s, and %s holds %" PRId64 "; that dimension has size %" PRId64,
              fault->address, is_guessed ? ", which the registers form," : "", table, ids,
              fault->value, size);
  if (!fault->are_operands)
    text_add(&text, ", but this thread is not seen to be using the two");
  result_add_text(far, "text", text.data);
}

static void describe_if_contiguous(struct result *record, const struct census *census,
                                   const struct ignored_strides *found, uint64_t pointer) {
  struct arena *arena = record->arena;
  struct result *row = result_add_record(record, "if_contiguous");
  const struct tensor *tensor = rows_describe_entry(row, census, found->entry);
  int64_t strides[RANK_LIMIT] = {0};
  tensor_element_strides(tensor, strides);
  result_add_integers(row, "index", found->index, tensor->rank);
  result_add_integers(row, "strides", strides, tensor->rank);
  struct text text = text_create(arena);
  text_format(&text, "0x%" PRIx64 " would be element %s of ", pointer,
              shape_text(arena, tensor->rank, found->index));
  if (result_get(row, "name"))
    text_add(&text, result_text(row, "name"));
  else
    text_format(&text, "the %s%s at 0x%" PRIx64, tensor->dtype->name,
                shape_text(arena, tensor->rank, tensor->sizes), found->entry->address);
  text_format(&text,
              " if that were contiguous, but its strides are %s, and its storage has %" PRIu64
              " bytes",
              shape_text(arena, tensor->rank, strides), found->entry->storage.bytes);
  result_add_text(row, "text", text.data);
}

void fault_describe(struct result *record, const struct fault_question *question,
                    uint64_t pointer) {
  const struct census *census = question->census;
  pointer = space_untag(census->program->memory, pointer);
  struct owners owners = owners_find(census, pointer);
  result_add_address(record, "pointer", pointer);
  rows_describe_owners(record, census, &owners, question->limit);
  result_add_null(record, "far");
  result_add_null(record, "if_contiguous");
  if (owners.count > 0 && !owners.are_only_near)
    return;
  const struct far_fault *fault =
      far_fault_explain(census, question->frames, question->references, &pointer, 1);
  if (fault) {
    describe_far(record, census, fault, false);
    return;
  }
  /* An index may be so large that it reaches into the bits that the processor takes for a tag. */
  struct array wholes = far_fault_guess_addresses(census->program, question->frames, &pointer);
  if (wholes.count > 0)
    fault = far_fault_explain(census, question->frames, question->references, wholes.items,
                              wholes.count);
  if (fault) {
    describe_far(record, census, fault, true);
    return;
  }
  const struct ignored_strides *found =
      ignored_strides_find(census, question->frames, question->references, pointer);
  if (found)
    describe_if_contiguous(record, census, found, pointer);
}

bool fault_describe_unrecorded(struct result *record, const struct fault_question *question) {
  const struct census *census = question->census;
  int signal = frames_find_signal(census->program);
  if (question->frames->count == 0 || (signal != SIGSEGV && signal != SIGBUS))
    return false;
  struct array addresses = far_fault_guess_addresses(census->program, question->frames, NULL);
  const struct far_fault *fault = far_fault_explain(census, question->frames, question->references,
                                                    addresses.items, addresses.count);
  if (!fault)
    return false;
  result_add_address(record, "pointer", fault->address);
  result_add_flag(record, "guessed", true);
  rows_describe_owners(record, census, &(struct owners){0}, 0);
  describe_far(record, census, fault, true);
  result_add_null(record, "if_contiguous");
  return true;
}
