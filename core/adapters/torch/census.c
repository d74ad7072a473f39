#include "adapters/torch/census.h"

#include "adapters/python.h"
#include "adapters/torch/autograd.h"
#include "adapters/torch/storage.h"
#include "base/numbers.h"
#include "target/sweep.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A field of every live TensorImpl, and the range that it lies in. */
struct bound {
  struct layout_field field;
  uint64_t least, most;
};

enum { BOUND_COUNT = 5 };

static bool is_plausible(const void *context, const unsigned char *object) {
  for (const struct bound *bound = context; bound < (const struct bound *)context + BOUND_COUNT;
       bound++) {
    uint64_t word;
    memcpy(&word, object + bound->field.bit_offset / 8, sizeof word);
    word = low_bits(word >> bound->field.bit_offset % 8, bound->field.bit_size);
    if (word < bound->least || word > bound->most)
      return false;
  }
  return true;
}

static struct candidates find_candidates(struct target *target, const struct regions *regions,
                                         int threads) {
  struct layout_field strong = {torch_field(target, F_REFCOUNT).bit_offset, 32};
  const struct bound bounds[BOUND_COUNT] = {
      {torch_field(target, F_IMPL_HAS_DEVICE), 1, 1},
      {strong, 1, REFERENCE_LIMIT},
      {torch_field(target, F_IMPL_RANK), 0, RANK_LIMIT},
      {torch_field(target, F_IMPL_DTYPE), 0,
       (uint64_t)torch_enum(target, T_SCALAR_TYPE)->enumerator_count},
      {torch_field(target, F_IMPL_KEYS), 1, UINT64_MAX}};
  struct sweep sweep = {0, is_plausible, bounds, threads};
  for (int i = 0; i < BOUND_COUNT; i++)
    sweep.object_size = MAX(sweep.object_size, bounds[i].field.bit_offset / 8 + sizeof(uint64_t));
  return sweep_run(target, regions, &sweep);
}

/* Python has a class for it. In C++ it is any leaf that requires grad. */
static bool is_parameter(struct target *target, struct census *census, uint64_t impl,
                         const struct torch_history *history) {
  uint64_t python = torch_read(target, impl, F_IMPL_PYTHON) & ~UINT64_C(7);
  struct python_object object;
  if (!python)
    return history->requires_grad && !history->node && !history->is_view;
  if (!python_object_at(target, python, &object) || object.type == census->plain_class)
    return false;
  bool is_one = python_is_a(target, &object, "Parameter");
  census->plain_class = is_one ? census->plain_class : object.type;
  return is_one;
}

/* Freeing through ExclusivelyOwned leaves the tensor's own count, but not those of its parts. */
static void read_parts(struct target *target, struct census_entry *entry) {
  uint64_t counter = torch_read(target, entry->address, F_IMPL_VERSION);
  if (counter) {
    rtti_require(target, counter, "c10::VariableVersion::VersionCounter");
    torch_require_live(target, counter, "version counter");
  }
  entry->storage = torch_read(target, entry->address, F_IMPL_STORAGE);
  if (!entry->storage)
    return;
  torch_require_live(target, entry->storage, "storage");
  entry->start = torch_read(target, entry->storage, F_STORAGE_DATA);
  entry->bytes =
      entry->start
          ? (uint64_t)torch_storage_bytes(&(struct torch_impl){target, .address = entry->address})
          : 0;
}

/* Clears the error, and returns false if it shows that there is no live tensor. */
static bool settle_error(struct target *target, struct census *census) {
  enum error_kind kind = target->error.kind;
  bool is_lacking = kind == ERROR_NOT_IN_CORE || kind == ERROR_UNKNOWN_LAYOUT;
  if (is_lacking && !census->why_incomplete)
    census->why_incomplete = arena_format(&target->results, "%s", target->error.message);
  if (kind != ERROR_REFUSED)
    error_clear(&target->error);
  return kind == ERROR_NONE || is_lacking;
}

