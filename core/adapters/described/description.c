#include "adapters/described/description.h"

#include "base/text.h"
#include "tensor/tensor.h"

#include <string.h>

enum { CASE_LIMIT = 256, TEXT_LIMIT = 512 };

struct checking {
  const char *file;
  struct error *error;
};

#define FAIL(node, ...) DESCRIPTION_FAIL(checking->error, checking->file, node, __VA_ARGS__)

const struct yaml_node *description_get(const struct yaml_node *map, const char *key) {
  for (const struct yaml_node *node = map->kind == YAML_MAP ? map->first : NULL; node;
       node = node->next->next)
    if (string_equals(node->text, key))
      return node->next;
  return NULL;
}

static bool is_among(const char *keys, const char *key) {
  for (; *keys; keys += strcspn(keys, ","), keys += strspn(keys, ", "))
    if (strcspn(keys, ",") == strlen(key) && string_starts_with(keys, key))
      return true;
  return false;
}

bool description_check_keys(const char *file, const struct yaml_node *map, const char *keys,
                            struct error *error) {
  if (map->kind != YAML_MAP)
    return DESCRIPTION_FAIL(error, file, map, "expected \"key: value\" pairs here, of %s", keys);
  for (const struct yaml_node *key = map->first; key; key = key->next->next) {
    if (!is_among(keys, key->text))
      return DESCRIPTION_FAIL(error, file, key, "\"%.80s\" is not a key here; the keys are %s",
                              key->text, keys);
    if (description_get(map, key->text) != key->next)
      return DESCRIPTION_FAIL(error, file, key, "%s is given twice", key->text);
  }
  return true;
}

static bool check_text(struct checking *checking, const struct yaml_node *node, const char *what) {
  return !node || (*node->text && strlen(node->text) <= TEXT_LIMIT) ||
         FAIL(node, "%s needs one value, of at most %d characters", what, TEXT_LIMIT);
}

static bool check_term(struct checking *checking, const struct yaml_node *node, const char *what) {
  for (const char *c = node ? node->text : ""; *c; c++)
    if (strchr("()+*/%&=,;!?\\\"'", *c))
      return FAIL(node,
                  "%s is \"%.80s\": write a member path, a number or a template argument such as "
                  "$1; nothing is called or calculated",
                  what, node->text);
  return check_text(checking, node, what);
}

static bool require(struct checking *checking, const struct yaml_node *map, const char *key) {
  return description_get(map, key) || FAIL(map, "%s is missing", key);
}

static bool check_numbers(struct checking *checking, const struct yaml_node *node,
                          const char *what) {
  if (!node || node->kind == YAML_TEXT)
    return check_term(checking, node, what);
  if (node->kind == YAML_MAP)
    return description_check_keys(checking->file, node, "array, count", checking->error) &&
           require(checking, node, "array") &&
           check_term(checking, description_get(node, "array"), "array") &&
           check_term(checking, description_get(node, "count"), "count");
  for (const struct yaml_node *term = node->first; term; term = term->next)
    check_term(checking, term, what);
  return node->count <= RANK_LIMIT || FAIL(node, "%s has over %d dimensions", what, RANK_LIMIT);
}

static bool check_meaning(struct checking *checking, const struct yaml_node *node,
                          const char *what) {
  const char *text = node->text;
  const struct dtype *dtype = dtype_spelled(text);
  if (string_equals(what, "dtype") && *text && *text != '$' && (!dtype || dtype->is_quantized))
    return FAIL(
        node,
        "\"%.80s\" is not a dtype: try float32, bfloat16, int8, or $1 for a template argument",
        text);
  if (string_equals(what, "order") && !string_equals(text, "row") && !string_equals(text, "column"))
    return FAIL(node, "order is row or column, not \"%.80s\"", text);
  return check_text(checking, node, what);
}

static bool check_choice(struct checking *checking, const struct yaml_node *node,
                         const char *what) {
  if (!node || node->kind != YAML_MAP)
    return !node || check_meaning(checking, node, what);
  const char *keys = string_equals(what, "device") ? "member, values, index" : "member, values";
  if (!description_check_keys(checking->file, node, keys, checking->error) ||
      !require(checking, node, "member") || !require(checking, node, "values"))
    return false;
  const struct yaml_node *values = description_get(node, "values");
  if (values->kind != YAML_MAP || values->count > 2 * CASE_LIMIT)
    return FAIL(values, "values needs up to %d pairs of a number or enumerator and a %s",
                CASE_LIMIT, what);
  for (const struct yaml_node *key = values->first; key; key = key->next->next)
    if (check_text(checking, key, "each key") && check_meaning(checking, key->next, what) &&
        description_get(values, key->text) != key->next)
      FAIL(key, "%s is given twice", key->text);
  return check_term(checking, description_get(node, "member"), "member") &&
         check_term(checking, description_get(node, "index"), "index");
}

static void check_match(struct checking *checking, const struct yaml_node *match) {
  if (!match)
    return;
  if (match->kind != YAML_LIST || match->count == 0 || match->count > RANK_LIMIT)
    check_text(checking, match, "match");
  for (const struct yaml_node *name = match->first; name; name = name->next)
    check_text(checking, name, "match");
}

bool description_parse(struct description *description, const char *file,
                       const struct yaml_node *entry, struct error *error) {
  struct checking *checking = &(struct checking){file, error};
  if (!description_check_keys(
          file, entry,
          "match, data, shape, strides, byte_strides, offset, byte_offset, dtype, device, order",
          error) ||
      !require(checking, entry, "match") || !require(checking, entry, "data") ||
      !require(checking, entry, "shape"))
    return false;
#define PART(check, name) check(checking, description->name = description_get(entry, #name), #name)
  description->file = file;
  check_match(checking, description->match = description_get(entry, "match"));
  PART(check_term, data);
  PART(check_numbers, shape);
  PART(check_numbers, strides);
  PART(check_numbers, byte_strides);
  PART(check_term, offset);
  PART(check_term, byte_offset);
  PART(check_choice, dtype);
  PART(check_choice, device);
  PART(check_choice, order);
  const struct yaml_node *strides =
      description->strides ? description->strides : description->byte_strides;
  if (!!description->strides + !!description->byte_strides + !!description->order > 1)
    FAIL(strides, "give only one of %s", "strides, byte_strides and order");
  if (description->offset && description->byte_offset)
    FAIL(description->byte_offset, "give only one of %s", "offset and byte_offset");
  if (strides && strides->kind == YAML_LIST && description->shape->kind == YAML_LIST &&
      strides->count != description->shape->count)
    FAIL(strides, "there are %d strides for %d dimensions", strides->count,
         description->shape->count);
  return error->kind == ERROR_NONE;
}
