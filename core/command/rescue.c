#include "command/rescue.h"

#include "adapters/progress.h"
#include "adapters/rank.h"
#include "base/numbers.h"
#include "python/interpreter.h"
#include "render/forms/states.h"
#include "render/json.h"
#include "tensor/batch.h"
#include "tensor/dense_parts.h"
#include "tensor/safetensors_dtypes.h"

/* Of what the metadata means. */
static const char FORMAT[] = "1";

struct rescue {
  struct request *request;
  const struct state *state;
  struct rank rank;
  const struct tensor **dense; /* for each of the state's tensors; null if it is left out */
  struct array gaps;           /* the state's own, and then those of tensors */
};

static void leave_out(struct rescue *rescue, size_t place, const char *why) {
  struct state_gap gap = {
      .key = string_printable(rescue->gaps.arena, state_tensor_at(rescue->state, place)->key),
      .why = why};
  array_append(&rescue->gaps, &gap, 1);
  rescue->dense[place] = NULL;
}

static void choose_dense(struct rescue *rescue, size_t place) {
  struct request *request = rescue->request;
  const struct state_tensor *entry = state_tensor_at(rescue->state, place);
  const char *why;
  const struct tensor *dense = shards_dense(request, &entry->shard, &why);
  rescue->dense[place] = dense;
  if (!dense)
    leave_out(rescue, place, why);
  else if (dense->quantization)
    leave_out(rescue, place, "safetensors has no quantized tensors");
  else if (!safetensors_name_of(dense->dtype))
    leave_out(rescue, place,
              arena_format(request->arena, "safetensors has no %s", dense->dtype->name));
  else if (string_equals(entry->key, "__metadata__"))
    leave_out(rescue, place, "safetensors keeps that key for itself");
}

/* ---- The metadata, whose values must be strings */

static void add_as_json(struct result *metadata, const char *key, const struct result *value) {
  if (!value->first)
    return;
  struct text text = text_create(metadata->arena);
  json_render(value, &text);
  result_add_text(metadata, key, text.data);
}

/* What is left out becomes null. */
static const char *structure_of(const struct rescue *rescue) {
  const struct state *state = rescue->state;
  struct text text = text_create(rescue->request->arena);
  size_t copied = 0;
  for (size_t i = 0; i < state->tensors.count; i++) {
    if (rescue->dense[i])
      continue;
    const struct state_tensor *entry = state_tensor_at(state, i);
    text_add_span(&text, state->structure.data + copied, entry->mention_at - copied);
    text_add(&text, "null");
    copied = entry->mention_end;
  }
  text_add(&text, state->structure.data + copied);
  return text.data;
}

static void describe_shard(struct result *record, const struct shard *shard) {
  if (!shard->whole)
    return;
  result_add_integers(record, "shape", shard->whole->sizes, shard->whole->rank);
  result_add_text(record, "placements", shard->placements);
  if (shard->mesh_rank > 0)
    result_add_integers(record, "coordinate", shard->coordinate, shard->mesh_rank);
}

static void describe_gaps(struct result *list, const struct array *gaps) {
  for (size_t i = 0; i < gaps->count; i++) {
    const struct state_gap *gap = (const struct state_gap *)gaps->items + i;
    struct result *row = result_add_record(list, NULL);
    result_add_text(row, "name", gap->key);
    result_add_text(row, "why", gap->why);
  }
}

static struct result *metadata_of(const struct rescue *rescue) {
  struct arena *arena = rescue->request->arena;
  struct result *metadata = result_create(arena);
  result_add_text(metadata, "format", "pt"); /* which other libraries' loaders ask for */
  result_add_text(metadata, "tensorloupe", FORMAT);
  result_add_text(metadata, "structure", structure_of(rescue));
  if (rescue->rank.has_number) {
    result_add_text(metadata, "rank", arena_format(arena, "%d", rescue->rank.number));
    result_add_text(metadata, "world_size", arena_format(arena, "%d", rescue->rank.world_size));
  }
  struct result *lists = result_create(arena);
  struct result *tied = result_add_record(lists, "tied");
  struct result *shards = result_add_record(lists, "shards");
  for (size_t i = 0; i < rescue->state->tensors.count; i++) {
    const struct state_tensor *entry = state_tensor_at(rescue->state, i);
    if (rescue->dense[i] && entry->tied_to)
      result_append_text(tied, entry->key, entry->tied_to);
    if (rescue->dense[i] && (entry->shard.whole || entry->shard.is_part))
      describe_shard(result_append_record(shards, entry->key), &entry->shard);
  }
  describe_gaps(result_add_list(lists, "left_out"), &rescue->gaps);
  struct result *notes = result_add_list(lists, "notes");
  for (int i = 0; i < rescue->request->notes.count; i++)
    result_add_text(notes, NULL, rescue->request->notes.items[i]);
  for (const struct result *list = lists->first; list; list = list->next)
    add_as_json(metadata, list->key, list);
  return metadata;
}

/* ---- Writing */

