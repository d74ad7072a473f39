#include "command/options.h"

#include "base/text.h"
#include "command/syntax.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { KIB = 1024, MIB = KIB * KIB };

const struct option_spec OPTION_SPECS[OPTION_COUNT] = {
    [OPTION_PRECISION] = {"precision", TAKES_INTEGER, "N", "digits after the point", 4, 0, 100},
    [OPTION_THRESHOLD] = {"threshold", TAKES_INTEGER, "N",
                          "above this many elements, show only the edges", 1000, 0, INT64_MAX},
    [OPTION_EDGEITEMS] = {"edgeitems", TAKES_INTEGER, "N",
                          "elements at each edge of each dimension", 3, 0, INT32_MAX},
    [OPTION_LINEWIDTH] = {"linewidth", TAKES_INTEGER, "N", "characters in a line", 80, 0,
                          INT32_MAX},
    [OPTION_SCI_MODE] = {"sci-mode", TAKES_CHOICE, "auto|on|off", "scientific notation",
                         SWITCH_AUTO, 0, 0},
    [OPTION_PROFILE] = {"profile", TAKES_CHOICE, "default|short|full",
                        "PyTorch's presets for precision, threshold, edgeitems and linewidth", 0, 0,
                        0},
    [OPTION_MAX_OUTPUT] = {"max-output", TAKES_INTEGER, "BYTES",
                           "cut the output here; K and M may follow", 256L * KIB, 256, 64L * MIB},
    [OPTION_FULL] = {"full", TAKES_CHOICE, "off|on",
                     "whether the debugger's own print shows more than one line", 1, 0, 0},
    [OPTION_STYLE] = {"style", TAKES_CHOICE, "torch|plain|flat|paddle", "how to write the values",
                      STYLE_NATURAL, 0, 0},
    [OPTION_MAX_ELEM] = {"max-elem", TAKES_INTEGER, "N", "flat: elements to show; 0 for all", 20, 0,
                         INT64_MAX},
    [OPTION_MAX_LEN] = {"max-len", TAKES_INTEGER, "N", "flat: characters to show; 0 for all", 100,
                        0, INT64_MAX},
    [OPTION_MESSAGE] = {"message", TAKES_TEXT, "TEXT", "a label to print first", 0, 0, 0},
    [OPTION_SUMMARIZE] = {"summarize", TAKES_INTEGER, "N", "paddle: elements to show; -1 for all",
                          20, -1, INT64_MAX},
    [OPTION_NO_NAME] = {"no-name", TAKES_NOTHING, NULL, "paddle: leave out the name", 0, 0, 0},
    [OPTION_NO_DTYPE] = {"no-dtype", TAKES_NOTHING, NULL, "paddle: leave out the dtype", 0, 0, 0},
    [OPTION_NO_SHAPE] = {"no-shape", TAKES_NOTHING, NULL, "paddle: leave out the shape", 0, 0, 0},
    [OPTION_NO_LOD] = {"no-lod", TAKES_NOTHING, NULL, "paddle: leave out the LoD", 0, 0, 0},
    [OPTION_NO_LAYOUT] = {"no-layout", TAKES_NOTHING, NULL, "paddle: leave out the layout", 0, 0,
                          0},
    [OPTION_FIRST_N] = {"first-n", TAKES_INTEGER, "N", "print only this many passes; -1 for all",
                        -1, -1, INT64_MAX},
    [OPTION_TIMESTAMP] = {"timestamp", TAKES_NOTHING, NULL, "print the time of each pass", 0, 0, 0},
    [OPTION_STATS] = {"stats", TAKES_NOTHING, NULL,
                      "print one line of figures in place of the values", 0, 0, 0},
    [OPTION_STOP_IF] = {"stop-if", TAKES_TEXT, "TEST",
                        "stop the program if any element passes this test of \"tensor find\"", 0, 0,
                        0},
    [OPTION_LOG] = {"log", TAKES_TEXT, "FILE", "add to this file instead of printing", 0, 0, 0},
    [OPTION_NONFINITE] = {"nonfinite", TAKES_NOTHING, NULL,
                          "only tensors that hold a NaN or an infinity", 0, 0, 0},
    [OPTION_DEVICE] = {"device", TAKES_TEXT, "DEVICE",
                       "only tensors on this device: cpu, cuda, cuda:1", 0, 0, 0},
    [OPTION_ONLY_DTYPE] = {"dtype", TAKES_TEXT, "DTYPE", "only tensors of this dtype", 0, 0, 0},
    [OPTION_LIMIT] = {"limit", TAKES_INTEGER, "N", "matches to list", 20, 0, INT64_MAX},
    [OPTION_RTOL] = {"rtol", TAKES_TEXT, "X", "relative tolerance, of the second side (1e-5)", 0, 0,
                     0},
    [OPTION_ATOL] = {"atol", TAKES_TEXT, "X", "absolute tolerance (1e-8)", 0, 0, 0},
    [OPTION_EQUAL_NAN] = {"equal-nan", TAKES_NOTHING, NULL, "let a NaN equal a NaN", 0, 0, 0},
    [OPTION_OUT] = {"out", TAKES_TEXT, "FILE", "write a PNG", 0, 0, 0},
    [OPTION_AS] = {"as", TAKES_CHOICE, "auto|heat|rgb", "the kind of picture", 0, 0, 0},
    [OPTION_COLOR] = {"color", TAKES_CHOICE, "auto|on|off", "colour in the terminal", SWITCH_AUTO,
                      0, 0},
    [OPTION_FORCE] = {"force", TAKES_NOTHING, NULL, "replace the file if it exists", 0, 0, 0},
    [OPTION_THREADS] = {"threads", TAKES_INTEGER, "N",
                        "threads to read with; 0 for one on each processor", 0, 0, 64},
    [OPTION_DTYPE] = {"dtype", TAKES_TEXT, "DTYPE",
                      "EXPR is a raw pointer to elements of this dtype", 0, 0, 0},
    [OPTION_SHAPE] = {"shape", TAKES_TEXT, "SIZES",
                      "EXPR is a raw pointer to this many: 2,3 or 2x3", 0, 0, 0},
    [OPTION_STRIDES] = {"strides", TAKES_TEXT, "STEPS", "a raw pointer's strides, in elements", 0,
                        0, 0},
    [OPTION_FROM_DISK] = {"from-disk", TAKES_NOTHING, NULL,
                          "read a mapped file that the core lacks, as it is now", 0, 0, 0},
    [OPTION_JSON] = {"json", TAKES_NOTHING, NULL, "answer in JSON", 0, 0, 0},
    [OPTION_DEPTH] = {"depth", TAKES_INTEGER, "N", "levels of nodes to show", 16, 1, 1000},
    [OPTION_DOT] = {"dot", TAKES_NOTHING, NULL, "answer in Graphviz's DOT", 0, 0, 0},
};

