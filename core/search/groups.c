#include "search/groups.h"

#include <ctype.h>
#include <string.h>

enum { STEPS_SHOWN = 12, HOLDERS_FOLLOWED = 8 };

static const char NO_HOLDER[] = "no known holder";

/* A path with what varies left out. */
struct pattern {
  const char *text;
  const char *model; /* for a module, the text of the outermost one that it is a member of */
  bool is_closed;    /* all that lies further on is in the same group */
};

struct grouping grouping_create(struct request *request, struct names *names) {
  return (struct grouping){.names = names, .patterns = address_map_create(&request->results)};
}

static struct arena *arena_of(const struct grouping *grouping) {
  return grouping->names->heap->census->program->request->arena;
}

static struct pattern closed(struct arena *arena, const char *start, const char *end) {
  return (struct pattern){.text = arena_format(arena, "%s%s", start, end), .is_closed = true};
}

static struct pattern pattern_of(struct grouping *grouping, const struct heap_node *node);

static struct pattern extend(struct grouping *grouping, const struct heap_node *node) {
  struct arena *arena = arena_of(grouping);
  struct speller *speller = &grouping->names->speller;
  const struct heap_node *parent = node->tie.parent;
  const struct step *step = node->tie.step;
  struct pattern from = pattern_of(grouping, parent);
  if (node->tie.kind == TIE_STEP && step->kind == STEP_GRADIENT)
    return closed(arena, "gradients of ", from.text);
  if (from.is_closed || node->tie.kind == TIE_DEEP || node->tie.depth > STEPS_SHOWN ||
      parent->tensor)
    return closed(arena, from.text, "");
  const char *model = from.model ? from.model : from.text;
  if (step->kind == STEP_PARAMETER || step->kind == STEP_BUFFER)
    return closed(arena, model, step->kind == STEP_PARAMETER ? ".parameters()" : ".buffers()");
  if (step->kind == STEP_TRACEBACK || step->kind == STEP_GENERATOR)
    return closed(arena, from.text,
                  step->kind == STEP_TRACEBACK ? ", through its traceback"
                                               : ", through its variables");

  bool is_lone_key = step->kind == STEP_KEY && parent->step_count == 1;
  if (step->kind != STEP_ATTRIBUTE && step->kind != STEP_SUBMODULE && !is_lone_key)
    return closed(arena, from.text, "[*]");
  const char *added = spelling_of_step(speller, parent, step);
  if (!added || (*added == '.' && isdigit((unsigned char)added[1])))
    added = ".*";
  return (struct pattern){.text = arena_format(arena, "%s%s", from.text, added),
                          .model = step->kind == STEP_SUBMODULE ? model : NULL,
                          .is_closed =
                              parent->role == NODE_IS_OPTIMIZER && node->role != NODE_IS_OPTIMIZER};
}

static struct pattern pattern_of(struct grouping *grouping, const struct heap_node *node) {
  const struct pattern *known = address_map_get_pointer(&grouping->patterns, (uintptr_t)node);
  if (known)
    return *known;
  struct pattern pattern;
  if (node->tie.kind == TIE_ROOT) {
    struct spelling root = spelling_of(&grouping->names->speller, node);
    pattern = (struct pattern){.text = root.text, .is_closed = !root.is_expression};
  } else {
    pattern = extend(grouping, node);
  }
  if (node->step_count > 0) {
    struct arena *lasting = grouping->patterns.arena;
    struct pattern *kept = ARENA_NEW(lasting, struct pattern, 1);
    *kept =
        (struct pattern){.text = arena_format(lasting, "%s", pattern.text),
                         .model = pattern.model ? arena_format(lasting, "%s", pattern.model) : NULL,
                         .is_closed = pattern.is_closed};
    address_map_put_pointer(&grouping->patterns, (uintptr_t)node, kept);
  }
  return pattern;
}

static const char *group_of_native(struct arena *arena, const struct heap_node *node) {
  enum step_kind kind = node->tie.step->kind;
  if (kind == STEP_GRADIENT)
    return arena_format(arena, "gradients of %s", group_of_native(arena, node->tie.parent));
  while (node->tie.parent)
    node = node->tie.parent;
  return arena_format(arena, "%s.%s()", node->tie.step->name,
                      kind == STEP_PARAMETER ? "parameters" : "buffers");
}

static const char *group_of(struct grouping *grouping, const struct heap_node *node, int depth) {
  struct arena *arena = arena_of(grouping);
  if (!node || node->tie.kind == TIE_NONE || depth > HOLDERS_FOLLOWED)
    return NO_HOLDER;
  if (node->tie.kind == TIE_FAKE || (node->tensor && node->tensor->is_fake))
    return "fake tensors, made for tracing";
  if (tie_is_path(&node->tie))
    return pattern_of(grouping, node).text;
  if (node->tie.kind == TIE_NATIVE)
    return group_of_native(arena, node);
  const char *outer = group_of(grouping, node->tie.parent, depth + 1);
  switch (node->tie.kind) {
  case TIE_COPY:
    return arena_format(arena, "FSDP's gathered copies of %s", outer);
  case TIE_BUCKET:
    return arena_format(arena, "DDP buckets of %s", outer);
  case TIE_GRADIENT:
    return arena_format(arena, "gradients of %s", outer);
  case TIE_SAVED:
    if (!node->tie.parent)
      return "autograd graphs with no known holder";
    return arena_format(arena, "%s, through %s", outer,
                        strchr(outer, '*') ? "their autograd graphs" : "its autograd graph");
  default:
    return outer;
  }
}

const char *grouping_holder_of(struct grouping *grouping, uint64_t tensor) {
  return grouping->names ? group_of(grouping, heap_find(grouping->names->heap, tensor), 0)
                         : NO_HOLDER;
}

uint32_t grouping_rank_of(const struct grouping *grouping, uint64_t tensor) {
  const struct heap_node *node = grouping->names ? heap_find(grouping->names->heap, tensor) : NULL;
  return node && node->rank ? node->rank : UINT32_MAX;
}
