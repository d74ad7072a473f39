#include "base/yaml_tree.h"

#include "base/numbers.h"
#include "base/text.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

struct anchor {
  struct anchor *next;
  const char *name;
  const struct yaml_node *node;
};

struct parsing {
  struct arena *arena;
  const char *name; /* of the file, for messages */
  const char *bytes;
  struct error *error;
  yaml_parser_t parser;
  struct anchor *anchors;
};

static size_t problem_line(const struct parsing *parsing) {
  const yaml_parser_t *parser = &parsing->parser;
  size_t line = parser->problem_mark.line + 1;
  if (parser->error == YAML_READER_ERROR) /* for a bad encoding, libyaml gives only an offset */
    for (size_t i = 0; i < parser->problem_offset; i++)
      if (parsing->bytes[i] == '\n')
        line++;
  return line;
}

/* Returns the character at which the parser stopped, if the file is in UTF-8; or else 0. */
static char problem_character(const struct parsing *parsing) {
  if (parsing->parser.encoding != YAML_UTF8_ENCODING)
    return 0;
  const char *at = parsing->bytes;
  for (size_t line = 0; at && line < parsing->parser.problem_mark.line; line++) {
    at = strchr(at, '\n');
    at = at ? at + 1 : NULL;
  }
  uint32_t passed;
  for (size_t column = 0; at && *at && column < parsing->parser.problem_mark.column; column++)
    at += MAX(utf8_decode(at, strnlen(at, UTF8_MOST_BYTES), &passed), 1);
  return *(at ? at : "");
}

static const char *hint_for(const struct parsing *parsing, const char *problem) {
  if (strstr(problem, "expected ','"))
    return "; inside [ ] or { }, quote text that has a bracket or comma";
  char character = problem_character(parsing);
  bool cannot_start = strstr(problem, "cannot start") != NULL;
  if (strstr(problem, "tab") || (cannot_start && character == '\t'))
    return "; indent with spaces, not tabs";
  if (cannot_start && character && strchr("`@%", character))
    return arena_format(parsing->arena, "; quote text that starts with %c", character);
  return "";
}

static void report_problem(struct parsing *parsing) {
  const char *problem = parsing->parser.problem ? parsing->parser.problem : "out of memory";
  error_set(parsing->error, ERROR_REFUSED, "%s:%zu: %s%s", parsing->name, problem_line(parsing),
            problem, hint_for(parsing, problem));
}

static const char *copy_text(struct parsing *parsing, const yaml_char_t *text) {
  return text ? string_printable(parsing->arena, (const char *)text) : NULL;
}

static struct yaml_node *follow_alias(struct parsing *parsing, const char *name,
                                      struct yaml_node *node) {
  for (const struct anchor *anchor = parsing->anchors; anchor; anchor = anchor->next)
    if (string_equals(anchor->name, name)) {
      *node = *anchor->node;
      node->next = NULL;
      return node;
    }
  error_set(parsing->error, ERROR_REFUSED,
            "%s:%d: there is no anchor %s; quote text that starts with *", parsing->name,
            node->line, name);
  return NULL;
}

/* Skips the starts and ends of documents. After an error, the event's type is YAML_NO_EVENT. The
 * caller deletes it. */
static void next_event(struct parsing *parsing, yaml_event_t *event) {
  while (yaml_parser_parse(&parsing->parser, event)) {
    if (event->type != YAML_DOCUMENT_START_EVENT && event->type != YAML_DOCUMENT_END_EVENT)
      return;
    yaml_event_delete(event);
  }
  report_problem(parsing);
}

/* The anchor that the event defines, or that an alias refers to. Null if there is none. */
static const yaml_char_t *anchor_of(const yaml_event_t *event) {
  switch (event->type) {
  case YAML_SCALAR_EVENT:
    return event->data.scalar.anchor;
  case YAML_ALIAS_EVENT:
    return event->data.alias.anchor;
  case YAML_SEQUENCE_START_EVENT:
    return event->data.sequence_start.anchor;
  case YAML_MAPPING_START_EVENT:
    return event->data.mapping_start.anchor;
  default:
    return NULL;
  }
}

