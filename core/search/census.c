#include "search/census.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void census_note_lost_memory(struct census *census, uint64_t unread_bytes) {
  struct request *request = census->program->request;
  uint64_t lost_bytes = census->regions.lost_bytes;
  if (!lost_bytes && !unread_bytes)
    return;
  census->why_incomplete = arena_format(
      request->arena, "%" PRIu64 " bytes of the program's memory %s", lost_bytes + unread_bytes,
      lost_bytes ? census->regions.why_lost : "cannot be read");
  request->is_partial = true;
}

void census_link_gradients(struct census *census) {
  for (size_t i = 0; i < census->count; i++) {
    const struct census_entry *entry = &census->entries[i];
    struct census_entry *gradient = entry->gradient ? census_find(census, entry->gradient) : NULL;
    if (gradient)
      gradient->gradient_of = entry->address;
  }
}

struct census census_create(struct program *program, const struct family *const *families) {
  return (struct census){.program = program,
                         .families = families,
                         .entries = ARENA_NEW(program->request->arena, struct census_entry, 0)};
}

void census_add(struct census *census, const struct census_entry *entries, size_t count) {
  if (count == 0)
    return;
  struct census_entry *all =
      ARENA_NEW(census->program->request->arena, struct census_entry, census->count + count);
  memcpy(all, census->entries, census->count * sizeof *all);
  memcpy(all + census->count, entries, count * sizeof *all);
  census->entries = all;
  census->count += count;
  qsort(all, census->count, sizeof *all, compare_words);
  census_link_gradients(census);
  if (census->why_incomplete)
    census->program->request->is_partial = true;
}

struct census_entry *census_find(const struct census *census, uint64_t address) {
  address = space_untag(census->program->memory, address);
  return bsearch(&address, census->entries, census->count, sizeof *census->entries, compare_words);
}

int census_compare_claims(const struct census_entry *left, const struct census_entry *right) {
  if (left->is_parameter != right->is_parameter)
    return left->is_parameter ? -1 : 1;
  if (left->is_view != right->is_view)
    return left->is_view ? 1 : -1;
  if (left->count != right->count)
    return left->count > right->count ? -1 : 1;
  return COMPARE(left->address, right->address);
}

struct tensor *census_read_even_if_damaged(const struct census *census,
                                           const struct census_entry *entry, bool *is_senseless) {
  struct program *program = census->program;
  struct error damage = {0};
  struct attempt attempt = attempt_begin(program->request);
  struct tensor *tensor = census->families[entry->family]->read(program, entry->address);
  if (tensor->dtype)
    attempt_end_keeping(attempt, ERROR_INVALID | ERROR_UNMAPPED, &damage);
  *is_senseless = damage.kind != ERROR_NONE;
  if (!*is_senseless)
    return tensor;
  struct tensor *remains = tensor_create(program->request);
  *remains = (struct tensor){.dtype = tensor->dtype,
                             .device = tensor->device,
                             .rank = tensor->rank,
                             .shape_is_stale = true};
  memcpy(remains->sizes, tensor->sizes, sizeof tensor->sizes);
  tensor_set_invalid(program->request, remains, damage.message);
  return remains;
}

struct tensor *census_read(const struct census *census, const struct census_entry *entry) {
  bool is_senseless;
  struct tensor *tensor = census_read_even_if_damaged(census, entry, &is_senseless);
  tensor_absorb_error(census->program->request, tensor);
  if (!tensor->dtype) /* an interrupt, or a core that has changed */
    *tensor = (struct tensor){.reason = tensor->reason,
                              .dtype = entry->dtype,
                              .device = entry->device,
                              .shape_is_stale = true};
  return tensor;
}
