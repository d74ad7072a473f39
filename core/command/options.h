/* The options of all commands, in one table. Debuggers use getopt's globals, and an expression
 * must reach us unsplit, so the parsing is our own. */
#pragma once

#include "base/request.h"
#include "render/options.h"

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
  OPTION_DAMAGED,
  OPTION_DEVICE,
  OPTION_ONLY_DTYPE,
  OPTION_GROUP,
  OPTION_ALL,
  OPTION_NO_NAMES,
  OPTION_LIMIT,
  OPTION_KEY,
  OPTION_RTOL,
  OPTION_ATOL,
  OPTION_EQUAL_NAN,
  OPTION_OUT,
  OPTION_AS,
  OPTION_COLOR,
  OPTION_FORCE,
  OPTION_PARTIAL,
  OPTION_DIGESTS,
  OPTION_DEPTH,
  OPTION_DOT,
  OPTION_JSON,
  OPTION_THREADS,
  OPTION_DTYPE,
  OPTION_SHAPE,
  OPTION_STRIDES,
  OPTION_FROM_DISK,
  OPTION_GPU_CORE,
  OPTION_GPU_LIVE,
  OPTION_COUNT
};

/* A bit for each option. */
typedef uint64_t option_set;

static inline option_set option_bit(enum option_id id) {
  return (option_set)1 << id;
}

#define OPTION(name) ((option_set)1 << OPTION_##name)
#define PRINT_OPTIONS                                                                              \
  (OPTION(PRECISION) | OPTION(THRESHOLD) | OPTION(EDGEITEMS) | OPTION(LINEWIDTH) |                 \
   OPTION(SCI_MODE) | OPTION(PROFILE) | OPTION(MAX_OUTPUT))
#define FLAT_OPTIONS (OPTION(MAX_ELEM) | OPTION(MAX_LEN))
#define PADDLE_OPTIONS                                                                             \
  (OPTION(SUMMARIZE) | OPTION(NO_NAME) | OPTION(NO_DTYPE) | OPTION(NO_SHAPE) | OPTION(NO_LOD) |    \
   OPTION(NO_LAYOUT))
#define STYLE_OPTIONS (OPTION(STYLE) | OPTION(MESSAGE) | FLAT_OPTIONS | PADDLE_OPTIONS)
#define RAW_OPTIONS (OPTION(DTYPE) | OPTION(SHAPE) | OPTION(STRIDES))
#define READING_OPTIONS (RAW_OPTIONS | OPTION(FROM_DISK))
/* Those whose defaults `tensor config` changes. */
#define SETTINGS                                                                                   \
  (PRINT_OPTIONS | OPTION(FULL) | OPTION(THREADS) | OPTION(GPU_CORE) | OPTION(GPU_LIVE))

struct option_spec {
  const char *name;
  enum { TAKES_NOTHING, TAKES_INTEGER, TAKES_CHOICE, TAKES_TEXT } takes;
  const char *value; /* its placeholder in help; for a choice, the choices: `a|b` */
  const char *help;
  int64_t initial;
  int64_t least, most; /* of an integer */
};

extern const struct option_spec OPTION_SPECS[OPTION_COUNT];

struct options {
  option_set given;
  int64_t numbers[OPTION_COUNT];   /* a flag is 0 or 1, and a choice is its position */
  const char *texts[OPTION_COUNT]; /* null unless it takes text and was given */
};

/* Returns every option at its initial value, with none given. */
struct options options_initial(void);

enum { NO_SUCH_OPTION = -1 };

/* Returns the one among `allowed` that has this name, in which an underscore counts as a hyphen. */
int options_find(const char *name, option_set allowed);

/* Checks and stores one option's value, or fails. A text is not copied. A profile also sets the
 * four options that it stands for, unless they were given. */
bool options_set(struct request *request, struct options *options, enum option_id id,
                 const char *value);

/* Returns the value of an integer or a choice, as a user would type it. */
const char *options_value_text(struct arena *arena, const struct options *options,
                               enum option_id id);

/* Stores the options that end `line`, and returns what stands before them, trimmed. Returns null,
 * with an error, for one that is not `allowed` or has a wrong value. `command` is for messages. */
const char *options_parse(struct request *request, const char *command, const char *line,
                          option_set allowed, struct options *options);

/* Returns the options in the form that render/ takes. The style is the one that was named, or else
 * the one whose own options were given. */
struct print_options options_for_printing(const struct options *options);