struct options options_initial(void) {
  struct options options = {0};
  for (int id = 0; id < OPTION_COUNT; id++)
    options.numbers[id] = OPTION_SPECS[id].initial;
  return options;
}

int options_find(const char *name, option_set allowed) {
  for (int id = 0; id < OPTION_COUNT; id++) {
    const char *known = OPTION_SPECS[id].name;
    size_t i = 0;
    while (name[i] && (name[i] == known[i] || (name[i] == '_' && known[i] == '-')))
      i++;
    if (allowed >> id & 1 && !name[i] && !known[i])
      return id;
  }
  return -1;
}

static const char *choice_at(struct arena *arena, const char *choices, int64_t position) {
  for (; choices && position > 0; position--)
    choices = strchr(choices, '|') ? strchr(choices, '|') + 1 : NULL;
  return choices ? arena_copy(arena, choices, strcspn(choices, "|")) : NULL;
}

static int64_t find_choice(struct arena *arena, const char *choices, const char *value) {
  static const char *const PYTHONS[][2] = {{"true", "on"}, {"false", "off"}, {"none", "auto"}, {0}};
  for (size_t i = 0; PYTHONS[i][0]; i++)
    if (strcasecmp(value, PYTHONS[i][0]) == 0)
      value = PYTHONS[i][1];
  const char *choice;
  for (int64_t position = 0; (choice = choice_at(arena, choices, position)); position++)
    if (strcasecmp(choice, value) == 0)
      return position;
  return -1;
}

