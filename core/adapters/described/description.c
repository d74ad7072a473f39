#include "adapters/described/description.h"

#include "adapters/described/syntax.h"
#include "base/text.h"
#include "tensor/tensor.h"

#include <string.h>

enum { CASE_LIMIT = 256, TEXT_LIMIT = 512, ALTERNATIVE_LIMIT = 16 };

struct checking {
  const char *file;
  struct arena *arena;
  struct error *error;
};

#define FAIL(checking, node, ...)                                                                  \
  DESCRIPTION_FAIL((checking)->error, (checking)->file, node, __VA_ARGS__)

const struct yaml_node *description_get(const struct yaml_node *map, const char *key) {
  if (map->kind != YAML_MAP)
    return NULL;
  for (const struct yaml_node *node = map->first; node && node->next; node = node->next->next)
    if (string_equals(node->text, key))
      return node->next;
  return NULL;
}

static bool is_among(const char *keys, const char *key) {
  while (*keys) {
    size_t length = strcspn(keys, ",");
    if (length == strlen(key) && string_starts_with(keys, key))
      return true;
    keys += length;
    keys += strspn(keys, ", ");
  }
  return false;
}

bool description_check_keys(const char *file, const struct yaml_node *map, const char *keys,
                            struct error *error) {
  if (map->kind != YAML_MAP)
    return DESCRIPTION_FAIL(error, file, map, "expected \"key: value\" pairs here, of %s", keys);
  for (const struct yaml_node *key = map->first; key && key->next; key = key->next->next) {
    if (!is_among(keys, key->text))
      return DESCRIPTION_FAIL(error, file, key, "\"%.80s\" is not a key here; the keys are %s",
                              key->text, keys);
    if (description_get(map, key->text) != key->next)
      return DESCRIPTION_FAIL(error, file, key, "%s is given twice", key->text);
  }
  return true;
}

/* In the checks below, `what` is the key that `node` is the value of. A null `node` is a key that
 * was left out, which passes. Only the first failure is kept in the error. */

static bool check_text(struct checking *checking, const struct yaml_node *node, const char *what) {
  if (node && (!*node->text || strlen(node->text) > TEXT_LIMIT))
    return FAIL(checking, node, "%s needs one value, of at most %d characters", what, TEXT_LIMIT);
  return true;
}

enum term_use { TERM_AS_PATH, TERM_AS_NUMBER, TERM_AS_CONDITION };

static bool check_alternative(struct checking *checking, const struct yaml_node *node,
                              const char *what, enum term_use use, const char *text) {
  struct error cause;
  if (use != TERM_AS_CONDITION && syntax_may_be_path(text))
    return true;
  if (use == TERM_AS_PATH)
    return FAIL(checking, node,
                "%s is \"%.80s\": write a member path; nothing is called or calculated", what,
                text);
  if (!syntax_parse(checking->arena, text, &cause))
    return FAIL(checking, node, "%s is \"%.80s\": %.400s", what, text, cause.message);
  return true;
}

static bool check_term_as(struct checking *checking, const struct yaml_node *node, const char *what,
                          enum term_use use) {
  if (!check_text(checking, node, what))
    return false;
  for (const char *rest = node ? node->text : NULL; rest;)
    if (!check_alternative(checking, node, what, use,
                           syntax_take_alternative(checking->arena, &rest)))
      return false;
  return true;
}

static bool check_path(struct checking *checking, const struct yaml_node *node, const char *what) {
  return check_term_as(checking, node, what, TERM_AS_PATH);
}

static bool check_term(struct checking *checking, const struct yaml_node *node, const char *what) {
  return check_term_as(checking, node, what, TERM_AS_NUMBER);
}

static bool require_key(struct checking *checking, const struct yaml_node *map, const char *key) {
  if (!description_get(map, key))
    return FAIL(checking, map, "%s is missing", key);
  return true;
}

static bool check_keys(struct checking *checking, const struct yaml_node *map, const char *keys) {
  return description_check_keys(checking->file, map, keys, checking->error);
}

typedef bool checker(struct checking *checking, const struct yaml_node *node, const char *what);

