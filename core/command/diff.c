#include "analysis/diff.h"
#include "adapters/files/stored.h"
#include "command/command.h"
#include "command/state_diff.h"
#include "command/words.h"
#include "render/forms/fields.h"
#include "tensor/dense_parts.h"
#include "tensor/shape.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct side {
  const char *text;
  /* One of these two is set. */
  struct stored_tensor file;
  const struct node *expression;
  struct tensors tensors; /* what the expression gives, or the file as a whole */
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
  side->text = word;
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
    return request_refuse(invocation->request,
                          "usage: tensor diff EXPR, EXPR: put a comma after %s",
                          side->expression->text);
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

static bool evaluate_side(struct invocation *invocation, struct side *side) {
  return !side->expression || command_tensors(invocation, side->expression, true, &side->tensors);
}

/* Returns a copy, which may be broadcast. */
static struct tensor *read_side(struct request *request, const struct side *side) {
  const struct tensor *tensor =
      side->file.path ? stored_open(request, &side->file) : side->tensors.one;
  if (!tensor)
    return NULL;
  const struct tensor *dense = tensor_require_dense(request, tensor);
  return dense ? tensor_copy(request, dense) : NULL;
}

/* A file is taken whole if the other side is a state, or if both files have several tensors. */
static bool open_states(struct request *request, struct side *left, struct side *right) {
  bool has_state = left->tensors.state || right->tensors.state;
  bool are_files = stored_is_whole_state(&left->file) && stored_is_whole_state(&right->file);
  if (!has_state && !are_files)
    return true;
  struct side *sides[] = {left, right};
  for (int i = 0; i < 2; i++) {
    if (stored_is_whole_state(&sides[i]->file))
      sides[i]->tensors.state = stored_open_state(request, &sides[i]->file);
    if (!sides[i]->tensors.state)
      return request_refuse(request,
                            "%s has many tensors, so the other side must too: give a whole "
                            ".safetensors file, a module, an optimizer, a dict or a list",
                            sides[1 - i]->text);
  }
  if (are_files &&
      (left->tensors.state->tensors.count == 1 || right->tensors.state->tensors.count == 1))
    left->tensors.state = right->tensors.state = NULL;
  return true;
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

static bool read_tolerances(struct invocation *invocation, struct tolerance *tolerance) {
  return read_tolerance(invocation, OPTION_RTOL, &tolerance->relative) &&
         read_tolerance(invocation, OPTION_ATOL, &tolerance->absolute);
}

static bool compare_tensors(struct invocation *invocation, const struct side *left_side,
                            const struct side *right_side) {
  struct request *request = invocation->request;
  struct tensor *left = read_side(request, left_side);
  struct tensor *right = left ? read_side(request, right_side) : NULL;
  struct tolerance tolerance = {
      .relative = 1e-5, .absolute = 1e-8, .equal_nan = command_has(invocation, OPTION(EQUAL_NAN))};
  struct difference difference;
  if (!right || !command_check_sides(invocation) || !read_tolerances(invocation, &tolerance) ||
      !broadcast_together(request, left, right) ||
      !diff_run(request, left, right, tolerance, command_means(invocation), &difference))
    return false;
  result_add_flag(invocation->result, "close", difference.mismatched == 0);
  diff_describe(request, invocation->result, left, right, &difference);
  return true;
}

static bool run(struct invocation *invocation) {
  struct side left = {0};
  struct side right = {0};
  if (!parse_sides(invocation, &left, &right) || !choose_keys(invocation, &left, &right) ||
      !evaluate_side(invocation, &left) || !evaluate_side(invocation, &right) ||
      !open_states(invocation->request, &left, &right))
    return false;
  if (!left.tensors.state)
    return compare_tensors(invocation, &left, &right);
  /* The question is what has changed, however little. */
  struct tolerance tolerance = {.equal_nan = true};
  return command_check_sides(invocation) && read_tolerances(invocation, &tolerance) &&
         state_diff_describe(invocation, (struct named_state){left.tensors.state, left.text},
                             (struct named_state){right.tensors.state, right.text}, tolerance);
}

const struct command diff_command = {
    .name = "diff",
    .arguments = "EXPR, EXPR",
    .summary = "Compare two tensors as torch.allclose does, or a model with a checkpoint",
    .details =
        "Either side may be a .npy file, or FILE:KEY of a .npz or .safetensors file. Shapes are\n"
        "broadcast, and dtypes may differ. The arithmetic is in float64, and exact for integers.\n"
        "If a NaN is a mismatch, max_abs is nan and max_abs_index is where.\n"
        "A module, an optimizer, a dict, a list or a whole .safetensors file is compared with\n"
        "another key by key. Then both tolerances start at 0, and a NaN equals a NaN.",
    .options = OPTION(LIMIT) | OPTION(KEY) | OPTION(RTOL) | OPTION(ATOL) | OPTION(EQUAL_NAN) |
               OPTION(JSON) | OPTION(THREADS) | READING_OPTIONS,
    .run = run,
    .form = form_fields,
};
