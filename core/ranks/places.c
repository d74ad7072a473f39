#include "ranks/places.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

struct places places_create(struct arena *arena) {
  return (struct places){.arena = arena,
                         .places = tally_create(arena),
                         .groups = tally_create(arena),
                         .key = text_create(arena)};
}

/* ---- Words */

static void add_collective(struct text *text, const struct place *place) {
  text_add(text, place->collective);
  if (place->tensor)
    text_format(text, " %s", place->tensor);
}

/* Adds all but the callers: `in broadcast float32[333], train.py:41`. */
static void add_words(struct text *text, const struct place *place) {
  if (place->ending)
    text_format(text, "%s, ", place->ending);
  if (place->collective && place->is_waiting) {
    text_add(text, "in ");
    add_collective(text, place);
    text_add(text, place->line_count ? ", " : "");
  } else if (place->is_in_loader) {
    text_add(text, place->line_count ? "in a DataLoader, " : "in a DataLoader");
  } else if (place->line_count) {
    text_add(text, "at ");
  } else {
    text_format(text, "in %s", place->function ? place->function : "no code that is known");
  }
  if (place->line_count)
    text_add(text, place->lines[0]);
  if (place->collective && !place->is_waiting) {
    text_add(text, ", with ");
    add_collective(text, place);
    text_add(text, " unfinished");
  }
}

/* ---- Adding */