/* `{one_of: [...]}`. Aliases could make a tree of those very large, so they do not nest. */
static bool check_one_of(struct checking *checking, const struct yaml_node *node, const char *what,
                         checker *check_each) {
  const struct yaml_node *choices = description_get(node, "one_of");
  if (!check_keys(checking, node, "one_of"))
    return false;
  if (choices->kind != YAML_LIST || choices->count == 0 || choices->count > ALTERNATIVE_LIMIT)
    return FAIL(checking, choices, "one_of needs a list of 1 to %d ways to read %s",
                ALTERNATIVE_LIMIT, what);
  for (const struct yaml_node *each = choices->first; each; each = each->next) {
    if (description_get(each, "one_of"))
      return FAIL(checking, each, "%s cannot be inside another", "one_of");
    check_each(checking, each, what);
  }
  return true;
}

/* A path, or `{begin: PATH, end: PATH}`. */
static bool check_container(struct checking *checking, const struct yaml_node *node,
                            const char *what) {
  if (!node || node->kind != YAML_MAP)
    return check_path(checking, node, what);
  return check_keys(checking, node, "begin, end") && require_key(checking, node, "begin") &&
         require_key(checking, node, "end") &&
         check_path(checking, description_get(node, "begin"), "begin") &&
         check_path(checking, description_get(node, "end"), "end");
}

static bool check_data(struct checking *checking, const struct yaml_node *node) {
  if (description_get(node, "one_of"))
    return check_one_of(checking, node, "data", check_container);
  return check_container(checking, node, "data");
}

static checker check_numbers;

static bool check_map_of_numbers(struct checking *checking, const struct yaml_node *node,
                                 const char *what) {
  const struct yaml_node *array = description_get(node, "array");
  if (description_get(node, "one_of"))
    return check_one_of(checking, node, what, check_numbers);
  if (description_get(node, "begin") || description_get(node, "end"))
    return check_container(checking, node, what);
  if (description_get(node, "arguments"))
    return check_keys(checking, node, "arguments, from, dynamic") &&
           check_path(checking, description_get(node, "arguments"), "arguments") &&
           check_term(checking, description_get(node, "from"), "from") &&
           check_path(checking, description_get(node, "dynamic"), "dynamic");
  return check_keys(checking, node, "array, count") && require_key(checking, node, "array") &&
         check_container(checking, array, "array") &&
         check_term(checking, description_get(node, "count"), "count");
}

/* Sizes or strides: one term, a list of terms, or one of the maps. */
static bool check_numbers(struct checking *checking, const struct yaml_node *node,
                          const char *what) {
  if (!node || node->kind == YAML_TEXT)
    return check_term(checking, node, what);
  if (node->kind == YAML_MAP)
    return check_map_of_numbers(checking, node, what);
  for (const struct yaml_node *term = node->first; term; term = term->next)
    check_term(checking, term, what);
  if (node->count > RANK_LIMIT)
    return FAIL(checking, node, "%s has over %d dimensions", what, RANK_LIMIT);
  return true;
}

/* One dtype, device or order, written out. `node` is not null. */
static bool check_setting(struct checking *checking, const struct yaml_node *node,
                          const char *what) {
  const char *text = node->text;
  if (string_equals(what, "dtype") && *text && *text != '$') {
    const struct dtype *dtype = dtype_spelled(text);
    if (!dtype || dtype->is_quantized)
      return FAIL(
          checking, node,
          "\"%.80s\" is not a dtype: try float32, bfloat16, int8, or $1 for a template argument",
          text);
  }
  if (string_equals(what, "order") && !string_equals(text, "row") && !string_equals(text, "column"))
    return FAIL(checking, node, "order is row or column, not \"%.80s\"", text);
  return check_text(checking, node, what);
}

/* One setting, or `{member: TERM, values: {...}}` to choose among several by a member's value. */
static bool check_choice(struct checking *checking, const struct yaml_node *node,
                         const char *what) {
  if (!node)
    return true;
  if (node->kind != YAML_MAP)
    return check_setting(checking, node, what);
  const char *keys = string_equals(what, "device") ? "member, values, index" : "member, values";
  if (!check_keys(checking, node, keys) || !require_key(checking, node, "member") ||
      !require_key(checking, node, "values"))
    return false;
  const struct yaml_node *values = description_get(node, "values");
  if (values->kind != YAML_MAP || values->count > 2 * CASE_LIMIT)
    return FAIL(checking, values, "values needs up to %d pairs of a number or enumerator and a %s",
                CASE_LIMIT, what);
  for (const struct yaml_node *key = values->first; key; key = key->next->next)
    if (check_text(checking, key, "each key") && check_setting(checking, key->next, what) &&
        description_get(values, key->text) != key->next)
      FAIL(checking, key, "%s is given twice", key->text);
  return check_term(checking, description_get(node, "member"), "member") &&
         check_term(checking, description_get(node, "index"), "index");
}

