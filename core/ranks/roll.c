#include "ranks/roll.h"

#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SHORTEST_RANGE = 6, PART_LIMIT_OF_LIST = 16, LABEL_LIMIT = 4 };

struct roll roll_create(struct arena *arena) {
  return (struct roll){.arena = arena,
                       .members = array_create(arena, sizeof(struct participant)),
                       .holders = address_map_create(arena)};
}

static uint64_t holders_of(const struct roll *roll, int number) {
  return address_map_get(&roll->holders, (uint64_t)number + 1);
}

int64_t roll_add(struct roll *roll, struct participant member) {
  if (member.rank.world_size > WORLD_SIZE_LIMIT)
    member.rank.has_number = false;
  if (!member.why_left_out && member.rank.role == ROLE_LOADER)
    member.why_left_out = "it is a DataLoader's worker";
  if (!member.why_left_out && member.rank.role == ROLE_LAUNCHER)
    member.why_left_out = "it is the launcher";
  if (!member.why_left_out && member.rank.has_number)
    address_map_put(&roll->holders, (uint64_t)member.rank.number + 1,
                    holders_of(roll, member.rank.number) + 1);
  array_append(&roll->members, &member, 1);
  return (int64_t)roll->members.count - 1;
}

const char *roll_numbers_text(struct arena *arena, struct array *numbers) {
  qsort(numbers->items, numbers->count, numbers->item_size, compare_words);
  const int64_t *all = numbers->items;
  struct text text = text_create(arena);
  size_t done = 0;
  for (int parts = 0; done < numbers->count && parts < PART_LIMIT_OF_LIST; parts++) {
    size_t length = 1;
    while (done + length < numbers->count && all[done + length] - 1 == all[done + length - 1])
      length++;
    text_format(&text, "%s%" PRId64, done ? ", " : "", all[done]);
    if (length >= SHORTEST_RANGE)
      text_format(&text, "-%" PRId64, all[done + length - 1]);
    done += length >= SHORTEST_RANGE ? length : 1;
  }
  if (done < numbers->count)
    text_format(&text, " and %zu more", numbers->count - done);
  return text.data;
}

static const char *ranks_text(struct arena *arena, struct array *numbers) {
  return arena_format(arena, "rank%s %s", numbers->count == 1 ? "" : "s",
                      roll_numbers_text(arena, numbers));
}

const char *roll_name(const struct roll *roll, const struct array *positions) {
  struct array numbers = array_create(roll->arena, sizeof(int64_t));
  struct text labels = text_create(roll->arena);
  size_t label_count = 0;
  for (size_t i = 0; i < positions->count; i++) {
    const struct participant *member = roll_at(roll, ((const int64_t *)positions->items)[i]);
    if (!member->why_left_out && member->rank.has_number &&
        holders_of(roll, member->rank.number) == 1)
      array_append(&numbers, &(int64_t){member->rank.number}, 1);
    else if (label_count++ < LABEL_LIMIT)
      text_format(&labels, "%s%s", labels.length ? ", " : "", member->label);
  }
  if (label_count > LABEL_LIMIT)
    text_format(&labels, " and %zu more", label_count - LABEL_LIMIT);
  if (numbers.count == 0)
    return labels.data;
  return arena_format(roll->arena, "%s%s%s", ranks_text(roll->arena, &numbers),
                      label_count ? ", and " : "", labels.data);
}

void roll_add_notes(const struct roll *roll, const struct tally *notes, struct request *request) {
  for (size_t i = 0; i < notes->groups.count; i++) {
    const struct tally_group *note = tally_at(notes, i);
    struct address_map seen = address_map_create(roll->arena);
    struct array each_once = array_create(roll->arena, sizeof(int64_t));
    const int64_t *positions = note->positions.items;
    for (size_t p = 0; p < note->positions.count; p++)
      if (address_map_mark(&seen, (uint64_t)positions[p] + 1))
        array_append(&each_once, &positions[p], 1);
    request_add_note(request,
                     arena_format(roll->arena, "%s: %s", roll_name(roll, &each_once), note->key));
  }
}

static void describe_member(struct result *row, const struct participant *member) {
  result_add_text(row, "name", member->label);
  result_add_text(row, "role", rank_role_name(member->rank.role));
  if (member->rank.has_number)
    result_add_integer(row, "rank", member->rank.number);
  else
    result_add_null(row, "rank");
  result_add_text(row, "left_out", member->why_left_out);
  result_add_flag(row, "failed", member->has_failed);
}

static void remark_on_left_out(const struct roll *roll, struct result *remarks) {
  struct tally reasons = tally_create(roll->arena);
  for (int64_t position = 0; position < (int64_t)roll->members.count; position++)
    if (roll_at(roll, position)->why_left_out)
      tally_add(&reasons, roll_at(roll, position)->why_left_out, position);
  for (size_t i = 0; i < reasons.groups.count; i++)
    result_add_text(remarks, NULL,
                    arena_format(roll->arena, "Left out: %s: %s",
                                 roll_name(roll, &tally_at(&reasons, i)->positions),
                                 tally_at(&reasons, i)->key));
}

static void describe_numbers(const struct roll *roll, struct result *result,
                             struct result *remarks) {
  int smallest_world = WORLD_SIZE_LIMIT;
  int largest_world = 0;
  for (int64_t position = 0; position < (int64_t)roll->members.count; position++) {
    const struct participant *member = roll_at(roll, position);
    if (member->rank.has_number && !member->why_left_out) {
      smallest_world = MIN(smallest_world, member->rank.world_size);
      largest_world = MAX(largest_world, member->rank.world_size);
    }
  }
  struct array absent = array_create(roll->arena, sizeof(int64_t));
  struct array repeated = array_create(roll->arena, sizeof(int64_t));
  for (int number = 0; number < largest_world; number++) {
    if (holders_of(roll, number) == 0 && smallest_world == largest_world)
      array_append(&absent, &(int64_t){number}, 1);
    else if (holders_of(roll, number) > 1)
      array_append(&repeated, &(int64_t){number}, 1);
  }
  result_add_integers(result, "absent_ranks", absent.items, (int)absent.count);
  if (absent.count > 0)
    result_add_text(remarks, NULL,
                    arena_format(roll->arena, "Nothing is known of %s, of the job's %d",
                                 ranks_text(roll->arena, &absent), largest_world));
  if (repeated.count > 0)
    result_add_text(remarks, NULL,
                    arena_format(roll->arena, "More than one is given for %s",
                                 ranks_text(roll->arena, &repeated)));
  if (smallest_world < largest_world)
    result_add_text(remarks, NULL,
                    arena_format(roll->arena, "These are of different jobs, of %d and %d ranks",
                                 smallest_world, largest_world));
}

void roll_describe(const struct roll *roll, struct result *result) {
  struct result *subjects = result_add_list(result, "subjects");
  for (int64_t position = 0; position < (int64_t)roll->members.count; position++)
    describe_member(result_add_record(subjects, NULL), roll_at(roll, position));
  struct result *remarks = result_add_list(result_details(result), "remarks");
  remark_on_left_out(roll, remarks);
  describe_numbers(roll, result, remarks);
}
