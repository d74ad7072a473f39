#include "command/explanation.h"

#include "analysis/stats.h"
#include "base/attempt.h"
#include "diagnosis/backward.h"
#include "diagnosis/origin.h"
#include "render/header.h"
#include "result/describe.h"

#include <inttypes.h>

struct explaining {
  struct invocation *invocation;
  struct arena *arena;
  struct names *names;
  struct evidence evidence;
  struct result *record, *remarks, *nodes;
};

#define add_remark(explaining, ...)                                                                \
  result_add_text((explaining)->remarks, NULL, arena_format((explaining)->arena, __VA_ARGS__))

static void conclude(const struct explaining *explaining, const char *verdict,
                     const char *summary) {
  result_add_text(explaining->record, "verdict", verdict);
  result_add_text(explaining->record, "summary", summary);
}

/* ---- Words for tensors and nodes */

static const struct tensor *read_tensor(const struct explaining *explaining, uint64_t object) {
  const struct evidence *evidence = &explaining->evidence;
  return tensor_absorb_error(evidence->program->request,
                             evidence->family->read(evidence->program, object));
}

static const char *tensor_words(const struct explaining *explaining, uint64_t object) {
  bool is_own;
  const char *name = origin_name_of(explaining->names, object, &is_own);
  if (name)
    return is_own ? name : arena_format(explaining->arena, "a view of %s", name);
  const struct tensor *tensor = read_tensor(explaining, object);
  struct text words = text_create(explaining->arena);
  text_add(&words, "the ");
  if (tensor->dtype) {
    text_add(&words, tensor->dtype->name);
    header_add_sizes(&words, tensor, ", ", SIZE_MAX);
  }
  text_format(&words, "%s at 0x%" PRIx64, tensor->dtype ? "" : "tensor", object);
  return words.data;
}

static const char *holding_words(struct explaining *explaining, uint64_t object) {
  return nonfinite_words(explaining->arena, evidence_count(&explaining->evidence, object));
}

static const char *node_words(const struct explaining *explaining, int place) {
  const struct walked_node *node = &explaining->evidence.graph.nodes[place];
  const char *where = names_place_of(explaining->names, node->address);
  return where ? arena_format(explaining->arena, "%s (%s)", node->name, where) : node->name;
}

static void describe_row(struct explaining *explaining, struct result *row, uint64_t object) {
  const struct tensor *tensor = read_tensor(explaining, object);
  const struct nonfinite_count *count = evidence_count(&explaining->evidence, object);
  struct label label = names_label(explaining->names, object);
  bool is_own;
  const char *name = origin_name_of(explaining->names, object, &is_own);
  result_add_address(row, "address", object);
  result_add_text(row, "name", label.name);
  result_add_text(row, "holder", label.holder);
  result_add_text(row, "view_of", is_own ? NULL : name);
  result_add_text(row, "problem", tensor_problem(tensor));
  result_add_text(row, "dtype", tensor->dtype ? tensor->dtype->name : NULL);
  describe_shape(row, tensor);
  nonfinite_describe(row, count);
  if (count->has_range) {
    result_add_real(row, "min", count->least);
    result_add_real(row, "max", count->most);
  }
  result_add_tensor(result_details(row), "tensor", tensor);
}

/* Lists them all in the result, and returns words for them that leave out the middle of a long run.
 */
static const char *describe_nodes(const struct explaining *explaining, const struct array *places) {
  enum { AT_EACH_END = 3, BOTH_ENDS = 2 * AT_EACH_END };
  struct text words = text_create(explaining->arena);
  const char *last_place = NULL;
  for (size_t i = 0; i < places->count; i++) {
    const struct walked_node *node = &explaining->evidence.graph.nodes[((int *)places->items)[i]];
    const char *place = names_place_of(explaining->names, node->address);
    struct result *row = result_add_record(explaining->nodes, NULL);
    result_add_address(row, "address", node->address);
    result_add_text(row, "name", node->name);
    result_add_text(row, "place", place);
    bool is_left_out =
        places->count > BOTH_ENDS + 1 && i >= AT_EACH_END && i < places->count - AT_EACH_END;
    if (is_left_out && i == AT_EACH_END)
      text_format(&words, ", %zu more", places->count - BOTH_ENDS);
    if (is_left_out)
      continue;
    text_format(&words, "%s%s", i > 0 ? ", " : "", node->name);
    if (place && !string_equals(place, last_place))
      text_format(&words, " (%s)", place);
    last_place = place;
  }
  return words.data;
}