/* A device is a choice, or else `{by: address}`. */
static bool check_device(struct checking *checking, const struct yaml_node *node) {
  const struct yaml_node *by = node ? description_get(node, "by") : NULL;
  if (!by)
    return check_choice(checking, node, "device");
  if (!string_equals(by->text, "address"))
    return FAIL(checking, by, "by is address, not \"%.80s\"", by->text);
  return check_keys(checking, node, "by");
}

/* A condition, or `{if: CONDITION, else: TEXT}`. */
static bool check_valid(struct checking *checking, const struct yaml_node *node) {
  if (!node || node->kind != YAML_MAP)
    return check_term_as(checking, node, "valid", TERM_AS_CONDITION);
  return check_keys(checking, node, "if, else") && require_key(checking, node, "if") &&
         check_term_as(checking, description_get(node, "if"), "if", TERM_AS_CONDITION) &&
         check_text(checking, description_get(node, "else"), "else");
}

/* One type name, or a list of them. */
static void check_match(struct checking *checking, const struct yaml_node *match) {
  if (!match)
    return;
  if (match->kind != YAML_LIST || match->count == 0 || match->count > RANK_LIMIT)
    check_text(checking, match, "match");
  for (const struct yaml_node *name = match->first; name; name = name->next)
    check_text(checking, name, "match");
}

static void check_each_key(struct checking *checking, const struct description *description) {
  check_match(checking, description->match);
  check_data(checking, description->data);
  check_numbers(checking, description->shape, "shape");
  check_numbers(checking, description->strides, "strides");
  check_numbers(checking, description->byte_strides, "byte_strides");
  check_term(checking, description->offset, "offset");
  check_term(checking, description->byte_offset, "byte_offset");
  check_choice(checking, description->dtype, "dtype");
  check_device(checking, description->device);
  check_choice(checking, description->order, "order");
  check_valid(checking, description->valid);
}

static void check_keys_agree(struct checking *checking, const struct description *description) {
  const struct yaml_node *strides =
      description->strides ? description->strides : description->byte_strides;
  if ((description->strides && description->byte_strides) || (strides && description->order))
    FAIL(checking, strides, "give only one of %s", "strides, byte_strides and order");
  if (description->offset && description->byte_offset)
    FAIL(checking, description->byte_offset, "give only one of %s", "offset and byte_offset");
  if (strides && strides->kind == YAML_LIST && description->shape->kind == YAML_LIST &&
      strides->count != description->shape->count)
    FAIL(checking, strides, "there are %d strides for %d dimensions", strides->count,
         description->shape->count);
}

bool description_parse(struct description *description, const char *file,
                       const struct yaml_node *entry, struct arena *arena, struct error *error) {
  static const char KEYS[] =
      "match, data, shape, strides, byte_strides, offset, byte_offset, dtype, device, order, valid";
  struct checking checking = {.file = file, .arena = arena, .error = error};
  if (!description_check_keys(file, entry, KEYS, error) ||
      !require_key(&checking, entry, "match") || !require_key(&checking, entry, "data") ||
      !require_key(&checking, entry, "shape"))
    return false;
  *description = (struct description){
      .file = file,
      .match = description_get(entry, "match"),
      .data = description_get(entry, "data"),
      .shape = description_get(entry, "shape"),
      .strides = description_get(entry, "strides"),
      .byte_strides = description_get(entry, "byte_strides"),
      .offset = description_get(entry, "offset"),
      .byte_offset = description_get(entry, "byte_offset"),
      .dtype = description_get(entry, "dtype"),
      .device = description_get(entry, "device"),
      .order = description_get(entry, "order"),
      .valid = description_get(entry, "valid"),
  };
  check_each_key(&checking, description);
  check_keys_agree(&checking, description);
  return error->kind == ERROR_NONE;
}