static bool read_entry(struct target *target, struct census *census, struct census_entry *entry) {
  const struct tensor *tensor = torch_tensor_read(target, entry->address);
  if (!tensor->dtype)
    error_clear_if_wild(&target->error);
  if (!settle_error(target, census) || !tensor->dtype)
    return false;
  read_parts(target, entry);
  if (!settle_error(target, census))
    return false;
  struct torch_history history = torch_history_of(target, entry->address);
  entry->is_view = history.is_view;
  entry->grad = history.grad;
  entry->is_parameter = is_parameter(target, census, entry->address, &history);
  settle_error(target, census);
  entry->dtype = tensor->dtype;
  entry->count = tensor_count(tensor);
  const char *last = census->count ? entry[-1].device : NULL;
  entry->device = string_equals(last, tensor->device)
                      ? last
                      : arena_format(&target->results, "%s", tensor->device);
  return true;
}

static bool is_misfit(const struct census_entry *entry) {
  return entry->storage && !entry->is_view &&
         (uint64_t)entry->count * (uint64_t)entry->dtype->size != entry->bytes;
}

static int compare_storages(const void *a, const void *b) {
  return COMPARE(((const struct census_entry *)a)->storage,
                 ((const struct census_entry *)b)->storage);
}

/* A freed tensor's parts look live again once their memory holds another tensor's. That storage
 * then has more users than references, and the extra ones are those that it was not made for. */
static void drop_stale_users(struct target *target, struct census *census) {
  struct census_entry *entries = census->entries, *end = entries + census->count, *kept = entries;
  qsort(entries, census->count, sizeof *entries, compare_storages);
  for (struct census_entry *first = entries, *next; first < end; first = next) {
    int64_t misfits = 0;
    for (next = first; next < end && next->storage == first->storage; next++)
      misfits += is_misfit(next);
    bool are_stale =
        misfits > 0 && misfits < next - first &&
        next - first - misfits >= torch_require_live(target, first->storage, "storage");
    are_stale &= target_ok(target);
    settle_error(target, census);
    for (; first < next; first++)
      if (!are_stale || !is_misfit(first))
        *kept++ = *first;
  }
  census->count = (size_t)(kept - entries);
  qsort(entries, census->count, sizeof *entries, compare_words);
}

bool census_take(struct target *target, int threads, struct census *census) {
  *census = (struct census){.regions = regions_list(target)};
  const struct build *build = build_of(target, &torch_framework);
  if (!build->layout && !build->library && target_ok(target))
    return target_refuse(target, "%s, and only PyTorch's tensors can be found by searching",
                         build->origin);
  struct candidates candidates = find_candidates(target, &census->regions, threads);
  if (candidates.missing_bytes)
    census->why_incomplete = arena_format(
        &target->arena, "%" PRIu64 " bytes of the program's memory %s", candidates.missing_bytes,
        target->core ? "are cut off the core" : "cannot be read");
  census->entries = ARENA_NEW(&target->arena, struct census_entry, candidates.count);
  struct mark mark = target_mark(target);
  for (size_t i = 0;
       i < candidates.count &&
       target_keep_going(target, "reading tensors", (double)i / (double)candidates.count);
       i++) {
    census->entries[census->count] = (struct census_entry){.address = candidates.addresses[i]};
    bool is_live = read_entry(target, census, &census->entries[census->count]);
    census->count += is_live;
    target_release(target, mark);
  }
  if (target_ok(target))
    drop_stale_users(target, census);
  for (const struct census_entry *entry = census->entries; entry < census->entries + census->count;
       entry++) {
    struct census_entry *gradient = census_find(census, entry->grad);
    if (gradient)
      gradient->gradient_of = entry->address;
  }
  target->is_partial |= census->why_incomplete != NULL;
  return target_ok(target);
}

struct census_entry *census_find(const struct census *census, uint64_t address) {
  return bsearch(&address, census->entries, census->count, sizeof *census->entries, compare_words);
}

int census_compare_claims(const struct census_entry *a, const struct census_entry *b) {
  return 8 * COMPARE(b->is_parameter, a->is_parameter) + 4 * COMPARE(a->is_view, b->is_view) +
         2 * COMPARE(b->count, a->count) + COMPARE(a->address, b->address);
}

struct tensor *census_read(struct target *target, const struct census_entry *entry) {
  struct tensor *tensor = tensor_absorb_error(target, torch_tensor_read(target, entry->address));
  if (!tensor->dtype) /* an interrupt, or a core that has changed */
    *tensor = (struct tensor){tensor->reason, entry->dtype, entry->device, .shape_is_stale = true};
  return tensor;
}
