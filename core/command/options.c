#include "command/options.h"

#include "base/numbers.h"
#include "base/text.h"
#include "command/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NO_SUCH_CHOICE = -1 };

struct options options_initial(void) {
  struct options options = {0};
  for (int id = 0; id < OPTION_COUNT; id++)
    options.numbers[id] = OPTION_SPECS[id].initial;
  return options;
}

static bool spells_name(const char *typed, const char *name) {
  for (; *typed && *name; typed++, name++)
    if (*typed != *name && !(*typed == '_' && *name == '-'))
      return false;
  return *typed == *name;
}

int options_find(const char *name, option_set allowed) {
  for (enum option_id id = 0; id < OPTION_COUNT; id++)
    if ((allowed & option_bit(id)) && spells_name(name, OPTION_SPECS[id].name))
      return (int)id;
  return NO_SUCH_OPTION;
}

/* Null if there are not so many. */
static const char *choice_at(struct arena *arena, const char *choices, int64_t position) {
  for (; position > 0; position--) {
    const char *bar = strchr(choices, '|');
    if (!bar)
      return NULL;
    choices = bar + 1;
  }
  return arena_copy(arena, choices, strcspn(choices, "|"));
}

/* Python's words for a switch, as torch.set_printoptions takes them, become ours. */
static const char *respell_switch(const char *value) {
  if (strcasecmp(value, "true") == 0)
    return "on";
  if (strcasecmp(value, "false") == 0)
    return "off";
  if (strcasecmp(value, "none") == 0)
    return "auto";
  return value;
}

static int64_t find_choice(struct arena *arena, const char *choices, const char *value) {
  for (int64_t position = 0;; position++) {
    const char *choice = choice_at(arena, choices, position);
    if (!choice)
      return NO_SUCH_CHOICE;
    if (strcasecmp(choice, respell_switch(value)) == 0)
      return position;
  }
}

/* How many bytes the unit after a number stands for, or 0 if it is none. */
static double unit_bytes(const char *unit) {
  static const struct {
    const char *spelling;
    double bytes;
  } UNITS[] = {{"K", 0x1p10}, {"KB", 0x1p10}, {"KiB", 0x1p10},
               {"M", 0x1p20}, {"MB", 0x1p20}, {"MiB", 0x1p20}};
  for (size_t i = 0; i < COUNT_OF(UNITS); i++)
    if (strcasecmp(unit, UNITS[i].spelling) == 0)
      return UNITS[i].bytes;
  return 0;
}

/* `12`, `1e6` or `inf`; and for bytes also `4K` or `1MiB`. What is too large becomes INT64_MAX. */
static bool parse_integer(const char *value, bool is_bytes, int64_t *number) {
  char *unit;
  double real = strtod(value, &unit);
  if (unit == value)
    return false;
  if (*unit) {
    if (!is_bytes || unit_bytes(unit) == 0)
      return false;
    real *= unit_bytes(unit);
  }
  if (real >= 0x1p63) {
    *number = INT64_MAX;
    return true;
  }
  if (!(real > -0x1p63)) /* this catches a NaN too */
    return false;
  *number = (int64_t)real;
  return (double)*number == real;
}

