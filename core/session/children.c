#include "session/children.h"

#include "adapters/family.h"
#include "base/numbers.h"
#include "render/forms/fields.h"
#include "render/line.h"
#include "result/describe.h"
#include "tensor/doubts.h"
#include "tensor/elements.h"
#include "tensor/index.h"

#include <inttypes.h>

/* More rows than this are grouped into ranges, so that no entry costs more than a small tensor. */
enum { ROW_LIMIT = 100, FIELD_LIMIT = 48 };

enum entry_kind {
  ENTRY_WHOLE, /* has its main metadata as children, before its rows */
  ENTRY_PART,  /* a row or a field, which has only rows */
  ENTRY_RANGE, /* some of its item's rows */
  ENTRY_INFO,  /* all of its tensor's metadata */
};

/* One line of the tree. */
struct entry {
  const char *name;
  enum entry_kind kind;
  struct item item;
  int64_t first_row, end_row;
};

/* An entry's children: the named ones, and then its rows, or ranges of them. */
struct children {
  struct entry fields[FIELD_LIMIT];
  int64_t field_count;
  int64_t rows_per_child;
  int64_t count; /* of all the children */
};

static bool has_values(const struct tensor *tensor) {
  return !tensor->reason && !tensor->shape_only;
}

static int64_t count_rows(struct item item) {
  if (item.kind == ITEM_SEQUENCE)
    return (int64_t)item.sequence.count;
  if (item.kind == ITEM_KEYED)
    return (int64_t)item.keyed->count;
  if (item.kind != ITEM_TENSOR)
    return 0;
  const struct tensor *tensor = tensor_unwrap(item.tensor);
  if (!has_values(tensor) || tensor->rank == 0 || tensor->form == FORM_SPARSE)
    return 0;
  return tensor->sizes[0];
}

static struct entry entry_of(const char *name, enum entry_kind kind, struct item item) {
  return (struct entry){.name = name, .kind = kind, .item = item, .end_row = count_rows(item)};
}

static void add_field(struct children *children, struct entry field) {
  if (children->field_count < FIELD_LIMIT)
    children->fields[children->field_count++] = field;
}

/* The brief form ends with the device. */
static void add_metadata(struct arena *arena, struct children *children,
                         const struct tensor *tensor, bool is_brief) {
  struct result *metadata = result_create(arena);
  describe_tensor(metadata, tensor);
  for (const struct result *field = metadata->first; field; field = field->next) {
    if (field->kind != RESULT_NULL) {
      struct text text = text_create(arena);
      fields_add_value(&text, field);
      add_field(children, entry_of(field->key, ENTRY_PART, item_from_text(text.data)));
    }
    if (is_brief && string_equals(field->key, "device"))
      break;
  }
}

static struct item only_element_of(struct request *request, const struct tensor *tensor) {
  union number number;
  if (elements_read_flat(request, tensor, 0, 1, &number))
    return item_from_text(arena_format(
        request->arena, "%s%s", number_text(request->arena, tensor_number_kind(tensor), number),
        tensor_report_doubts(request, tensor) ? DOUBT_MARK : ""));
  const char *reason = reason_from_error(request);
  return item_from_text(reason ? reason : "");
}

static void add_gradient(struct program *program, struct children *children,
                         const struct tensor *tensor) {
  const struct attribute *has_grad = tensor_attribute(tensor, "has_grad");
  if (!has_grad || !has_grad->number || !tensor->object)
    return;
  uint64_t address = tensor->family->gradient_of(program, tensor->object);
  struct tensor *gradient =
      tensor_absorb_error(program->request, tensor->family->read(program, address));
  add_field(children, entry_of("grad", ENTRY_WHOLE, item_from_tensor(gradient)));
}

static void add_fields(struct program *program, struct children *children,
                       const struct entry *entry) {
  struct request *request = program->request;
  const struct tensor *tensor = entry->item.tensor;
  add_metadata(request->arena, children, tensor, entry->kind == ENTRY_WHOLE);
  if (entry->kind == ENTRY_INFO)
    return;
  struct notes notes = tensor_find_doubts(request, tensor);
  for (int i = 0; i < notes.count; i++)
    add_field(children, entry_of("note", ENTRY_PART, item_from_text(notes.items[i])));
  add_field(children, (struct entry){.name = "info", .kind = ENTRY_INFO, .item = entry->item});
  add_gradient(program, children, tensor);

  const struct tensor *inner = tensor_unwrap(tensor);
  if (inner->form == FORM_SPARSE) {
    for (int i = 0; i < inner->part_count; i++) {
      const struct part *part = &inner->parts[i];
      add_field(children, entry_of(part->label, ENTRY_WHOLE, item_from_tensor(part->tensor)));
    }
  } else if (inner->form == FORM_DENSE && inner->rank == 0 && has_values(inner)) {
    add_field(children, entry_of("item", ENTRY_PART, only_element_of(request, inner)));
  }
}