/* ---- The forward pass */

static void explain_by_tensor(struct explaining *explaining, const struct origin *origin) {
  bool is_leaf = origin->kind == ORIGIN_LEAF;
  bool is_doubtful = is_leaf && explaining->evidence.leaves_may_have_changed;
  describe_row(explaining, result_add_record(explaining->record, "culprit"), origin->tensor);
  struct array taker = array_create(explaining->arena, sizeof(int));
  array_append(&taker, &origin->taker, 1);
  describe_nodes(explaining, &taker);
  conclude(explaining, is_leaf ? "leaf" : "input",
           arena_format(explaining->arena, "It %s %s, which has %s%s",
                        is_doubtful ? "may have come from" : "came from",
                        tensor_words(explaining, origin->tensor),
                        holding_words(explaining, origin->tensor),
                        is_leaf ? ""
                                : arena_format(explaining->arena, " and was an input of %s",
                                               node_words(explaining, origin->taker))));
  if (origin->other_bad_leaves > 0)
    add_remark(explaining, "%zu other lea%s used later, %s not finite either",
               origin->other_bad_leaves, origin->other_bad_leaves == 1 ? "f," : "ves,",
               origin->other_bad_leaves == 1 ? "is" : "are");
}

/* Integers are always finite, and so are no witnesses. But labels that are all ignored, or a count
 * of 0, may be the very cause. */
static void remark_on_integers(struct explaining *explaining, uint64_t object) {
  struct invocation *invocation = explaining->invocation;
  const struct tensor *tensor = read_tensor(explaining, object);
  if (tensor->reason || !tensor->dtype ||
      (tensor_number_kind(tensor) != NUMBER_SIGNED &&
       tensor_number_kind(tensor) != NUMBER_UNSIGNED))
    return;
  struct stats stats;
  struct attempt attempt = attempt_begin(invocation->request);
  stats_compute(invocation->request, tensor, command_means(invocation), &stats);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND) || stats.moments.finite == 0)
    return;
  const char *words = tensor_words(explaining, object);
  if (stats.moments.min == stats.moments.max)
    add_remark(explaining, "That node was also given %s, in which every element is %.0Lf", words,
               stats.moments.min);
  else
    add_remark(explaining, "That node was also given %s, with values from %.0Lf to %.0Lf", words,
               stats.moments.min, stats.moments.max);
}

static void remark_on_constants(struct explaining *explaining, int place) {
  enum { TENSOR_LIMIT = 8 };
  const struct examined_node *node = &explaining->evidence.nodes[place];
  if (node->is_users) /* what it has saved may be its own work */
    return;
  for (size_t i = 0; i < node->saved_count && i < TENSOR_LIMIT; i++)
    if (node->saved[i].is_constant)
      remark_on_integers(explaining, node->saved[i].object);
}

static void explain_by_nodes(struct explaining *explaining, const struct origin *origin,
                             const char *label) {
  bool is_one = origin->suspects.count == 1;
  const char *suspects = describe_nodes(explaining, &origin->suspects);
  const char *latest = origin->has_unknown_leaf ? "It began no later than" : "It began at";
  conclude(explaining, is_one && !origin->has_unknown_leaf ? "node" : "span",
           arena_format(explaining->arena, "%s %s%s", latest, is_one ? "" : "one of ", suspects));
  if (origin->tensor)
    describe_row(explaining, result_add_record(explaining->record, "first_bad"), origin->tensor);
  if (is_one)
    remark_on_constants(explaining, *(const int *)origin->suspects.items);
  if (!is_one && !explaining->evidence.is_released)
    add_remark(explaining, "Nothing was saved between those nodes, so which one cannot be told");
  if (origin->has_unseen_input)
    add_remark(explaining,
               "It may also have come with an input of %s that needs no gradient, and "
               "was not saved",
               is_one ? "that node" : "theirs");
  if (origin->other_bad_leaves > 0)
    add_remark(
        explaining,
        "%zu leaves are not finite now, but a step since the backward pass would do that, so "
        "none is blamed for %s",
        origin->other_bad_leaves, label);
  if (origin->mask != NO_NODE)
    add_remark(
        explaining,
        "%s applies a mask, whose -inf is not blamed; but a softmax makes NaNs of a row that "
        "is all masked",
        explaining->evidence.graph.nodes[origin->mask].name);
}

