#include "search/native_models.h"

#include "base/numbers.h"
#include "search/sweep.h"
#include "tensor/keyed.h"

#include <stdlib.h>

/* ---- Searching memory */

static struct array list_large_data(const struct census *census) {
  enum { LARGE_BYTES = 64 << 10 };
  struct array data = array_create(census->program->request->arena, sizeof(struct address_range));
  for (size_t i = 0; i < census->count; i++) {
    const struct census_entry *entry = &census->entries[i];
    uint64_t start = entry->storage.start;
    uint64_t end = start + entry->storage.bytes;
    if (entry->storage.bytes >= LARGE_BYTES && !entry->has_problem)
      regions_append(&data, start - start % SMALLEST_PAGE_BYTES + SMALLEST_PAGE_BYTES,
                     end - end % SMALLEST_PAGE_BYTES);
  }
  qsort(data.items, data.count, data.item_size, compare_words);
  return data;
}

/* The census has found where the tensors' data is, so only the rest is read. */
static struct regions regions_without_data(const struct census *census) {
  struct array all_data = list_large_data(census);
  const struct address_range *data = all_data.items;
  const struct address_range *data_end = data + all_data.count;
  struct array rest = array_create(all_data.arena, sizeof(struct address_range));
  for (size_t i = 0; i < census->regions.count; i++) {
    struct address_range region = census->regions.items[i];
    for (; data < data_end && data->start < region.end; data++) {
      regions_append(&rest, region.start, data->start);
      region.start = MAX(region.start, data->end);
    }
    regions_append(&rest, region.start, region.end);
  }
  return (struct regions){.items = rest.items, .count = rest.count};
}

/* Memory is swept only once at a stop. Most candidates are no modules, and only the rest are kept.
 */
static const struct array *search_memory(const struct census *census, const struct family *family,
                                         const struct object_filter *filter) {
  static const char MEMO_KEY;
  struct program *program = census->program;
  struct request *request = program->request;
  void **memo = program_stop_memo(program, &MEMO_KEY);
  if (*memo)
    return *memo;
  struct array *found = ARENA_NEW(program_stop_arena(program), struct array, 1);
  *found = array_create(program_stop_arena(program), sizeof(uint64_t));
  struct regions regions = regions_without_data(census);
  struct sweep_plan plan = {.regions = &regions, .filter = filter, .threads = census->threads};
  struct candidates candidates = sweep_run(program, &plan, request->arena);
  for (size_t i = 0; i < candidates.count && request_keep_going(request, "naming", 0); i++) {
    WITH_SCRATCH(request);
    if (family->module_at(program, candidates.addresses[i]))
      array_append(found, &candidates.addresses[i], 1);
  }
  if (request_ok(request))
    *memo = found;
  return found;
}

/* ---- Tying */

static enum step_kind step_for(enum keyed_role role) {
  if (role == KEYED_SUBMODULE)
    return STEP_SUBMODULE;
  return role == KEYED_PARAMETER ? STEP_PARAMETER : STEP_BUFFER;
}

static void tie_gradient(struct heap *heap, struct heap_node *tensor) {
  struct arena *arena = heap->nodes.arena;
  struct heap_node *gradient =
      heap_add_tensor(heap, (struct tensor_identity){.object = tensor->tensor->gradient,
                                                     .family = tensor->tensor->family});
  if (!gradient)
    return;
  struct step *step = ARENA_NEW(arena, struct step, 1);
  *step = (struct step){.kind = STEP_GRADIENT,
                        .target = gradient,
                        .name = arena_format(arena, "%s.grad", tensor->tie.step->name)};
  heap_tie(heap, gradient, (struct tie){.kind = TIE_NATIVE, .parent = tensor, .step = step});
}

static void tie_path(struct heap *heap, const struct keyed_path *path) {
  struct arena *arena = heap->nodes.arena;
  struct heap_node *owner = heap_find(heap, path->owner);
  struct heap_node *node =
      path->role == KEYED_SUBMODULE
          ? heap_add_native_module(heap, path->object)
          : heap_add_tensor(heap, (struct tensor_identity){.object = path->object});
  struct step *step = ARENA_NEW(arena, struct step, 1);
  *step = (struct step){
      .kind = step_for(path->role), .target = node, .name = arena_format(arena, "%s", path->text)};
  struct tie tie = {
      .kind = TIE_NATIVE, .depth = owner ? owner->tie.depth + 1 : 0, .parent = owner, .step = step};
  if (!heap_tie(heap, node, tie) || !node->tensor)
    return;
  node->registrations = path->is_shared ? 2 : 1;
  tie_gradient(heap, node);
}

/* Most programs that have Python have no such modules, and should not pay for the search. */
static bool may_have_any(const struct heap *heap) {
  if (!heap->python)
    return true;
  for (size_t i = 0; i < heap->census->count && heap->census->was_searched; i++) {
    const struct census_entry *entry = &heap->census->entries[i];
    if (entry->is_parameter && !entry->python_object && heap_entry_is_untied(heap, i))
      return true;
  }
  return false;
}

void native_models_tie(struct heap *heap, struct name_judge judge) {
  const struct census *census = heap->census;
  const struct family *family = census->families[0];
  WITH_SCRATCH(census->program->request);
  struct object_filter filter;
  if (!may_have_any(heap) || !family->recognise_modules ||
      !family->recognise_modules(census->program, &filter))
    return;
  struct array none = array_create(census->program->request->arena, sizeof(uint64_t));
  const struct array *found = census->was_searched ? search_memory(census, family, &filter) : &none;
  if (census->was_searched && found->count == 0)
    return;
  struct array paths = judge.list_module_paths(judge.context, found);
  for (size_t i = 0; i < paths.count; i++)
    tie_path(heap, (const struct keyed_path *)paths.items + i);
}
