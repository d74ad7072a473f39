#include "analysis/diff.h"
#include "adapters/npy.h"
#include "command/subject.h"
#include "command/syntax.h"
#include "tensor/shape.h"

#include <stdlib.h>
#include <string.h>

static struct tensor *read_side(struct request *request, const char *text) {
  struct target *target = request->target;
  const char *path = syntax_path(&target->arena, text);
  const struct tensor *tensor =
      string_ends_with(path, ".npy") ? npy_open(target, path) : subject_side(request, text);
  tensor = tensor ? pieces_require_dense(target, tensor) : NULL;
  return tensor ? tensor_copy(target, tensor) : NULL;
}

static bool read_tolerance(struct request *request, enum option_id id, double *tolerance) {
  const char *text = request->options.texts[id];
  char *end = NULL;
  if (text)
    *tolerance = strtod(text, &end);
  return !text || (!*end && *tolerance >= 0) ||
         target_refuse(request->target, "%s takes a number of at least 0, not \"%s\"",
                       OPTION_SPECS[id].name, text);
}

static bool broadcast_together(struct target *target, struct tensor *left, struct tensor *right) {
  int rank = left->rank;
  int64_t sizes[RANK_LIMIT];
  memcpy(sizes, left->sizes, sizeof sizes);
  if (!shape_broadcast(&rank, sizes, right->rank, right->sizes))
    return target_refuse(target, "the shapes %s and %s cannot be broadcast together",
                         shape_text(&target->arena, left->rank, left->sizes),
                         shape_text(&target->arena, right->rank, right->sizes));
  return tensor_broadcast(left, rank, sizes) && tensor_broadcast(right, rank, sizes) &&
         pieces_require(target, left);
}

static bool run(struct request *request) {
  struct target *target = request->target;
  struct words sides = syntax_split(&target->arena, request->arguments, ',');
  if (sides.count != 2)
    return request_refuse_usage(request);
  struct tolerance tolerance = {1e-5, 1e-8, request_has(request, OPTION(EQUAL_NAN))};
  struct tensor *left = read_side(request, sides.items[0]),
                *right = left ? read_side(request, sides.items[1]) : NULL;
  struct difference difference;
  if (!right || !subject_check_sides(request) ||
      !read_tolerance(request, OPTION_RTOL, &tolerance.relative) ||
      !read_tolerance(request, OPTION_ATOL, &tolerance.absolute) ||
      !broadcast_together(target, left, right) ||
      !diff_run(target, left, right, tolerance, request_threads(request), &difference))
    return false;
  AUTO_JSON json_object *report = json_object_new_object();
  json_object_object_add(report, "close", json_object_new_boolean(difference.mismatched == 0));
  json_object_object_add(report, "count", json_object_new_int64(difference.count));
  json_object_object_add(report, "mismatched", json_object_new_int64(difference.mismatched));
  json_object_object_add(
      report, "first_mismatch",
      difference.mismatched
          ? request_report_index(request, left, (struct location){0, difference.first_mismatch})
          : NULL);
  json_object_object_add(report, "max_abs",
                         difference.count ? json_real(&target->arena, difference.largest) : NULL);
  json_object_object_add(
      report, "max_abs_index",
      difference.count
          ? request_report_index(request, left, (struct location){0, difference.largest_at})
          : NULL);
  return request_report(request, report);
}

const struct command diff_command = {
    "diff",
    "EXPR, EXPR",
    "Compare two tensors as torch.allclose does",
    "Either side may be a .npy file. Shapes are broadcast, dtypes may differ, and the arithmetic "
    "is\n"
    "in float64. If a NaN is a mismatch, max_abs is nan and max_abs_index is where.",
    OPTION(RTOL) | OPTION(ATOL) | OPTION(EQUAL_NAN) | OPTION(JSON) | OPTION(THREADS) |
        READING_OPTIONS,
    run};