static void describe_last_finite(struct explaining *explaining, const struct origin *origin) {
  struct result *rows = result_add_list(explaining->record, "last_finite");
  const uint64_t *finite = origin->finite.items;
  const struct census *census = explaining->names ? explaining->names->heap->census : NULL;
  for (int wants_parameters = 0; wants_parameters <= 1; wants_parameters++) {
    for (size_t i = 0; i < origin->finite.count; i++) {
      const struct census_entry *entry = census ? census_find(census, finite[i]) : NULL;
      if ((entry && entry->is_parameter) == wants_parameters)
        describe_row(explaining, result_add_record(rows, NULL), finite[i]);
    }
  }
}

static void remark_on_changes(struct explaining *explaining, const struct origin *origin) {
  enum { REMARK_LIMIT = 2 };
  struct result *rows = result_add_list(explaining->record, "changed");
  for (size_t i = 0; i < origin->changed.count; i++) {
    const struct changed_tensor *changed = (const struct changed_tensor *)origin->changed.items + i;
    const char *now = holding_words(explaining, changed->object);
    describe_row(explaining, result_add_record(rows, NULL), changed->object);
    if (i < REMARK_LIMIT)
      add_remark(explaining, "Not counted: %s, which was changed in place after %s saved it%s%s",
                 tensor_words(explaining, changed->object),
                 explaining->evidence.graph.nodes[changed->saver].name,
                 *now ? ", and now has " : "", now);
  }
}

static void explain_forward(struct explaining *explaining, uint64_t subject, const char *label) {
  struct origin origin = origin_find(&explaining->evidence, subject, explaining->names);
  if (origin.kind == ORIGIN_NODES)
    explain_by_nodes(explaining, &origin, label);
  else if (origin.kind != ORIGIN_MASK)
    explain_by_tensor(explaining, &origin);
  else
    conclude(explaining, "mask",
             arena_format(explaining->arena, "It is only -inf, as from a mask that %s applies",
                          node_words(explaining, origin.mask)));
  describe_last_finite(explaining, &origin);
  remark_on_changes(explaining, &origin);
  if (explaining->evidence.is_released)
    add_remark(explaining, "Saved tensors are gone, as after a backward pass or with "
                           "checkpointing, and the leaves may have changed since");
}

/* ---- The backward pass */

static bool gather(struct explaining *explaining, const struct tensor *tensor) {
  struct invocation *invocation = explaining->invocation;
  return evidence_gather(invocation->program, tensor,
                         explaining->names ? explaining->names->heap->census : NULL, WHOLE_GRAPH,
                         command_threads(invocation), &explaining->evidence);
}

static bool has_leaf(const struct graph *graph, uint64_t leaf) {
  for (int i = 0; i < graph->count; i++)
    if (graph->nodes[i].leaf_address == leaf)
      return true;
  return false;
}

/* Gathers the evidence of the latest graph that a named tensor has, and that leads to the leaf.
 * Returns that tensor, or null. */
static const struct census_entry *
gather_behind_gradient(struct explaining *explaining, const struct census *census, uint64_t leaf) {
  enum { TRIES = 4 };
  struct array latest_first = evidence_latest_first(census);
  int tries = 0;
  for (size_t i = 0; i < latest_first.count && tries < TRIES; i++) {
    const struct census_entry *entry = ((const struct timed_entry *)latest_first.items)[i].entry;
    if (!names_label(explaining->names, entry->address).name)
      continue;
    tries++;
    if (gather(explaining, census_read(census, entry)) &&
        has_leaf(&explaining->evidence.graph, leaf))
      return entry;
  }
  return NULL;
}