static const char *copy_of(struct arena *arena, const char *text) {
  return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

static struct place *keep_place(struct arena *arena, const struct place *place) {
  struct place *kept = ARENA_NEW(arena, struct place, 1);
  *kept = *place;
  kept->ending = copy_of(arena, place->ending);
  kept->collective = copy_of(arena, place->collective);
  kept->tensor = copy_of(arena, place->tensor);
  kept->group = copy_of(arena, place->group);
  kept->function = copy_of(arena, place->function);
  for (int i = 0; i < place->line_count; i++)
    kept->lines[i] = copy_of(arena, place->lines[i]);
  return kept;
}

/* Unlike sending, receiving, and making or ending a group. */
static bool is_for_whole_group(const char *collective) {
  return !strstr(collective, "send") && !strstr(collective, "recv") && !strstr(collective, "group");
}

static bool needs_one_type(const char *collective) {
  return string_has_word("all_reduce broadcast reduce all_gather", collective, strlen(collective));
}

static void note_wait(struct places *places, int64_t position, const struct place *place) {
  if (!place->collective || !is_for_whole_group(place->collective))
    return;
  struct tally_group *group =
      tally_add(&places->groups, place->group ? place->group : "", position);
  text_cut(&places->key, 0);
  if (needs_one_type(place->collective))
    add_collective(&places->key, place);
  else
    text_add(&places->key, place->collective);
  tally_add(tally_inside(group), places->key.data, position);
}

void places_add(struct places *places, int64_t position, const struct place *place) {
  text_cut(&places->key, 0);
  add_words(&places->key, place);
  for (int i = 1; i < place->line_count; i++)
    text_format(&places->key, "\n%s", place->lines[i]);
  struct tally_group *group = tally_add(&places->places, places->key.data, position);
  if (!group->details)
    group->details = keep_place(places->arena, place);
  if (place->is_waiting)
    note_wait(places, position, place);
}

/* ---- Describing */

static const struct place *place_of(const struct tally_group *group) {
  return group->details;
}

/* Of groups of one size, one that has died is the oddest, and one that only waits the least. */
static int by_oddness(const void *left, const void *right) {
  const struct tally_group *a = *(const struct tally_group *const *)left;
  const struct tally_group *b = *(const struct tally_group *const *)right;
  if (a->positions.count != b->positions.count)
    return COMPARE(a->positions.count, b->positions.count);
  if (!place_of(a)->ending != !place_of(b)->ending)
    return place_of(a)->ending ? -1 : 1;
  if (place_of(a)->is_waiting != place_of(b)->is_waiting)
    return place_of(a)->is_waiting ? 1 : -1;
  return COMPARE(tally_first_position(a), tally_first_position(b));
}

/* Counts the places whose text starts in each way, with more and more of their callers. */
static void count_uses(struct arena *arena, const struct place *place, struct string_map *uses) {
  struct text text = text_create(arena);
  add_words(&text, place);
  for (int i = 0; i < MAX(place->line_count, 1); i++) {
    if (i > 0)
      text_format(&text, ", from %s", place->lines[i]);
    string_map_put(uses, copy_of(arena, text.data), string_map_get(uses, text.data) + 1);
  }
}

/* Two places that would read alike get as many callers as tell them apart. */
static const char *text_of(struct arena *arena, const struct place *place,
                           const struct string_map *uses) {
  struct text text = text_create(arena);
  add_words(&text, place);
  for (int i = 1; i < place->line_count && string_map_get(uses, text.data) > 1; i++)
    text_format(&text, ", from %s", place->lines[i]);
  return text.data;
}

static void describe_place(struct result *row, const struct roll *roll,
                           const struct tally_group *group, const struct string_map *uses) {
  const struct place *place = place_of(group);
  result_add_integers(row, "positions", group->positions.items, (int)group->positions.count);
  struct result *ranks = result_add_list(row, "ranks");
  for (size_t i = 0; i < group->positions.count; i++) {
    const struct rank *rank = &roll_at(roll, ((const int64_t *)group->positions.items)[i])->rank;
    if (rank->has_number)
      result_add_integer(ranks, NULL, rank->number);
    else
      result_add_null(ranks, NULL);
  }
  result_add_text(row, "collective", place->collective);
  result_add_text(row, "tensor", place->tensor);
  result_add_flag(row, "in_loader", place->is_in_loader);
  result_add_text(row, "line", place->line_count ? place->lines[0] : NULL);
  result_add_text(row, "text",
                  arena_format(row->arena, "%s %s", roll_name(roll, &group->positions),
                               text_of(row->arena, place, uses)));
}

static void add_finding(struct result *inferred, const char *kind, const char *text) {
  struct result *finding = result_add_record(inferred, NULL);
  result_add_text(finding, "kind", kind);
  result_add_text(finding, "text", text);
}

/* A job that is running well can be caught between two collectives, hence the condition. */
static void infer_mismatch(const struct places *places, const struct roll *roll,
                           struct result *inferred) {
  enum { WAITS_SHOWN = 4 };
  for (size_t g = 0; g < places->groups.groups.count; g++) {
    struct tally *waits = tally_at(&places->groups, g)->details;
    if (waits->groups.count < 2)
      continue;
    tally_sort(waits);
    struct text text = text_create(places->arena);
    text_add(&text, "If they stay there, their collectives do not match: ");
    for (size_t shown = 0; shown < MIN(waits->groups.count, WAITS_SHOWN); shown++) {
      const struct tally_group *wait = tally_at(waits, waits->groups.count - 1 - shown);
      text_format(&text, "%s%s on %s", shown ? ", against " : "", wait->key,
                  roll_name(roll, &wait->positions));
    }
    add_finding(inferred, "mismatch", text.data);
    return;
  }
}

static void infer_absence(const struct places *places, const struct roll *roll,
                          struct result *inferred) {
  const struct tally_group *everyone = string_map_get_pointer(&places->groups.by_key, "");
  struct array elsewhere = array_create(places->arena, sizeof(int64_t));
  for (size_t i = 0; everyone && i < places->places.groups.count; i++) {
    const struct tally_group *group = tally_at(&places->places, i);
    const int64_t *positions = group->positions.items;
    for (size_t p = 0; p < group->positions.count && !place_of(group)->collective; p++)
      if (roll_at(roll, positions[p])
              ->rank.has_number) /* any other is not known to be in the job */
        array_append(&elsewhere, &positions[p], 1);
  }
  if (elsewhere.count > 0)
    add_finding(inferred, "absence",
                arena_format(places->arena, "The collective of %s waits for %s",
                             roll_name(roll, &everyone->positions), roll_name(roll, &elsewhere)));
}

void places_describe(struct places *places, const struct roll *roll, struct result *result,
                     struct result *inferred) {
  struct array *groups = &places->places.groups;
  qsort(groups->items, groups->count, groups->item_size, by_oddness);
  struct string_map uses = string_map_create(places->arena);
  for (size_t i = 0; i < groups->count; i++)
    count_uses(places->arena, place_of(tally_at(&places->places, i)), &uses);
  struct result *list = result_add_list(result, "places");
  for (size_t i = 0; i < groups->count; i++)
    describe_place(result_add_record(list, NULL), roll, tally_at(&places->places, i), &uses);
  infer_mismatch(places, roll, inferred);
  infer_absence(places, roll, inferred);
}