/* `12`, `1e6`, `inf`; and for bytes, `4K`, `1M`, `1MiB`. */
static bool parse_integer(const char *value, bool is_bytes, int64_t *number) {
  char *end;
  double real = strtod(value, &end);
  if (end == value)
    return false;
  if (is_bytes && *end && strchr("kKmM", *end)) {
    real *= strchr("kK", *end++) ? KIB : MIB;
    end += strcasecmp(end, "iB") == 0 || strcasecmp(end, "B") == 0 ? strlen(end) : 0;
  }
  *number = real >= 0x1p63 ? INT64_MAX : real > -0x1p63 ? (int64_t)real : INT64_MIN;
  return !*end && (real >= 0x1p63 || (double)*number == real);
}

static void apply_profile(struct options *options) {
  static const int64_t PROFILES[][OPTION_LINEWIDTH + 1] = {
      {4, 1000, 3, 80}, {2, 1000, 2, 80}, {4, INT64_MAX, 3, 80}};
  for (int id = OPTION_PRECISION; id <= OPTION_LINEWIDTH; id++)
    if (!(options->given >> id & 1))
      options->numbers[id] = PROFILES[options->numbers[OPTION_PROFILE]][id];
}

bool options_set(struct target *target, struct options *options, enum option_id id,
                 const char *value) {
  const struct option_spec *spec = &OPTION_SPECS[id];
  int64_t number = 1;
  if (spec->takes == TAKES_CHOICE && (number = find_choice(&target->arena, spec->value, value)) < 0)
    return target_refuse(target, "%s takes %s, not \"%s\"", spec->name, spec->value, value);
  if (spec->takes == TAKES_INTEGER && !(parse_integer(value, id == OPTION_MAX_OUTPUT, &number) &&
                                        number >= spec->least && number <= spec->most))
    return spec->most >= INT32_MAX
               ? target_refuse(target,
                               "%s takes a whole number of at least %" PRId64 ", not \"%s\"",
                               spec->name, spec->least, value)
               : target_refuse(
                     target, "%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                     spec->name, spec->least, spec->most, value);
  options->numbers[id] = number;
  options->texts[id] = spec->takes == TAKES_TEXT ? value : NULL;
  options->given |= (option_set)1 << id;
  if (id == OPTION_PROFILE)
    apply_profile(options);
  return true;
}

const char *options_value_text(struct arena *arena, const struct options *options,
                               enum option_id id) {
  if (OPTION_SPECS[id].takes == TAKES_CHOICE)
    return choice_at(arena, OPTION_SPECS[id].value, options->numbers[id]);
  return options->numbers[id] == INT64_MAX ? "inf"
                                           : arena_format(arena, "%" PRId64, options->numbers[id]);
}

/* The next `--name` that starts a word, at or after `from`; else the end of the line. */
static const char *next_option(const char *line, const char *from) {
  for (; *from; from = syntax_skip(from))
    if ((from == line || syntax_is_space(from[-1])) && string_starts_with(from, "--") &&
        from[2] >= 'a' && from[2] <= 'z')
      break;
  return from;
}

const char *options_parse(struct target *target, const char *command, const char *line,
                          option_set allowed, struct options *options) {
  struct arena *arena = &target->arena;
  const char *at = next_option(line, line), *before = string_trim(arena, line, (size_t)(at - line));
  while (*at) {
    at += strlen("--");
    const char *name = arena_copy(arena, at, strcspn(at, "= \t")), *start = at + strlen(name);
    start += *start == '=';
    at = next_option(line, start);
    const char *value = string_trim(arena, start, (size_t)(at - start));
    int id = options_find(name, allowed);
    bool is_flag = id >= 0 && OPTION_SPECS[id].takes == TAKES_NOTHING;
    if (id < 0)
      error_set(&target->error, ERROR_REFUSED,
                "\"tensor %s\" has no option --%s: see \"tensor help %s\"", command, name, command);
    else if (is_flag ? *value != '\0'
                     : !*before && OPTION_SPECS[id].takes != TAKES_TEXT && syntax_find(value, " "))
      error_set(&target->error, ERROR_REFUSED,
                "\"%s\" follows --%s: options go after the expression", value, name);
    else if (!is_flag && !*value)
      error_set(&target->error, ERROR_REFUSED, "--%s needs a value: %s", name,
                OPTION_SPECS[id].value);
    if (!target_ok(target) ||
        !options_set(target, options, (enum option_id)id, syntax_unquote(arena, value)))
      return NULL;
  }
  return before;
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
                                           .with_layout = !numbers[OPTION_NO_LAYOUT]}};
}