static void explain_backward(struct explaining *explaining, const char *root) {
  struct backward_origin origin = backward_find_origin(&explaining->evidence);
  const char *suspects = describe_nodes(explaining, &origin.suspects);
  conclude(explaining, "backward",
           arena_format(explaining->arena, "%s is finite, so it began in a backward pass%s%s%s",
                        root, *suspects ? ", probably at " : "",
                        origin.suspects.count > 1 ? "one of " : "", suspects));
  if (origin.first_bad)
    add_remark(explaining,
               "%zu of %zu gradients are not finite, and the pass reaches that of %s first",
               origin.bad_count, origin.bad_count + origin.finite_count,
               tensor_words(explaining, origin.first_bad));
}

/* Returns false if it is no gradient, or its graph is gone. */
static bool explain_gradient(struct explaining *explaining, uint64_t gradient) {
  const struct census *census = explaining->names ? explaining->names->heap->census : NULL;
  uint64_t leaf = 0;
  for (size_t i = 0; census && i < census->count; i++)
    if (census->entries[i].gradient == gradient)
      leaf = census->entries[i].address;
  const struct census_entry *root = leaf ? gather_behind_gradient(explaining, census, leaf) : NULL;
  if (!root)
    return false;
  const char *name = names_label(explaining->names, root->address).name;
  if (evidence_count(&explaining->evidence, root->address)->why_unchecked)
    return false;
  if (!nonfinite_any(evidence_count(&explaining->evidence, root->address))) {
    explain_backward(explaining, name);
    return true;
  }
  add_remark(explaining, "This is the origin of what %s has, from which the gradient comes", name);
  explain_forward(explaining, root->address, name);
  return true;
}

/* ---- The whole */

static bool count_subject(struct invocation *invocation, const struct tensor *tensor,
                          struct nonfinite_count *count) {
  struct stats stats;
  if (!stats_compute(invocation->request, tensor, command_means(invocation), &stats))
    return false;
  *count = (struct nonfinite_count){.nan = stats.moments.nan,
                                    .inf = stats.moments.inf,
                                    .negative_inf = stats.moments.negative_inf};
  return true;
}

static void explain(struct explaining *explaining, const struct tensor *tensor, const char *label) {
  result_add_flag(result_details(explaining->record), "is_of_other_library", !tensor->family);
  const char *why_no_graph = "only a whole PyTorch tensor has one";
  if (tensor->computation)
    why_no_graph = "only PyTorch's is followed, but \"tensor graph\" marks the tensors behind this "
                   "one that are not finite";
  if (tensor->object && tensor->family) {
    if (!gather(explaining, tensor))
      return;
    why_no_graph = explaining->evidence.graph.remark;
    if (!why_no_graph)
      explain_forward(explaining, tensor->object, label);
    if (!why_no_graph || explain_gradient(explaining, tensor->object))
      return;
  }
  conclude(explaining, "no_graph",
           arena_format(explaining->arena, "It has no graph to follow: %s", why_no_graph));
}

bool explanation_describe(struct invocation *invocation, struct result *record,
                          const struct tensor *tensor, const char *label, struct names *names) {
  struct nonfinite_count count;
  if (!count_subject(invocation, tensor, &count))
    return false;
  struct explaining explaining = {
      .invocation = invocation, .arena = record->arena, .names = names, .record = record};
  result_add_text(record, "expression", label);
  nonfinite_describe(record, &count);
  result_add_text(result_details(record), "words", nonfinite_words(record->arena, &count));
  conclude(&explaining, "finite", "There is nothing to explain");
  result_add_null(record, "culprit");
  result_add_null(record, "first_bad");
  explaining.nodes = result_add_list(record, "nodes");
  result_add_list(record, "last_finite");
  result_add_list(record, "changed");
  explaining.remarks = result_add_list(record, "remarks");
  if (nonfinite_any(&count))
    explain(&explaining, tensor, label);
  return request_ok(invocation->request);
}
