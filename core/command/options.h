/* The options of all commands, in one table. Debuggers use getopt's globals, and an expression
 * must reach us unsplit, so the parsing is our own. */
#pragma once

#include "render/options.h"
#include "target/target.h"

enum option_id {
  OPTION_PRECISION,
  OPTION_THRESHOLD,
  OPTION_EDGEITEMS,
  OPTION_LINEWIDTH,
  OPTION_SCI_MODE,
  OPTION_PROFILE,
  OPTION_MAX_OUTPUT,
  OPTION_FULL,
  OPTION_STYLE,
  OPTION_MAX_ELEM,
  OPTION_MAX_LEN,
  OPTION_MESSAGE,
  OPTION_SUMMARIZE,
  OPTION_NO_NAME,
  OPTION_NO_DTYPE,
  OPTION_NO_SHAPE,
  OPTION_NO_LOD,
  OPTION_NO_LAYOUT,
  OPTION_FIRST_N,
  OPTION_TIMESTAMP,
  OPTION_STATS,
  OPTION_STOP_IF,
  OPTION_LOG,
  OPTION_NONFINITE,
  OPTION_DEVICE,
  OPTION_ONLY_DTYPE,
  OPTION_LIMIT,
  OPTION_RTOL,
  OPTION_ATOL,
  OPTION_EQUAL_NAN,
  OPTION_OUT,
  OPTION_AS,
  OPTION_COLOR,
  OPTION_FORCE,
  OPTION_DEPTH,
  OPTION_DOT,
  OPTION_JSON,
  OPTION_THREADS,
  OPTION_DTYPE,
  OPTION_SHAPE,
  OPTION_STRIDES,
  OPTION_FROM_DISK,
  OPTION_COUNT
};

typedef uint64_t option_set;
#define OPTION(name) ((option_set)1 << OPTION_##name)
#define PRINT_OPTIONS                                                                              \
  (OPTION(PRECISION) | OPTION(THRESHOLD) | OPTION(EDGEITEMS) | OPTION(LINEWIDTH) |                 \
   OPTION(SCI_MODE) | OPTION(PROFILE) | OPTION(MAX_OUTPUT))
#define SETTINGS (PRINT_OPTIONS | OPTION(FULL) | OPTION(THREADS))
#define RAW_OPTIONS (OPTION(DTYPE) | OPTION(SHAPE) | OPTION(STRIDES))
#define READING_OPTIONS (RAW_OPTIONS | OPTION(FROM_DISK))

/* In the order of --style's choices. The natural one depends on the tensor. */
enum style { STYLE_NATURAL = -1, STYLE_TORCH, STYLE_PLAIN, STYLE_FLAT, STYLE_PADDLE };

struct option_spec {
  const char *name;
  enum { TAKES_NOTHING, TAKES_INTEGER, TAKES_CHOICE, TAKES_TEXT } takes;
  const char *value; /* its placeholder in help; for a choice, the choices: `a|b` */
  const char *help;
  int64_t initial, least, most;
};

extern const struct option_spec OPTION_SPECS[OPTION_COUNT];

struct options {
  option_set given;
  int64_t numbers[OPTION_COUNT]; /* a flag is 0 or 1, a choice its position */
  const char *texts[OPTION_COUNT];
};

struct options options_initial(void);

/* -1 if it is not in `allowed`. An underscore counts as a hyphen. */
int options_find(const char *name, option_set allowed);

/* Checks and stores one option's value. A profile sets the four options that it stands for,
 * unless they were given. */
bool options_set(struct target *target, struct options *options, enum option_id id,
                 const char *value);
const char *options_value_text(struct arena *arena, const struct options *options,
                               enum option_id id);

/* Takes the options off the end of `line`, and returns what stands before them; null on error. */
const char *options_parse(struct target *target, const char *command, const char *line,
                          option_set allowed, struct options *options);

struct print_options options_for_printing(const struct options *options);