static struct yaml_node *node_from_event(struct parsing *parsing, const yaml_event_t *event) {
  struct yaml_node *node = ARENA_NEW(parsing->arena, struct yaml_node, 1);
  *node =
      (struct yaml_node){.kind = YAML_LIST, .line = (int)event->start_mark.line + 1, .text = ""};
  if (event->type == YAML_SCALAR_EVENT) {
    node->kind = YAML_TEXT;
    node->text = copy_text(parsing, event->data.scalar.value);
  } else if (event->type == YAML_MAPPING_START_EVENT) {
    node->kind = YAML_MAP;
  }
  return node;
}

static void add_anchor(struct parsing *parsing, const char *name, const struct yaml_node *node) {
  struct anchor *anchor = ARENA_NEW(parsing->arena, struct anchor, 1);
  *anchor = (struct anchor){.next = parsing->anchors, .name = name, .node = node};
  parsing->anchors = anchor;
}

static struct yaml_node *parse_node(struct parsing *parsing, int depth);

static void parse_children(struct parsing *parsing, struct yaml_node *parent, int depth) {
  struct yaml_node **end = &parent->first;
  while (parsing->error->kind == ERROR_NONE) {
    struct yaml_node *child = parse_node(parsing, depth + 1);
    if (!child)
      return;
    *end = child;
    end = &child->next;
    parent->count++;
  }
}

/* Null at the end of a list, map or stream, and after an error. */
static struct yaml_node *parse_node(struct parsing *parsing, int depth) {
  yaml_event_t event;
  next_event(parsing, &event);
  yaml_event_type_t type = event.type;
  struct yaml_node *node = node_from_event(parsing, &event);
  const char *anchor = copy_text(parsing, anchor_of(&event));
  yaml_event_delete(&event);
  if (type == YAML_ALIAS_EVENT)
    return follow_alias(parsing, anchor, node);
  if (type == YAML_NO_EVENT || type == YAML_STREAM_END_EVENT || type == YAML_SEQUENCE_END_EVENT ||
      type == YAML_MAPPING_END_EVENT)
    return NULL;
  if (depth > YAML_DEPTH_LIMIT)
    error_set(parsing->error, ERROR_REFUSED, "%s:%d: it nests more than %d deep", parsing->name,
              node->line, YAML_DEPTH_LIMIT);
  if (node->kind != YAML_TEXT)
    parse_children(parsing, node, depth);
  if (anchor) /* only now, so that nothing can contain itself */
    add_anchor(parsing, anchor, node);
  return parsing->error->kind == ERROR_NONE ? node : NULL;
}

/* A description is often copied from a page or a chat. Returns it with plain spaces, and with any
 * Markdown fences emptied, so that the lines keep their numbers. UTF-16 is left alone. */
static struct text undo_pasting(struct arena *arena, const char *bytes, size_t size) {
  static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
  struct text text = text_create(arena);
  if (memchr(bytes, '\0', size)) {
    text_add_span(&text, bytes, size);
    return text;
  }
  char *rest = string_with_plain_spaces(arena, arena_copy(arena, bytes, size));
  if (string_starts_with(rest, BYTE_ORDER_MARK))
    rest += strlen(BYTE_ORDER_MARK);
  while (rest) {
    const char *line = strsep(&rest, "\n");
    const char *start = line + strspn(line, " ");
    if (!string_starts_with(start, "```") && !string_starts_with(start, "~~~"))
      text_add(&text, line);
    text_add(&text, rest ? "\n" : "");
  }
  return text;
}

struct yaml_node *yaml_tree_parse(struct arena *arena, const char *name, const char *bytes,
                                  size_t size, struct error *error) {
  struct text clean = undo_pasting(arena, bytes, size);
  bytes = clean.data;
  size = clean.length;
  struct parsing parsing = {.arena = arena, .name = name, .bytes = bytes, .error = error};
  if (!yaml_parser_initialize(&parsing.parser))
    longjmp(*arena->out_of_memory, 1);
  yaml_parser_set_input_string(&parsing.parser, (const unsigned char *)bytes, size);
  struct yaml_node *stream = parse_node(&parsing, 0);
  yaml_parser_delete(&parsing.parser);
  return stream;
}
