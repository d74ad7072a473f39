#include "python/repr.h"

#include "base/numbers.h"
#include "python/attributes.h"
#include "python/containers.h"
#include "python/fields.h"
#include "python/numbers.h"
#include "python/strings.h"
#include "python/types.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DEPTH_LIMIT = 16, LEAST_OF_A_STRING = 20 };

struct writing {
  const struct python_repr *options;
  struct python *python;
  struct text text;
  uint64_t open[DEPTH_LIMIT]; /* the containers that are being written */
  int depth;
};

static void add_object(struct writing *writing, uint64_t object);

/* One container's items, on their way into the text. */
struct items {
  struct writing *writing;
  uint64_t field_names; /* of a named tuple */
  bool as_pairs;        /* `(key, value)` and not `key: value` */
  uint64_t count;
};

static bool add_item(void *context, uint64_t key, uint64_t value) {
  struct items *items = context;
  struct writing *writing = items->writing;
  struct text *text = &writing->text;
  text_add(text, items->count ? ", " : "");
  if (text->length >= writing->options->room) {
    text_add(text, "...");
    return false;
  }
  if (items->field_names) {
    uint64_t name = python_item_at(writing->python, items->field_names, items->count);
    text_format(text, "%s=", python_printable(writing->python, name));
  }
  text_add(text, items->as_pairs ? "(" : "");
  if (key) {
    add_object(writing, key);
    text_add(text, items->as_pairs ? ", " : ": ");
  }
  add_object(writing, value);
  text_add(text, items->as_pairs ? ")" : "");
  items->count++;
  return true;
}

static bool is_open(const struct writing *writing, uint64_t container) {
  for (int i = 0; i < writing->depth; i++)
    if (writing->open[i] == container)
      return true;
  return false;
}

/* `brackets` has the opening one and the closing one. */
static void add_items(struct writing *writing, uint64_t container, const char *brackets,
                      struct items items) {
  struct text *text = &writing->text;
  items.writing = writing;
  text_add_span(text, brackets, 1);
  if (writing->depth == DEPTH_LIMIT || is_open(writing, container)) {
    text_add(text, "...");
  } else {
    writing->open[writing->depth++] = container;
    enum python_visit outcome = python_each_item(writing->python, container, add_item, &items);
    writing->depth--;
    if (outcome == VISIT_BROKEN)
      text_format(text, "%s<unreadable: damaged, or being changed>", items.count ? ", " : "");
    else if (outcome == VISIT_DONE && items.count == 1 && *brackets == '(' && !items.field_names)
      text_add(text, ",");
  }
  text_add(text, brackets + 1);
}

/* Returns false if it cannot be read. */
static bool add_complex(struct writing *writing, uint64_t object) {
  double parts[2];
  if (!python_complex(writing->python, object, &parts[0], &parts[1]))
    return false;
  struct text *text = &writing->text;
  bool shows_real = parts[0] != 0 || signbit(parts[0]);
  text_add(text, shows_real ? "(" : "");
  for (int i = shows_real ? 0 : 1; i < 2; i++) {
    if (i == 1 && shows_real && (isnan(parts[1]) || !signbit(parts[1])))
      text_add(text, "+");
    text_add_double(text, parts[i]);
    if (string_ends_with(text->data, ".0"))
      text_cut(text, text->length - strlen(".0"));
  }
  text_add(text, shows_real ? "j)" : "j");
  return true;
}

static bool add_scalar(struct writing *writing, uint64_t object, enum python_kind kind) {
  struct python *python = writing->python;
  struct text *text = &writing->text;
  size_t room = writing->options->room - MIN(text->length, writing->options->room);
  double real;
  switch (kind) {
  case PYTHON_NONE:
    text_add(text, "None");
    return true;
  case PYTHON_BOOL:
    text_add(text, python_is_true(python, object) ? "True" : "False");
    return true;
  case PYTHON_INT:
    return python_add_integer(python, object, text);
  case PYTHON_FLOAT:
    if (!python_real(python, object, &real))
      return false;
    text_add_double(text, real);
    return true;
  case PYTHON_COMPLEX:
    return add_complex(writing, object);
  default:
    return python_add_quoted(python, object, MAX(room, LEAST_OF_A_STRING), text);
  }
}

static void add_container(struct writing *writing, uint64_t object,
                          const struct python_type *type) {
  struct python *python = writing->python;
  bool is_empty = python_length(python, object) == 0;
  if (type->is_ordered_dict && is_empty)
    return;
  if (type->is_ordered_dict && python->minor < 12) {
    add_items(writing, object, "[]", (struct items){.as_pairs = true});
  } else if (type->kind == PYTHON_DICT || (type->kind == PYTHON_SET && !is_empty)) {
    add_items(writing, object, "{}", (struct items){0});
  } else if (type->kind != PYTHON_SET) {
    add_items(writing, object, type->kind == PYTHON_TUPLE ? "()" : "[]", (struct items){0});
  }
  int64_t most = type->kind == PYTHON_DEQUE ? python_read_signed(python, object, F_DEQUE_MOST) : -1;
  if (most >= 0)
    text_format(&writing->text, ", maxlen=%" PRId64, most);
}

