#include "ranks/agreement.h"

#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Under one name, ranks are sorted by the piece that they have, and then by its values. */
struct name_details {
  enum replica_kind kind;
  struct tally pieces; /* a whole tensor's key is empty; each one's details are a tally of values */
  struct tally unread; /* by the reason */
};

struct value_details {
  const char *type;
  struct figures figures;
  struct distance distance;
};

const char *replica_kind_name(enum replica_kind kind) {
  static const char *const NAMES[] = {
      [REPLICA_PARAMETER] = "parameter", [REPLICA_BUFFER] = "buffer", [REPLICA_OTHER] = "tensor"};
  return NAMES[kind];
}

struct agreement agreement_create(struct arena *arena) {
  return (struct agreement){.arena = arena,
                            .names = tally_create(arena),
                            .takers = array_create(arena, sizeof(int64_t)),
                            .key = text_create(arena)};
}

void agreement_enter(struct agreement *agreement, int64_t position) {
  array_append(&agreement->takers, &position, 1);
}

static struct value_details *keep_details(struct arena *arena, const struct holding *holding) {
  struct value_details *details = ARENA_NEW(arena, struct value_details, 1);
  *details = (struct value_details){.type = arena_format(arena, "%s", holding->type),
                                    .figures = holding->figures,
                                    .distance = holding->distance};
  struct array index = array_create(arena, sizeof(int64_t));
  if (holding->distance.is_known)
    array_append(&index, holding->distance.index, (size_t)holding->distance.rank);
  details->distance.index = index.items;
  return details;
}

static void add_values(struct agreement *agreement, struct tally_group *piece, int64_t position,
                       const struct holding *holding) {
  text_cut(&agreement->key, 0);
  text_add(&agreement->key, holding->type);
  text_add(&agreement->key, holding->digest);
  struct tally_group *same = tally_add(tally_inside(piece), agreement->key.data, position);
  if (!same->details)
    same->details = keep_details(agreement->arena, holding);
}

void agreement_add(struct agreement *agreement, int64_t position, const struct holding *holding) {
  struct tally_group *name = tally_add(&agreement->names, holding->name, position);
  struct name_details *details = name->details;
  if (!details) {
    details = name->details = ARENA_NEW(agreement->arena, struct name_details, 1);
    *details = (struct name_details){.kind = holding->kind,
                                     .pieces = tally_create(agreement->arena),
                                     .unread = tally_create(agreement->arena)};
  }
  if (holding->why_unread)
    tally_add(&details->unread, holding->why_unread, position);
  else if (!holding->is_part || holding->piece)
    add_values(agreement,
               tally_add(&details->pieces, holding->is_part ? holding->piece : "", position),
               position, holding);
}

/* ---- What differs */

static const struct value_details *details_at(const struct tally *values, size_t place) {
  return tally_at(values, place)->details;
}

static bool have_one_type(const struct tally *values) {
  for (size_t i = 1; i < values->groups.count; i++)
    if (!string_equals(details_at(values, i)->type, details_at(values, 0)->type))
      return false;
  return true;
}

/* The extremes and the mean of two tensors are no further apart than some pair of their elements.
 * That holds of the finite values only if all are finite. */
static double least_distance(const struct figures *a, const struct figures *b) {
  const double rounding_of_mean = 0x1p-40;
  if (!a->are_known || !b->are_known)
    return 0;
  if (a->nan != b->nan)
    return NAN;
  if (a->inf != b->inf || a->negative_inf != b->negative_inf)
    return INFINITY;
  if (a->nan > 0 || a->inf > 0 || !a->has_finite || !b->has_finite)
    return 0;
  double scale = fmax(fmax(fabs(a->min), fabs(a->max)), fmax(fabs(b->min), fabs(b->max)));
  return fmax(fmax(fabs(a->min - b->min), fabs(a->max - b->max)),
              fabs(a->mean - b->mean) - rounding_of_mean * scale);
}

static void describe_distance(struct result *row, const struct tally *values) {
  const struct distance *distance = &details_at(values, 0)->distance;
  result_add_null(row, "max_abs");
  result_add_null(row, "max_abs_index");
  if (!have_one_type(values)) {
    struct result *types = result_add_list(row, "types");
    for (size_t i = 0; i < values->groups.count; i++)
      result_add_text(types, NULL, details_at(values, i)->type);
  } else if (distance->is_known) {
    result_add_number(row, "max_abs", distance->largest.kind, distance->largest.number);
    result_add_integers(row, "max_abs_index", distance->index, distance->rank);
  } else {
    double least = 0;
    for (size_t i = 1; i < values->groups.count && !isnan(least); i++) {
      double one = least_distance(&details_at(values, 0)->figures, &details_at(values, i)->figures);
      least = isnan(one) ? one : fmax(least, one);
    }
    result_add_real(row, "max_abs_at_least", least);
  }
}

