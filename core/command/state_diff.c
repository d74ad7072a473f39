#include "command/state_diff.h"

#include "base/attempt.h"
#include "render/forms/states.h"
#include "tensor/shape.h"

#include <string.h>

struct state_diff {
  struct invocation *invocation;
  struct tolerance tolerance;
  struct string_map matched[2]; /* the keys of each side that the other has too */
  int64_t compared;
  struct result *differing, *unread;
};

/* ---- Matching keys */

/* A checkpoint is often of the model inside DistributedDataParallel or torch.compile. */
static const char *without_wrappers(struct arena *arena, const char *key) {
  static const char DISTRIBUTED[] = "module.";
  key = string_replace_all(arena, key, "_orig_mod.", "");
  return string_starts_with(key, DISTRIBUTED) ? key + strlen(DISTRIBUTED) : key;
}

/* Returns, for each tensor on the left, the one on the right that it goes with, or null. */
static const struct state_tensor **match(struct request *request, const struct state *left,
                                         const struct state *right) {
  struct arena *arena = request->arena;
  const struct state_tensor **partners =
      ARENA_NEW(arena, const struct state_tensor *, left->tensors.count);
  bool has_any = false;
  for (size_t i = 0; i < left->tensors.count; i++) {
    partners[i] = state_find(right, state_tensor_at(left, i)->key);
    has_any |= partners[i] != NULL;
  }
  if (has_any)
    return partners;
  struct string_map bare = string_map_create(arena);
  for (size_t i = 0; i < right->tensors.count; i++)
    string_map_put_pointer(&bare, without_wrappers(arena, state_tensor_at(right, i)->key),
                           state_tensor_at(right, i));
  for (size_t i = 0; i < left->tensors.count; i++) {
    partners[i] =
        string_map_get_pointer(&bare, without_wrappers(arena, state_tensor_at(left, i)->key));
    has_any |= partners[i] != NULL;
  }
  request_add_note(request, "the keys were matched without the prefixes module. and _orig_mod.");
  return has_any ? partners : NULL;
}

static const char *group_of(const struct state_tensor *entry) {
  return entry->tied_to ? entry->tied_to : entry->key;
}

/* A checkpoint often has only one of the keys of a tied weight. */
static void describe_unmatched(struct result *list, const struct state *state,
                               const struct string_map *matched) {
  for (size_t i = 0; i < state->tensors.count; i++)
    if (!string_map_get(matched, group_of(state_tensor_at(state, i))))
      result_add_text(list, NULL, string_printable(list->arena, state_tensor_at(state, i)->key));
}

/* ---- One pair */

static struct result *add_row(struct result *list, const char *key, const char *why) {
  struct result *row = result_add_record(list, NULL);
  result_add_text(row, "name", string_printable(list->arena, key));
  if (why)
    result_add_text(row, "why", arena_format(list->arena, "%s", why));
  return row;
}

static void compare_values(struct state_diff *diff, const char *key, const struct tensor *left,
                           const struct tensor *right) {
  struct request *request = diff->invocation->request;
  struct difference difference;
  struct error failure;
  struct attempt attempt = attempt_begin(request);
  diff_run(request, left, right, diff->tolerance, command_means(diff->invocation), &difference);
  if (!attempt_end_keeping(attempt, ERRORS_OF_ANY_KIND, &failure)) {
    if (failure.kind != ERROR_NONE)
      add_row(diff->unread, key, reason_of_failure(request, &failure));
    return;
  }
  diff->compared++;
  if (difference.mismatched > 0)
    diff_describe(request, add_row(diff->differing, key, NULL), left, right, &difference);
}

