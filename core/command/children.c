#include "command/children.h"

#include "adapters/printers.h"
#include "base/numbers.h"
#include "render/line.h"
#include "render/report.h"
#include "tensor/elements.h"
#include "tensor/index.h"

#include <inttypes.h>

/* More rows than this are grouped into ranges, so that no node costs more than a small tensor. */
enum { ROW_LIMIT = 100, FIELD_LIMIT = 48 };

struct node {
  const char *name;
  enum { NODE_WHOLE, NODE_ROW, NODE_RANGE, NODE_INFO } kind;
  struct item item;
  int64_t start, end; /* its rows */
};

/* A node's children: named ones, then rows or ranges of `step` rows. */
struct family {
  struct node fields[FIELD_LIMIT];
  int64_t field_count, step, count;
};

static struct node node_of(const char *name, struct item item, bool is_whole) {
  const struct tensor *tensor = item.kind == ITEM_TENSOR ? tensor_unwrap(item.tensor) : NULL;
  bool has_rows = tensor && !tensor->reason && !tensor->shape_only && tensor->rank > 0 &&
                  tensor->form != FORM_SPARSE;
  int64_t rows = has_rows                     ? tensor->sizes[0]
                 : item.kind == ITEM_SEQUENCE ? (int64_t)item.sequence.count
                                              : 0;
  return (struct node){name, is_whole ? NODE_WHOLE : NODE_ROW, item, 0, rows};
}

static void add_field(struct family *family, struct node field) {
  if (family->field_count < FIELD_LIMIT)
    family->fields[family->field_count++] = field;
}

static void add_metadata(struct target *target, struct family *family, const struct tensor *tensor,
                         bool is_brief) {
  AUTO_JSON json_object *report = report_tensor(tensor);
  json_object_iter entry;
  json_object_object_foreachC (report, entry) {
    struct text text = text_create(&target->arena);
    report_add_value(entry.val, &text);
    if (entry.val)
      add_field(family, node_of(arena_format(&target->arena, "%s", entry.key),
                                item_from_text(text.data), false));
    if (is_brief && string_equals(entry.key, "device"))
      break;
  }
}

static struct item element_of(struct target *target, const struct tensor *scalar) {
  union number number;
  if (elements_read_flat(target, scalar, 0, 1, &number))
    return item_from_text(number_text(&target->arena, tensor_number_kind(scalar), number));
  const char *reason = reason_from_error(target);
  return item_from_text(reason ? reason : "");
}

static void add_fields(struct target *target, struct family *family, const struct node *node) {
  const struct tensor *tensor = node->item.tensor, *inner = tensor_unwrap(tensor);
  add_metadata(target, family, tensor, node->kind == NODE_WHOLE);
  if (node->kind == NODE_INFO)
    return;
  add_field(family, (struct node){"info", NODE_INFO, .item = node->item});
  const struct fact *has_grad = tensor_fact(tensor, "has_grad");
  if (has_grad && has_grad->number)
    add_field(family, node_of("grad", printers_gradient(target, tensor), true));
  for (int i = 0; i < inner->part_count && inner->form == FORM_SPARSE; i++)
    add_field(family,
              node_of(inner->parts[i].label, item_from_tensor(inner->parts[i].tensor), true));
  if (inner->rank == 0 && inner->form == FORM_DENSE && !inner->reason && !inner->shape_only)
    add_field(family, node_of("item", element_of(target, inner), false));
}

static bool has_fields(const struct node *node) {
  return (node->kind == NODE_WHOLE || node->kind == NODE_INFO) && node->item.kind == ITEM_TENSOR &&
         node->item.tensor->dtype;
}

static void find_family(struct target *target, const struct node *node, struct family *family) {
  int64_t rows = node->end - node->start;
  family->field_count = 0;
  if (has_fields(node))
    add_fields(target, family, node);
  for (family->step = 1; (rows - 1) / family->step >= ROW_LIMIT;)
    family->step *= ROW_LIMIT;
  family->count = family->field_count + (rows > 0 ? (rows - 1) / family->step + 1 : 0);
}

static struct item take_rows(struct target *target, const struct tensor *tensor,
                             struct index_term term) {
  struct tensor *rows = index_apply(target, tensor_unwrap(tensor), &term, 1);
  if (!rows)
    return item_from_tensor(tensor_absorb_error(target, tensor_create(target)));
  return rows->rank == 0 && !rows->reason ? element_of(target, rows) : item_from_tensor(rows);
}

static struct node child_of(struct target *target, const struct node *node,
                            const struct family *family, int64_t number) {
  if (number < family->field_count)
    return family->fields[number];
  int64_t start = node->start + (number - family->field_count) * family->step,
          end = start + MIN(family->step, node->end - start);
  if (family->step > 1)
    return (struct node){arena_format(&target->arena, "[%" PRId64 ":%" PRId64 "]", start, end),
                         NODE_RANGE, node->item, start, end};
  const char *name = arena_format(&target->arena, "[%" PRId64 "]", start);
  if (node->item.kind == ITEM_SEQUENCE)
    return node_of(name, item_element(target, &node->item.sequence, (uint64_t)start), true);
  return node_of(
      name, take_rows(target, node->item.tensor, (struct index_term){TERM_INTEGER, .start = start}),
      false);
}

static json_object *report_child(struct request *request, const struct node *child) {
  struct target *target = request->target;
  struct print_options options = options_for_printing(request->settings);
  struct item item = child->item;
  if (child->kind == NODE_RANGE && item.kind == ITEM_TENSOR &&
      tensor_unwrap(item.tensor)->form == FORM_DENSE)
    item = take_rows(target, item.tensor,
                     (struct index_term){TERM_SLICE, child->start, child->end, .step = 1});
  else if (child->kind == NODE_RANGE || child->kind == NODE_INFO)
    item = item_from_text("...");
  json_object *report = json_object_new_object();
  json_object_object_add(report, "name", json_string(child->name));
  json_object_object_add(report, "text",
                         json_string(line_render(target, &item, &options, LINE_LIMIT)));
  json_object_object_add(report, "expands",
                         json_object_new_boolean(has_fields(child) || child->end > child->start));
  return report;
}

void children_report(struct request *request, struct item root, const struct tl_branch *branch) {
  struct target *target = request->target;
  struct family *family = ARENA_NEW(&target->arena, struct family, 1);
  struct node node = node_of("", root, true);
  find_family(target, &node, family);
  /* A path from before the program moved on may lead nowhere now. */
  for (uint32_t i = 0; i < branch->depth && target_ok(target); i++) {
    node = branch->path[i] < family->count ? child_of(target, &node, family, branch->path[i])
                                           : node_of("", item_from_text(""), false);
    find_family(target, &node, family);
  }
  AUTO_JSON json_object *report = json_object_new_object();
  json_object *children = json_object_new_array();
  json_object_object_add(report, "count", json_object_new_int64(family->count));
  json_object_object_add(report, "children", children);
  for (int64_t i = 0; i < MIN(family->count, branch->limit) && target_ok(target); i++) {
    struct node child = child_of(target, &node, family, i);
    json_object_array_add(children, report_child(request, &child));
  }
  text_add_json(&request->output, report);
}
