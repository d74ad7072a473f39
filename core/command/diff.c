#include "analysis/diff.h"
#include "adapters/files/stored.h"
#include "command/command.h"
#include "command/words.h"
#include "render/forms/fields.h"
#include "result/describe.h"
#include "tensor/shape.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One of the two is set. */
struct side {
  struct stored_tensor file;
  const struct node *expression;
};

/* A member may be called `pt` too, so the file must exist. */
static bool is_pickle(const char *path) {
  return (string_has_ending(path, ".pt") || string_has_ending(path, ".pth") ||
          string_has_ending(path, ".ckpt") || string_has_ending(path, ".pkl")) &&
         access(path, F_OK) == 0;
}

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
  if (stored_parse(arena, path, &side->file))
    return true;
  if (is_pickle(path))
    return request_refuse(
        invocation->request,
        "%s is a pickle, which only Python can read: save it as .safetensors, .npz "
        "or .npy",
        path);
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

/* Returns whether --key has served. `tensor save` makes an expression's text its key. */
static bool choose_key(const struct invocation *invocation, struct side *side,
                       const struct side *other) {
  if (!side->file.path || !stored_has_keys(&side->file) || side->file.key.given)
    return false;
  side->file.key.given = invocation->options.texts[OPTION_KEY];
  side->file.key.likely = other->expression ? other->expression->text : other->file.key.given;
  return true;
}

static bool choose_keys(struct invocation *invocation, struct side *left, struct side *right) {
  bool serves_left = choose_key(invocation, left, right);
  bool serves_right = choose_key(invocation, right, left);
  if (command_has(invocation, OPTION(KEY)) && !serves_left && !serves_right)
    return request_refuse(invocation->request,
                          "--key is for a .npz or .safetensors file that has no :KEY after it");
  return true;
}

/* Returns a copy, which may be broadcast. */
static struct tensor *read_side(struct invocation *invocation, struct side side) {
  struct request *request = invocation->request;
  const struct tensor *tensor =
      side.file.path ? stored_open(request, &side.file) : command_side(invocation, side.expression);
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
                                bool are_integers, const struct difference *difference) {
  struct request *request = invocation->request;
  struct result *result = invocation->result;
  struct location first = {.position = difference->first_mismatch};
  struct location largest = {.position = difference->largest_at};
  result_add_flag(result, "close", difference->mismatched == 0);
  result_add_integer(result, "count", difference->count);
  result_add_integer(result, "mismatched", difference->mismatched);
  describe_index(request, result, "first_mismatch", tensor, difference->mismatched ? &first : NULL);
  bool would_be_rounded =
      difference->largest > EXACT_INTEGER_LIMIT && difference->largest <= UINT64_MAX;
  if (difference->count == 0)
    result_add_null(result, "max_abs");
  else if (are_integers && would_be_rounded)
    result_add_unsigned(result, "max_abs", (uint64_t)difference->largest);
  else
    result_add_real(result, "max_abs", (double)difference->largest);
  describe_index(request, result, "max_abs_index", tensor, difference->count ? &largest : NULL);
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  struct side left_side = {0};
  struct side right_side = {0};
  if (!parse_sides(invocation, &left_side, &right_side) ||
      !choose_keys(invocation, &left_side, &right_side))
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
  bool are_integers =
      number_is_integer(tensor_number_kind(left)) && number_is_integer(tensor_number_kind(right));
  describe_difference(invocation, left, are_integers, &difference);
  return true;
}

const struct command diff_command = {
    .name = "diff",
    .arguments = "EXPR, EXPR",
    .summary = "Compare two tensors as torch.allclose does",
    .details =
        "Either side may be a .npy file, or FILE:KEY of a .npz or .safetensors file. Shapes are\n"
        "broadcast, and dtypes may differ. The arithmetic is in float64, and exact for integers.\n"
        "If a NaN is a mismatch, max_abs is nan and max_abs_index is where.",
    .options = OPTION(KEY) | OPTION(RTOL) | OPTION(ATOL) | OPTION(EQUAL_NAN) | OPTION(JSON) |
               OPTION(THREADS) | READING_OPTIONS,
    .run = run,
    .form = form_fields,
};
