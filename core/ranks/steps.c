#include "ranks/steps.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { VALUES_SHOWN = 4, DIGITS_ROOM = 24 };

struct steps steps_create(struct arena *arena) {
  return (struct steps){.counters = tally_create(arena)};
}

void steps_add(struct steps *steps, int64_t position, const char *name, int64_t value) {
  struct tally_group *counter = tally_add(&steps->counters, name, position);
  char digits[DIGITS_ROOM];
  snprintf(digits, sizeof digits, "%" PRId64, value);
  tally_add(tally_inside(counter), digits, position);
}

static void describe_counter(struct result *row, const struct roll *roll, const char *name,
                             struct tally *values) {
  tally_sort(values);
  result_add_text(row, "name", name);
  struct result *list = result_add_list(row, "values");
  struct text text = text_create(row->arena);
  text_format(&text, "%s is ", name);
  for (size_t i = 0; i < values->groups.count; i++) {
    const struct tally_group *group = tally_at(values, i);
    struct result *value = result_add_record(list, NULL);
    result_add_integer(value, "value", strtoll(group->key, NULL, 10));
    result_add_integers(value, "positions", group->positions.items, (int)group->positions.count);
    if (i < VALUES_SHOWN)
      text_format(&text, "%s%s on %s", i ? "; " : "", group->key,
                  roll_name(roll, &group->positions));
  }
  if (values->groups.count > VALUES_SHOWN)
    text_format(&text, "; and %zu other values", values->groups.count - VALUES_SHOWN);
  if (values->groups.count > 1)
    result_add_text(result_details(row), "text", text.data);
}

void steps_describe(const struct steps *steps, const struct roll *roll, struct result *result) {
  result_add_null(result, "same_step");
  struct result *list = result_add_list(result, "steps");
  bool all_agree = true;
  for (size_t i = 0; i < steps->counters.groups.count; i++) {
    const struct tally_group *counter = tally_at(&steps->counters, i);
    struct tally *values = counter->details;
    if (counter->positions.count < 2)
      continue;
    describe_counter(result_add_record(list, NULL), roll, counter->key, values);
    all_agree &= values->groups.count == 1;
  }
  if (list->first)
    result_add_flag(result, "same_step", all_agree);
}