/* The ranks that stand apart go first, since they are what is being looked for. */
static const char *split_text(const struct roll *roll, const struct tally *values) {
  enum { GROUPS_SHOWN = 5 };
  size_t count = values->groups.count;
  if (count > 2 && tally_at(values, 0)->positions.count == 1)
    return arena_format(roll->arena, "no two of %zu agree", count);
  const char *largest = roll_name(roll, &tally_at(values, 0)->positions);
  struct text text = text_create(roll->arena);
  for (size_t i = 1; i < MIN(count, GROUPS_SHOWN); i++)
    text_format(&text, "%s | ", roll_name(roll, &tally_at(values, i)->positions));
  if (count > GROUPS_SHOWN)
    text_format(&text, "%zu more groups | ", count - GROUPS_SHOWN);
  text_add(&text, largest);
  return text.data;
}

static void describe_difference(struct result *row, const struct roll *roll,
                                const struct tally_group *name, const struct tally_group *piece) {
  struct tally *values = piece->details;
  tally_sort(values);
  result_add_text(row, "name", name->key);
  result_add_text(row, "kind",
                  replica_kind_name(((const struct name_details *)name->details)->kind));
  if (*piece->key)
    result_add_text(row, "shard", piece->key);
  struct result *groups = result_add_list(row, "groups");
  for (size_t i = 0; i < values->groups.count; i++)
    result_add_integers(groups, NULL, tally_at(values, i)->positions.items,
                        (int)tally_at(values, i)->positions.count);
  describe_distance(row, values);
  result_add_text(result_details(row), "split", split_text(roll, values));
}

/* ---- The whole */

struct summary {
  const struct agreement *agreement;
  const struct roll *roll;
  int64_t compared, sharded;
  struct result *missing, *missing_from, *only_on, *unread, *differing;
};

static void add_row_about(struct result *list, const struct roll *roll, const char *name,
                          const struct array *positions, const char *why) {
  struct result *row = result_add_record(list, NULL);
  result_add_text(row, "name", name);
  result_add_integers(row, "positions", positions->items, (int)positions->count);
  if (why)
    result_add_text(row, "why", why);
  result_add_text(result_details(row), "who", roll_name(roll, positions));
}

/* It lists the fewer of those that have it and those that lack it. Otherwise a job in which each
 * rank has names of its own would take quadratic time. */
static void describe_missing(struct summary *summary, const struct tally_group *name) {
  const struct array *takers = &summary->agreement->takers;
  if (name->positions.count == takers->count)
    return;
  result_add_text(summary->missing, NULL, name->key);
  if (2 * name->positions.count < takers->count) {
    add_row_about(summary->only_on, summary->roll, name->key, &name->positions, NULL);
    return;
  }
  const int64_t *having = name->positions.items;
  struct array lacking = array_create(summary->agreement->arena, sizeof(int64_t));
  size_t next = 0;
  for (const int64_t *taker = takers->items; taker < (int64_t *)takers->items + takers->count;
       taker++) {
    while (next < name->positions.count && having[next] < *taker)
      next++;
    if (next == name->positions.count || having[next] != *taker)
      array_append(&lacking, taker, 1);
  }
  add_row_about(summary->missing_from, summary->roll, name->key, &lacking, NULL);
}

static void describe_name(struct summary *summary, const struct tally_group *name) {
  const struct name_details *details = name->details;
  describe_missing(summary, name);
  size_t accounted = 0; /* the others have parts that are not known to be anyone else's */
  for (size_t i = 0; i < details->unread.groups.count; i++) {
    const struct tally_group *unread = tally_at(&details->unread, i);
    add_row_about(summary->unread, summary->roll, name->key, &unread->positions, unread->key);
    accounted += unread->positions.count;
  }
  bool was_compared = false;
  for (size_t i = 0; i < details->pieces.groups.count; i++) {
    const struct tally_group *piece = tally_at(&details->pieces, i);
    was_compared |= piece->positions.count > 1;
    accounted += *piece->key ? 0 : piece->positions.count;
    if (((const struct tally *)piece->details)->groups.count > 1)
      describe_difference(result_add_record(summary->differing, NULL), summary->roll, name, piece);
  }
  summary->compared += was_compared;
  summary->sharded += !was_compared && accounted < name->positions.count;
}

void agreement_describe(const struct agreement *agreement, const struct roll *roll,
                        struct result *result) {
  result_add_null(result, "compared");
  result_add_null(result, "sharded");
  struct summary summary = {.agreement = agreement, .roll = roll};
  summary.missing = result_add_list(result, "missing");
  summary.missing_from = result_add_list(result, "missing_from");
  summary.only_on = result_add_list(result, "only_on");
  summary.unread = result_add_list(result, "unread");
  summary.differing = result_add_list(result, "differing");
  for (enum replica_kind kind = 0; kind < REPLICA_KIND_COUNT; kind++)
    for (size_t i = 0; i < agreement->names.groups.count; i++)
      if (((const struct name_details *)tally_at(&agreement->names, i)->details)->kind == kind)
        describe_name(&summary, tally_at(&agreement->names, i));
  result_add_integer(result, "compared", summary.compared);
  result_add_integer(result, "sharded", summary.sharded);
  result_add_text(result_details(result), "takers", roll_name(roll, &agreement->takers));
}