static void compare_pair(struct state_diff *diff, const struct state_tensor *left_entry,
                         const struct state_tensor *right_entry) {
  struct request *request = diff->invocation->request;
  WITH_SCRATCH(request);
  const char *key = left_entry->key;
  const char *why;
  const struct tensor *left = shards_dense(request, &left_entry->shard, &why);
  const struct tensor *right = left ? shards_dense(request, &right_entry->shard, &why) : NULL;
  if (!right) {
    add_row(diff->unread, key, why);
    return;
  }
  if (tensor_has_shape_of(left, right)) {
    compare_values(diff, key, left, right);
    return;
  }
  const char *shapes = arena_format(request->arena, "the shape is %s against %s",
                                    shape_text(request->arena, left->rank, left->sizes),
                                    shape_text(request->arena, right->rank, right->sizes));
  if (left_entry->shard.is_part || right_entry->shard.is_part) {
    add_row(diff->unread, key, arena_format(request->arena, "it is sharded, and %s", shapes));
    return;
  }
  diff->compared++;
  struct result *row = add_row(diff->differing, key, shapes);
  result_add_null(row, "max_abs");
  result_add_null(row, "max_abs_index");
}

/* ---- The whole */

static void describe_gaps(struct result *unread, const struct state *state) {
  for (size_t i = 0; i < state->gaps.count; i++) {
    const struct state_gap *gap = (const struct state_gap *)state->gaps.items + i;
    add_row(unread, gap->key, gap->why);
  }
}

static const char *first_key_words(struct arena *arena, struct named_state side) {
  if (side.state->tensors.count > 0)
    return arena_format(arena, "%.200s starts with %.200s", side.text,
                        string_printable(arena, state_tensor_at(side.state, 0)->key));
  const struct state_gap *gap = side.state->gaps.items;
  return arena_format(arena, "%.200s has no tensors%s%s", side.text,
                      side.state->gaps.count ? ": " : "", side.state->gaps.count ? gap->why : "");
}

bool state_diff_describe(struct invocation *invocation, struct named_state left,
                         struct named_state right, struct tolerance tolerance) {
  struct request *request = invocation->request;
  struct arena *arena = request->arena;
  struct result *result = invocation->result;
  const struct state_tensor **partners = match(request, left.state, right.state);
  if (!partners)
    return request_refuse(request, "they have no key in common: %s, and %s",
                          first_key_words(arena, left), first_key_words(arena, right));
  result_add_null(result, "close");
  result_add_null(result, "compared");
  struct state_diff diff = {.invocation = invocation,
                            .tolerance = tolerance,
                            .matched = {string_map_create(arena), string_map_create(arena)}};
  diff.differing = result_add_list(result, "differing");
  diff.unread = result_add_list(result, "unread");
  size_t count = left.state->tensors.count;
  for (size_t i = 0; i < count; i++) {
    request_set_part(request, i, count);
    if (!partners[i] || !request_keep_going(request, "comparing", 0))
      continue;
    string_map_put(&diff.matched[0], group_of(state_tensor_at(left.state, i)), true);
    string_map_put(&diff.matched[1], group_of(partners[i]), true);
    compare_pair(&diff, state_tensor_at(left.state, i), partners[i]);
  }
  describe_gaps(diff.unread, left.state);
  describe_gaps(diff.unread, right.state);
  describe_unmatched(result_add_list(result, "only_left"), left.state, &diff.matched[0]);
  describe_unmatched(result_add_list(result, "only_right"), right.state, &diff.matched[1]);
  result_add_integer(result, "compared", diff.compared);
  result_add_flag(result, "close",
                  !diff.differing->first && !diff.unread->first &&
                      !result_first(result, "only_left") && !result_first(result, "only_right"));
  request->is_partial |= diff.unread->first != NULL;

  struct result *details = result_details(result);
  result_add_text(details, "left", left.text);
  result_add_text(details, "right", right.text);
  result_add_flag(details, "has_tolerance", tolerance.relative > 0 || tolerance.absolute > 0);
  result_add_integer(details, "limit", invocation->options.numbers[OPTION_LIMIT]);
  invocation->form = form_state_difference;
  return request_ok(request);
}
