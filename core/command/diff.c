#include "analysis/diff.h"
#include "adapters/npy.h"
#include "command/command.h"
#include "command/words.h"
#include "render/forms/fields.h"
#include "result/describe.h"
#include "tensor/shape.h"

#include <stdlib.h>
#include <string.h>

/* One of the two is set. */
struct side {
  const char *path;
  const struct node *expression;
};

/* Parses the side that `text` starts with. `end` receives the comma after it, or else the end. */
static bool parse_side(struct invocation *invocation, const char *text, struct side *side,
                       const char **end) {
  struct arena *arena = invocation->request->arena;
  *end = words_find(text, ",");
  if (!*end)
    *end = text + strlen(text);
  const char *word = string_trim(arena, text, (size_t)(*end - text));
  if (!*word)
    return command_refuse_usage(invocation);
  const char *path = words_path(arena, word);
  if (string_ends_with(path, ".npy")) {
    side->path = path;
    return true;
  }
  /* An expression may go on past that comma, as a template's arguments do. */
  struct grammar grammar = evaluate_grammar(&invocation->scope);
  struct token rest;
  side->expression = parse_start(&grammar, text, &rest);
  if (!side->expression)
    return false;
  *end = rest.start;
  if (rest.kind == TOKEN_END || token_is(rest, ","))
    return true;
  if (rest.kind == TOKEN_NAME && !words_find(rest.start, ",")) /* as in `diff a b` */
    return command_refuse_usage(invocation);
  return parse_refuse_token(invocation->request, invocation->arguments, rest);
}

static bool parse_sides(struct invocation *invocation, struct side *left, struct side *right) {
  const char *end;
  if (!parse_side(invocation, invocation->arguments, left, &end))
    return false;
  if (*end != ',')
    return command_refuse_usage(invocation);
  if (!parse_side(invocation, end + 1, right, &end))
    return false;
  if (*end == ',')
    return command_refuse_usage(invocation);
  return true;
}

/* Returns a copy, which may be broadcast. */
static struct tensor *read_side(struct invocation *invocation, struct side side) {
  struct request *request = invocation->request;
  const struct tensor *tensor =
      side.path ? npy_open(request, side.path) : command_side(invocation, side.expression);
  if (!tensor)
    return NULL;
  const struct tensor *dense = tensor_require_dense(request, tensor);
  return dense ? tensor_copy(request, dense) : NULL;
}

/* Leaves `tolerance` as it is if the option was not given. */
static bool read_tolerance(struct invocation *invocation, enum option_id id, double *tolerance) {
  const char *text = invocation->options.texts[id];
  if (!text)
    return true;
  char *end;
  *tolerance = strtod(text, &end);
  if (*end == '\0' && *tolerance >= 0)
    return true;
  return request_refuse(invocation->request, "%s takes a number of at least 0, not \"%s\"",
                        OPTION_SPECS[id].name, text);
}

static bool broadcast_together(struct request *request, struct tensor *left, struct tensor *right) {
  int rank = left->rank;
  int64_t sizes[RANK_LIMIT];
  memcpy(sizes, left->sizes, sizeof sizes);
  if (!shape_broadcast(&rank, sizes, right->rank, right->sizes))
    return request_refuse(request, "the shapes %s and %s cannot be broadcast together",
                          shape_text(request->arena, left->rank, left->sizes),
                          shape_text(request->arena, right->rank, right->sizes));
  tensor_broadcast(left, rank, sizes);
  tensor_broadcast(right, rank, sizes);
  return tensor_require_values(request, left); /* there may now be too many to count */
}

static void describe_difference(struct invocation *invocation, const struct tensor *tensor,
                                const struct difference *difference) {
  struct request *request = invocation->request;
  struct result *result = invocation->result;
  struct location first = {.position = difference->first_mismatch};
  struct location largest = {.position = difference->largest_at};
  result_add_flag(result, "close", difference->mismatched == 0);
  result_add_integer(result, "count", difference->count);
  result_add_integer(result, "mismatched", difference->mismatched);
  describe_index(request, result, "first_mismatch", tensor, difference->mismatched ? &first : NULL);
  if (difference->count > 0)
    result_add_real(result, "max_abs", difference->largest);
  else
    result_add_null(result, "max_abs");
  describe_index(request, result, "max_abs_index", tensor, difference->count ? &largest : NULL);
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  struct side left_side = {0};
  struct side right_side = {0};
  if (!parse_sides(invocation, &left_side, &right_side))
    return false;
  struct tensor *left = read_side(invocation, left_side);
  if (!left)
    return false;
  struct tensor *right = read_side(invocation, right_side);
  if (!right || !command_check_sides(invocation))
    return false;

  struct tolerance tolerance = {
      .relative = 1e-5, .absolute = 1e-8, .equal_nan = command_has(invocation, OPTION(EQUAL_NAN))};
  if (!read_tolerance(invocation, OPTION_RTOL, &tolerance.relative) ||
      !read_tolerance(invocation, OPTION_ATOL, &tolerance.absolute))
    return false;
  struct difference difference;
  if (!broadcast_together(request, left, right) ||
      !diff_run(request, left, right, tolerance, command_threads(invocation), &difference))
    return false;
  describe_difference(invocation, left, &difference);
  return true;
}

const struct command diff_command = {
    .name = "diff",
    .arguments = "EXPR, EXPR",
    .summary = "Compare two tensors as torch.allclose does",
    .details = "Either side may be a .npy file. Shapes are broadcast, dtypes may differ, and the "
               "arithmetic is\n"
               "in float64. If a NaN is a mismatch, max_abs is nan and max_abs_index is where.",
    .options = OPTION(RTOL) | OPTION(ATOL) | OPTION(EQUAL_NAN) | OPTION(JSON) | OPTION(THREADS) |
               READING_OPTIONS,
    .run = run,
    .form = form_fields,
};
