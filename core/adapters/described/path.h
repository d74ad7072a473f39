/* Follows a description's paths on one object: a member path such as `impl->sizes[0]`, or a
 * template argument such as `$1.$3`. */
#pragma once

#include "adapters/described/description.h"
#include "base/attempt.h"
#include "program/containers.h"

/* The state of applying one description to one object. */
struct reading {
  struct program *program;
  const struct description *description;
  struct value object;
  bool is_type_only; /* there is no object: its space is empty */
  /* The first way in which the description does not fit the type. It is kept apart from the
   * request's error, because with no object every read of memory fails. */
  struct error misfit;
};

/* Records a misfit at the line of `node`, unless there is one already. Evaluates to false. */
#define reading_misfit(reading, node, ...)                                                         \
  DESCRIPTION_FAIL(&(reading)->misfit, (reading)->description->file, node, __VA_ARGS__)

static inline bool reading_fits(const struct reading *reading) {
  return reading->misfit.kind == ERROR_NONE;
}

/* For trying one thing after another. A try that does not fit the type is forgotten, with any error
 * that it ran into. A trial may begin only while the description fits. */
struct trial {
  struct reading *reading;
  struct attempt attempt;
};

struct trial trial_begin(struct reading *reading);

/* Returns whether the try fitted. If not, it is forgotten unless it `is_last`. */
bool trial_end(struct trial trial, bool is_last);

/* The rest record a misfit, at the line of `term`, if `path` does not fit the type. They set the
 * request's error if memory cannot be read. Their result is then meaningless but safe to use, so
 * that a caller can follow several paths and check once. */

/* Returns the member of the object that `path` leads to. */
struct value path_value(struct reading *reading, const struct yaml_node *term, const char *path);

/* Returns the type that the template argument `path` stands for. Never null. */
struct type *path_type(struct reading *reading, const struct yaml_node *term, const char *path);

/* A number, with the type that it has in the program. */
struct described_number {
  int64_t value;
  struct type *type; /* never null, but incomplete if it has none */
};

/* Returns the integer that either kind of path leads to. With `may_be_pointer`, a pointer or a
 * smart one gives its address, and a pointer's type. */
struct described_number path_number(struct reading *reading, const struct yaml_node *term,
                                    const char *path, bool may_be_pointer);