static bool has_fields(const struct entry *entry) {
  if (entry->kind != ENTRY_WHOLE && entry->kind != ENTRY_INFO)
    return false;
  return entry->item.kind == ITEM_TENSOR && entry->item.tensor->dtype;
}

static void find_children(struct program *program, const struct entry *entry,
                          struct children *children) {
  children->field_count = 0;
  if (has_fields(entry))
    add_fields(program, children, entry);
  children->count = children->field_count;
  children->rows_per_child = 1;
  int64_t last_row = entry->end_row - entry->first_row - 1;
  if (last_row < 0)
    return;
  while (last_row / children->rows_per_child >= ROW_LIMIT)
    children->rows_per_child *= ROW_LIMIT;
  children->count += last_row / children->rows_per_child + 1;
}

static struct item take_rows(struct request *request, const struct tensor *tensor,
                             struct index_term term) {
  struct tensor *rows = index_apply(request, tensor_unwrap(tensor), &term, 1);
  if (!rows)
    return item_from_tensor(tensor_absorb_error(request, tensor_create(request)));
  if (rows->rank == 0 && !rows->reason)
    return only_element_of(request, rows);
  return item_from_tensor(rows);
}

static struct entry child_of(struct request *request, const struct entry *parent,
                             const struct children *children, int64_t number) {
  if (number < children->field_count)
    return children->fields[number];
  int64_t row = parent->first_row + (number - children->field_count) * children->rows_per_child;
  if (children->rows_per_child > 1) {
    int64_t end = row + MIN(children->rows_per_child, parent->end_row - row);
    return (struct entry){.name =
                              arena_format(request->arena, "[%" PRId64 ":%" PRId64 "]", row, end),
                          .kind = ENTRY_RANGE,
                          .item = parent->item,
                          .first_row = row,
                          .end_row = end};
  }
  if (parent->item.kind == ITEM_KEYED) {
    const struct keyed *keyed = parent->item.keyed;
    const char *key = keyed_key_text(keyed, &keyed->entries[row]);
    return entry_of(keyed->kind == KEYED_DICT ? arena_format(request->arena, "[%s]", key) : key,
                    ENTRY_WHOLE, keyed_value(keyed, &keyed->entries[row]));
  }
  const char *name = arena_format(request->arena, "[%" PRId64 "]", row);
  if (parent->item.kind == ITEM_SEQUENCE)
    return entry_of(name, ENTRY_WHOLE, item_element(&parent->item.sequence, (uint64_t)row));
  struct index_term term = {.kind = TERM_INTEGER, .start = row};
  return entry_of(name, ENTRY_PART, take_rows(request, parent->item.tensor, term));
}

/* What stands beside the entry's name. */
static struct item preview_of(struct request *request, const struct entry *entry) {
  if (entry->kind == ENTRY_WHOLE || entry->kind == ENTRY_PART)
    return entry->item;
  bool can_be_sliced =
      entry->item.kind == ITEM_TENSOR && tensor_unwrap(entry->item.tensor)->form == FORM_DENSE;
  if (entry->kind == ENTRY_INFO || !can_be_sliced)
    return item_from_text("...");
  struct index_term term = {
      .kind = TERM_SLICE, .start = entry->first_row, .stop = entry->end_row, .step = 1};
  return take_rows(request, entry->item.tensor, term);
}

void children_describe(struct program *program, struct item root, const struct tl_branch *branch,
                       const struct print_options *options, struct result *result) {
  struct request *request = program->request;
  struct children *children = ARENA_NEW(request->arena, struct children, 1);
  struct entry entry = entry_of("", ENTRY_WHOLE, root);
  find_children(program, &entry, children);
  for (uint32_t i = 0; i < branch->depth && request_ok(request); i++) {
    if (branch->path[i] < children->count)
      entry = child_of(request, &entry, children, branch->path[i]);
    else /* a path from before the program moved on may lead nowhere now */
      entry = entry_of("", ENTRY_PART, item_from_text(""));
    find_children(program, &entry, children);
  }

  result_add_integer(result, "count", children->count);
  struct result *rows = result_add_list(result, "children");
  for (int64_t i = 0; i < MIN(children->count, branch->limit) && request_ok(request); i++) {
    struct entry child = child_of(request, &entry, children, i);
    struct item preview = preview_of(request, &child);
    struct result *row = result_add_record(rows, NULL);
    result_add_text(row, "name", child.name);
    result_add_text(row, "text", line_render(request, &preview, options, ONE_LINE_WIDTH));
    result_add_flag(row, "expands", has_fields(&child) || child.end_row > child.first_row);
  }
}
