#include "base/yaml_tree.h"

#include "base/text.h"

#include <string.h>
#include <yaml.h>

struct anchor {
  struct anchor *next;
  const char *name;
  const struct yaml_node *node;
};

struct parsing {
  struct arena *arena;
  const char *name, *bytes;
  struct error *error;
  yaml_parser_t parser;
  struct anchor *anchors;
};

static void explain(struct parsing *parsing) {
  const yaml_parser_t *parser = &parsing->parser;
  size_t line = parser->problem_mark.line + 1;
  for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
    line += parsing->bytes[i] == '\n';
  const char *problem = parser->problem ? parser->problem : "out of memory";
  const char *hint = strstr(problem, "expected ','")
                         ? "; inside [ ] or { }, quote text that has a bracket or comma"
                     : strstr(problem, "tab") || strstr(problem, "cannot start")
                         ? "; indent with spaces, not tabs"
                         : "";
  error_set(parsing->error, ERROR_REFUSED, "%s:%zu: %s%s", parsing->name, line, problem, hint);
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

/* Null at the end of a list, map or stream, and after an error. */
static struct yaml_node *parse_node(struct parsing *parsing, int depth) {
  yaml_event_t event = {.type = YAML_DOCUMENT_START_EVENT};
  while (event.type == YAML_DOCUMENT_START_EVENT || event.type == YAML_DOCUMENT_END_EVENT) {
    yaml_event_delete(&event);
    if (!yaml_parser_parse(&parsing->parser, &event))
      explain(parsing);
  }
  yaml_event_type_t type = event.type;
  struct yaml_node *node = ARENA_NEW(parsing->arena, struct yaml_node, 1);
  *node = (struct yaml_node){
      type == YAML_SCALAR_EVENT          ? YAML_TEXT
      : type == YAML_MAPPING_START_EVENT ? YAML_MAP
                                         : YAML_LIST,
      (int)event.start_mark.line + 1,
      .text = type == YAML_SCALAR_EVENT ? copy_text(parsing, event.data.scalar.value) : ""};
  const char *name =
      copy_text(parsing, type == YAML_SCALAR_EVENT           ? event.data.scalar.anchor
                         : type == YAML_ALIAS_EVENT          ? event.data.alias.anchor
                         : type == YAML_SEQUENCE_START_EVENT ? event.data.sequence_start.anchor
                         : type == YAML_MAPPING_START_EVENT  ? event.data.mapping_start.anchor
                                                             : NULL);
  yaml_event_delete(&event);
  if (type == YAML_ALIAS_EVENT)
    return follow_alias(parsing, name, node);
  if (type == YAML_NO_EVENT || type == YAML_STREAM_END_EVENT || type == YAML_SEQUENCE_END_EVENT ||
      type == YAML_MAPPING_END_EVENT)
    return NULL;
  if (depth > YAML_DEPTH_LIMIT)
    error_set(parsing->error, ERROR_REFUSED, "%s:%d: it nests more than %d deep", parsing->name,
              node->line, YAML_DEPTH_LIMIT);
  for (struct yaml_node **end = &node->first;
       node->kind != YAML_TEXT && !parsing->error->kind && (*end = parse_node(parsing, depth + 1));
       end = &(*end)->next)
    node->count++;
  if (name) { /* only now, so that nothing can contain itself */
    struct anchor *anchor = ARENA_NEW(parsing->arena, struct anchor, 1);
    *anchor = (struct anchor){parsing->anchors, name, node};
    parsing->anchors = anchor;
  }
  return parsing->error->kind ? NULL : node;
}

struct yaml_node *yaml_tree_parse(struct arena *arena, const char *name, const char *bytes,
                                  size_t size, struct error *error) {
  struct parsing parsing = {.arena = arena, .name = name, .bytes = bytes, .error = error};
  if (!yaml_parser_initialize(&parsing.parser))
    longjmp(*arena->out_of_memory, 1);
  yaml_parser_set_input_string(&parsing.parser, (const unsigned char *)bytes, size);
  struct yaml_node *stream = parse_node(&parsing, 0);
  yaml_parser_delete(&parsing.parser);
  return stream;
}