/* Tensors that turn out not to be readable are left out, and then nothing is written. */
static bool try_to_write(struct rescue *rescue, struct destination destination) {
  struct arena *arena = rescue->request->arena;
  size_t all = rescue->state->tensors.count;
  const struct tensor **tensors = ARENA_NEW(arena, const struct tensor *, all);
  const char **keys = ARENA_NEW(arena, const char *, all);
  size_t *places = ARENA_NEW(arena, size_t, all);
  struct keyed_tensors keyed = {.tensors = tensors, .keys = keys, .metadata = metadata_of(rescue)};
  for (size_t i = 0; i < all; i++) {
    if (!rescue->dense[i])
      continue;
    tensors[keyed.count] = rescue->dense[i];
    keys[keyed.count] = state_tensor_at(rescue->state, i)->key;
    places[keyed.count++] = i;
  }
  const char *const *failures;
  if (save_tensors(rescue->request, &keyed, destination, &failures))
    return true;
  for (size_t i = 0; i < keyed.count && request_ok(rescue->request); i++)
    if (failures[i])
      leave_out(rescue, places[i], failures[i]);
  return false;
}

static size_t count_kept(const struct rescue *rescue) {
  size_t kept = 0;
  for (size_t i = 0; i < rescue->state->tensors.count; i++)
    kept += rescue->dense[i] != NULL;
  return kept;
}

static bool refuse_for_gaps(const struct rescue *rescue, const char *expression) {
  enum { NAMED_LIMIT = 3, PART_WIDTH = 240 };
  const struct state_gap *gaps = rescue->gaps.items;
  struct text named = text_create(rescue->request->arena);
  for (size_t i = 0; i < MIN(rescue->gaps.count, NAMED_LIMIT); i++) {
    size_t start = named.length;
    text_format(&named, "%s", *gaps[i].key ? gaps[i].key : expression);
    bool shares_why =
        i + 1 < MIN(rescue->gaps.count, NAMED_LIMIT) && string_equals(gaps[i].why, gaps[i + 1].why);
    if (!shares_why)
      text_format(&named, ": %s", gaps[i].why);
    text_cut(&named, start + PART_WIDTH);
    text_add(&named, shares_why ? ", " : "; ");
  }
  if (rescue->gaps.count > NAMED_LIMIT)
    text_format(&named, "and %zu more; ", rescue->gaps.count - NAMED_LIMIT);
  return request_refuse(rescue->request, "nothing was written, because of %s%s", named.data,
                        count_kept(rescue) > 0 ? "--partial writes the rest"
                                               : "no tensor is left to write");
}

static void describe(const struct rescue *rescue, struct result *result) {
  int64_t bytes = 0;
  int64_t shards = 0;
  int64_t tied = 0;
  for (size_t i = 0; i < rescue->state->tensors.count; i++) {
    if (!rescue->dense[i])
      continue;
    bytes += batch_bytes_of(rescue->dense[i]);
    shards += state_tensor_at(rescue->state, i)->shard.is_part;
    tied += state_tensor_at(rescue->state, i)->tied_to != NULL;
  }
  result_add_unsigned(result, "count", count_kept(rescue));
  result_add_integer(result, "bytes", bytes);
  result_add_integer(result, "shards", shards);
  result_add_integer(result, "tied", tied);
  describe_gaps(result_add_list(result, "left_out"), &rescue->gaps);
}

bool rescue_write(struct invocation *invocation, const struct state *state, const char *expression,
                  struct destination destination) {
  struct request *request = invocation->request;
  if (!string_has_ending(destination.path, ".safetensors"))
    return request_refuse(request, "%s is not one tensor, so the file must end in .safetensors",
                          expression);
  struct python *python = python_of(invocation->program);
  struct rescue rescue = {
      .request = request,
      .state = state,
      .rank = rank_of(python),
      .dense = ARENA_NEW(request->arena, const struct tensor *, state->tensors.count),
      .gaps = array_create(request->arena, sizeof(struct state_gap))};
  if (python)
    request_add_note(request, progress_why_half_updated(python));
  if (rescue.rank.role == ROLE_LOADER)
    request_add_note(request, "this is a DataLoader's worker, whose copy of a model is as old as "
                              "the worker is: save its parent's");
  array_append(&rescue.gaps, state->gaps.items, state->gaps.count);
  for (size_t i = 0; i < state->tensors.count; i++)
    choose_dense(&rescue, i);
  do {
    if (!request_ok(request))
      return false;
    if (rescue.gaps.count > 0 && (!command_has(invocation, OPTION(PARTIAL)) ||
                                  (count_kept(&rescue) == 0 && state->tensors.count > 0) ||
                                  string_equals(state->structure.data, "null")))
      return refuse_for_gaps(&rescue, expression);
  } while (!try_to_write(&rescue, destination));
  request->is_partial = rescue.gaps.count > 0;
  describe(&rescue, invocation->result);
  invocation->form = form_state_saved;
  return true;
}