/* Whether Python has a literal for it, so that its class needs no mention. */
static bool has_literal(struct writing *writing, uint64_t object, const struct python_type *type) {
  static const char *const NAMES[] = {"NoneType", "bool",  "int",   "float", "complex",
                                      "str",      "bytes", "tuple", "list",  "dict"};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    if (string_equals(type->whole_name, NAMES[i]))
      return true;
  return string_equals(type->whole_name, "set") && python_length(writing->python, object) > 0;
}

static void add_data(struct writing *writing, uint64_t object, const struct python_type *type) {
  struct python *python = writing->python;
  uint64_t field_names = python_field_names(python, object);
  if (field_names) {
    text_add(&writing->text, type->name);
    add_items(writing, object, "()", (struct items){.field_names = field_names});
    return;
  }
  bool names_class = !has_literal(writing, object, type);
  if (names_class)
    text_format(&writing->text, "%s(", type->name);
  uint64_t factory = python_type_is_a(type, "collections.defaultdict")
                         ? python_stored(python, object, "default_factory")
                         : 0;
  if (factory && !python_is_container(python_kind_of(python, factory))) {
    add_object(writing, factory);
    text_add(&writing->text, ", ");
  }
  if (python_is_container(type->kind))
    add_container(writing, object, type);
  else if (!add_scalar(writing, object, type->kind))
    text_add(&writing->text, "<unreadable>");
  if (names_class)
    text_add(&writing->text, ")");
}

static void add_other(struct writing *writing, uint64_t object, const struct python_type *type) {
  struct python *python = writing->python;
  struct text *text = &writing->text;
  uint64_t contents = python_contents_of(python, object);
  if (contents) {
    text_format(text, "%s(", type->name);
    add_container(writing, contents, python_type_of(python, contents));
    text_add(text, ")");
  } else if (python_type_is_a(type, "Enum")) {
    text_format(text, "%s.%s", type->name,
                python_printable(python, python_stored(python, object, "_name_")));
  } else if (type->kind == PYTHON_EXCEPTION) {
    uint64_t arguments = python_read_field(python, object, F_EXCEPTION_ARGUMENTS);
    text_add(text, type->name);
    add_items(writing, arguments, "()", (struct items){0});
    if (string_ends_with(text->data, ",)")) {
      text_cut(text, text->length - strlen(",)"));
      text_add(text, ")");
    }
  } else if (type->kind == PYTHON_CLASS) {
    text_format(text, "<class '%s'>", python_type_at(python, object)->whole_name);
  } else if (type->kind == PYTHON_FUNCTION) {
    text_format(text, "<function %s>",
                python_printable(python, python_read_field(python, object, F_FUNCTION_NAME)));
  } else if (type->kind == PYTHON_MODULE) {
    text_format(text, "<module '%s'>",
                python_printable(python, python_stored(python, object, "__name__")));
  } else {
    text_format(text, "<%s object>", type->whole_name);
  }
}

static void add_object(struct writing *writing, uint64_t object) {
  const struct python_repr *options = writing->options;
  const struct python_type *type = python_type_of(writing->python, object);
  if (type->kind == PYTHON_INVALID)
    text_format(&writing->text, "<unreadable: no live object at 0x%" PRIx64 ">", object);
  else if (options->add_special && options->add_special(options->context, object, &writing->text))
    return;
  else if (python_is_scalar(type->kind) || python_is_container(type->kind))
    add_data(writing, object, type);
  else
    add_other(writing, object, type);
}

const char *python_repr(const struct python_repr *options, uint64_t object) {
  struct writing writing = {.options = options,
                            .python = options->python,
                            .text = text_create(options->python->request->arena)};
  add_object(&writing, object);
  return writing.text.data;
}

const char *python_exception_message(struct python *python, uint64_t exception) {
  struct python_repr options = {.python = python, .room = PYTHON_TEXT_LIMIT};
  const struct python_type *type = python_type_of(python, exception);
  uint64_t number =
      python_type_is_a(type, "OSError") ? python_stored(python, exception, "errno") : 0;
  if (python_kind_of(python, number) == PYTHON_INT) {
    uint64_t file = python_stored(python, exception, "filename");
    return arena_format(python->request->arena, "[Errno %s] %s%s%s", python_repr(&options, number),
                        python_printable(python, python_stored(python, exception, "strerror")),
                        file ? ": " : "", file ? python_repr(&options, file) : "");
  }
  uint64_t arguments = python_read_field(python, exception, F_EXCEPTION_ARGUMENTS);
  uint64_t count = python_length(python, arguments);
  if (count != 1)
    return count == 0 ? "" : python_repr(&options, arguments);
  uint64_t only = python_item_at(python, arguments, 0);
  bool is_plain =
      python_kind_of(python, only) == PYTHON_STRING && !python_type_is_a(type, "KeyError");
  return is_plain ? python_printable(python, only) : python_repr(&options, only);
}