static bool read_integer(struct request *request, enum option_id id, const char *value,
                         int64_t *number) {
  const struct option_spec *spec = &OPTION_SPECS[id];
  if (parse_integer(value, id == OPTION_MAX_OUTPUT, number) && *number >= spec->least &&
      *number <= spec->most)
    return true;
  if (spec->most >= INT32_MAX)
    return request_refuse(request, "%s takes a whole number of at least %" PRId64 ", not \"%s\"",
                          spec->name, spec->least, value);
  return request_refuse(request,
                        "%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                        spec->name, spec->least, spec->most, value);
}

static void set_unless_given(struct options *options, enum option_id id, int64_t number) {
  if (!(options->given & option_bit(id)))
    options->numbers[id] = number;
}

static void apply_profile(struct options *options) {
  /* In the order of --profile's choices. */
  static const struct profile {
    int64_t precision, threshold, edgeitems, linewidth;
  } PROFILES[] = {
      {.precision = 4, .threshold = 1000, .edgeitems = 3, .linewidth = 80},
      {.precision = 2, .threshold = 1000, .edgeitems = 2, .linewidth = 80},
      {.precision = 4, .threshold = INT64_MAX, .edgeitems = 3, .linewidth = 80},
  };
  const struct profile *profile = &PROFILES[options->numbers[OPTION_PROFILE]];
  set_unless_given(options, OPTION_PRECISION, profile->precision);
  set_unless_given(options, OPTION_THRESHOLD, profile->threshold);
  set_unless_given(options, OPTION_EDGEITEMS, profile->edgeitems);
  set_unless_given(options, OPTION_LINEWIDTH, profile->linewidth);
}

bool options_set(struct request *request, struct options *options, enum option_id id,
                 const char *value) {
  const struct option_spec *spec = &OPTION_SPECS[id];
  int64_t number = 1;
  if (spec->takes == TAKES_CHOICE) {
    number = find_choice(request->arena, spec->value, value);
    if (number == NO_SUCH_CHOICE)
      return request_refuse(request, "%s takes %s, not \"%s\"", spec->name, spec->value, value);
  }
  if (spec->takes == TAKES_INTEGER && !read_integer(request, id, value, &number))
    return false;
  options->numbers[id] = number;
  options->texts[id] = spec->takes == TAKES_TEXT ? value : NULL;
  options->given |= option_bit(id);
  if (id == OPTION_PROFILE)
    apply_profile(options);
  return true;
}

const char *options_value_text(struct arena *arena, const struct options *options,
                               enum option_id id) {
  int64_t number = options->numbers[id];
  if (OPTION_SPECS[id].takes == TAKES_CHOICE)
    return choice_at(arena, OPTION_SPECS[id].value, number);
  return number == INT64_MAX ? "inf" : arena_format(arena, "%" PRId64, number);
}

/* The next `--name` that starts a word, at or after `from`; else the end of the line. */
static const char *next_option(const char *line, const char *from) {
  for (; *from; from = words_skip(from)) {
    bool starts_word = from == line || strchr(" \t\r\n", from[-1]);
    if (starts_word && string_starts_with(from, "--") && from[2] >= 'a' && from[2] <= 'z')
      break;
  }
  return from;
}

/* `is_after_expression` is false if nothing came before the options, so that the expression may
 * have been written after them, as if it were a part of this value. */
static bool check_value(struct request *request, const struct option_spec *spec, const char *name,
                        const char *value, bool is_after_expression) {
  bool has_extra_word;
  if (spec->takes == TAKES_NOTHING)
    has_extra_word = *value != '\0';
  else
    has_extra_word = !is_after_expression && spec->takes != TAKES_TEXT && words_find(value, " ");
  if (has_extra_word)
    return request_refuse(request, "\"%s\" follows --%s: options go after the expression", value,
                          name);
  if (spec->takes != TAKES_NOTHING && !*value)
    return request_refuse(request, "--%s needs a value: %s", name, spec->value);
  return true;
}

const char *options_parse(struct request *request, const char *command, const char *line,
                          option_set allowed, struct options *options) {
  struct arena *arena = request->arena;
  const char *at = next_option(line, line);
  const char *before = string_trim(arena, line, (size_t)(at - line));
  while (*at) {
    at += strlen("--");
    const char *name = arena_copy(arena, at, strcspn(at, "= \t"));
    const char *value_start = at + strlen(name);
    if (*value_start == '=')
      value_start++;
    at = next_option(line, value_start);
    const char *value = string_trim(arena, value_start, (size_t)(at - value_start));

    int id = options_find(name, allowed);
    if (id == NO_SUCH_OPTION) {
      error_set(&request->error, ERROR_REFUSED,
                "\"tensor %s\" has no option --%s: see \"tensor help %s\"", command, name, command);
      return NULL;
    }
    if (!check_value(request, &OPTION_SPECS[id], name, value, *before != '\0') ||
        !options_set(request, options, (enum option_id)id, words_unquote(arena, value)))
      return NULL;
  }
  return before;
}

static enum style chosen_style(const struct options *options) {
  if (options->given & OPTION(STYLE))
    return (enum style)options->numbers[OPTION_STYLE];
  if (options->given & PADDLE_OPTIONS)
    return STYLE_PADDLE;
  if (options->given & FLAT_OPTIONS)
    return STYLE_FLAT;
  return STYLE_NATURAL;
}

struct print_options options_for_printing(const struct options *options) {
  const int64_t *numbers = options->numbers;
  return (struct print_options){.precision = (int)numbers[OPTION_PRECISION],
                                .threshold = numbers[OPTION_THRESHOLD],
                                .edgeitems = numbers[OPTION_EDGEITEMS],
                                .linewidth = numbers[OPTION_LINEWIDTH],
                                .sci_mode = (enum switch_setting)numbers[OPTION_SCI_MODE],
                                .max_output = (uint64_t)numbers[OPTION_MAX_OUTPUT],
                                .max_elements = numbers[OPTION_MAX_ELEM],
                                .max_length = (uint64_t)numbers[OPTION_MAX_LEN],
                                .paddle = {.message = options->texts[OPTION_MESSAGE],
                                           .summarize = numbers[OPTION_SUMMARIZE],
                                           .with_dtype = !numbers[OPTION_NO_DTYPE],
                                           .with_shape = !numbers[OPTION_NO_SHAPE],
                                           .with_lod = !numbers[OPTION_NO_LOD],
                                           .with_layout = !numbers[OPTION_NO_LAYOUT]},
                                .style = chosen_style(options),
                                .color = (enum switch_setting)numbers[OPTION_COLOR]};
}
