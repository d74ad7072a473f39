#include "ranks/stored_report.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <string.h>

enum { TEXT_LIMIT = 4096, MESSAGE_WIDTH = 100 };

json_object *stored_report_get(json_object *record, const char *key, json_type type) {
  json_object *value = NULL;
  if (!json_object_is_type(record, json_type_object) ||
      !json_object_object_get_ex(record, key, &value))
    return NULL;
  return json_object_is_type(value, type) ? value : NULL;
}

static bool is_plain_ascii(const char *text, size_t length) {
  for (size_t i = 0; i < length; i++)
    if (text[i] < ' ' || text[i] > '~')
      return false;
  return true;
}

const char *stored_report_text(struct arena *arena, json_object *record, const char *key) {
  json_object *value = stored_report_get(record, key, json_type_string);
  if (!value)
    return NULL;
  const char *raw = json_object_get_string(value);
  size_t length = (size_t)json_object_get_string_len(value);
  if (length <= TEXT_LIMIT && is_plain_ascii(raw, length))
    return raw;
  struct text text = text_create(arena);
  text_add_printable(&text, raw, MIN(length, TEXT_LIMIT));
  return text.data;
}

static json_object *record_in(json_object *record, const char *key) {
  return stored_report_get(record, key, json_type_object);
}

static bool flag_in(json_object *record, const char *key) {
  return json_object_get_boolean(stored_report_get(record, key, json_type_boolean));
}

static int64_t integer_in(json_object *record, const char *key) {
  return json_object_get_int64(stored_report_get(record, key, json_type_int));
}

const char *stored_report_check(struct arena *arena, json_object *report) {
  if (!stored_report_get(report, "format", json_type_int) || !record_in(report, "read"))
    return "it is not the answer of \"report --json\"";
  if (integer_in(report, "format") != REPORT_FORMAT)
    return arena_format(arena, "it has format %" PRId64 ", and this tensorloupe reads only %d",
                        integer_in(report, "format"), REPORT_FORMAT);
  return NULL;
}

struct rank stored_report_rank(json_object *report) {
  json_object *stored = record_in(record_in(report, "read"), "rank");
  const char *role = json_object_get_string(stored_report_get(stored, "role", json_type_string));
  struct rank rank = {0};
  for (enum rank_role each = ROLE_RANK; each <= ROLE_LAUNCHER; each++)
    if (string_equals(role, rank_role_name(each)))
      rank.role = each;
  int64_t number = integer_in(stored, "number");
  int64_t world_size = integer_in(stored, "world_size");
  if (stored_report_get(stored, "number", json_type_int) && number >= 0 && number < world_size &&
      world_size <= WORLD_SIZE_LIMIT) {
    rank.has_number = true;
    rank.number = (int)number;
    rank.world_size = (int)world_size;
  }
  return rank;
}

/* ---- The place */

/* Returns `float32[2, 3]`, or null if the record lacks a part of that. */
static const char *type_in(struct arena *arena, json_object *record) {
  const char *dtype = stored_report_text(arena, record, "dtype");
  json_object *shape = stored_report_get(record, "shape", json_type_array);
  if (!dtype || !shape || json_object_array_length(shape) > RANK_LIMIT)
    return NULL;
  struct text text = text_create(arena);
  text_format(&text, "%s[", dtype);
  for (size_t d = 0; d < json_object_array_length(shape); d++) {
    json_object *size = json_object_array_get_idx(shape, d);
    if (!json_object_is_type(size, json_type_int))
      return NULL;
    text_format(&text, "%s%" PRId64, d ? ", " : "", json_object_get_int64(size));
  }
  text_add(&text, "]");
  return text.data;
}

/* A file's folder may differ from one machine to the next. */
static void add_line(struct arena *arena, json_object *frame, struct place *place) {
  const char *file = stored_report_text(arena, frame, "file");
  if (!file || place->line_count == CALLER_LIMIT)
    return;
  const char *slash = strrchr(file, '/');
  const char *name = slash ? slash + 1 : file;
  int64_t line = integer_in(frame, "line");
  place->lines[place->line_count++] = line ? arena_format(arena, "%s:%" PRId64, name, line) : name;
}

/* A message often has a rank's own address or port in it, so it is no part of the place. */
static const char *ending_in(struct arena *arena, json_object *read) {
  const char *exception = stored_report_text(arena, record_in(read, "exception"), "type");
  if (!exception)
    exception = stored_report_text(arena, record_in(read, "cpp_exception"), "type");
  if (exception)
    return arena_format(arena, "with %.*s", MESSAGE_WIDTH, exception);
  const char *signal = stored_report_text(arena, record_in(read, "signal"), "name");
  return signal ? arena_format(arena, "stopped by %s", signal) : NULL;
}

void stored_report_place(struct arena *arena, json_object *report, struct place *place) {
  json_object *read = record_in(report, "read");
  json_object *collective = record_in(read, "collective");
  *place = (struct place){.ending = ending_in(arena, read),
                          .collective = stored_report_text(arena, collective, "name"),
                          .tensor = type_in(arena, record_in(collective, "tensor")),
                          .group = stored_report_text(arena, collective, "group"),
                          .is_waiting = flag_in(collective, "waiting"),
                          .is_in_loader = flag_in(read, "in_loader"),
                          .function = stored_report_text(arena, read, "function")};
  add_line(arena, record_in(read, "python"), place);
  json_object *callers = stored_report_get(read, "callers", json_type_array);
  for (size_t i = 0; callers && i < json_object_array_length(callers); i++)
    add_line(arena, json_object_array_get_idx(callers, i), place);
}

/* ---- Digests */

static bool real_in(json_object *record, const char *key, double *real) {
  json_object *value = stored_report_get(record, key, json_type_double);
  if (!value) /* a tool that rewrites JSON may have dropped the point */
    value = stored_report_get(record, key, json_type_int);
  *real = json_object_get_double(value);
  return value != NULL;
}

static struct figures figures_in(json_object *entry) {
  struct figures figures = {.nan = integer_in(entry, "nan"),
                            .inf = integer_in(entry, "inf"),
                            .negative_inf = integer_in(entry, "negative_inf")};
  figures.has_finite = real_in(entry, "min", &figures.min) && real_in(entry, "max", &figures.max) &&
                       real_in(entry, "mean", &figures.mean);
  figures.are_known = figures.has_finite || figures.nan > 0 || figures.inf > 0;
  return figures;
}

static bool is_digest(const char *text) {
  enum { DIGITS = 32 };
  return text && strlen(text) == DIGITS && strspn(text, "0123456789abcdef") == DIGITS;
}

bool stored_report_holding(struct arena *arena, json_object *entry, struct holding *holding) {
  *holding = (struct holding){.name = stored_report_text(arena, entry, "name"),
                              .kind = REPLICA_OTHER,
                              .why_unread = stored_report_text(arena, entry, "unread"),
                              .is_part = flag_in(entry, "sharded"),
                              .piece = stored_report_text(arena, entry, "shard"),
                              .type = stored_report_text(arena, entry, "type"),
                              .digest = stored_report_text(arena, entry, "digest"),
                              .figures = figures_in(entry)};
  const char *kind = stored_report_text(arena, entry, "kind");
  for (enum replica_kind each = 0; each < REPLICA_KIND_COUNT; each++)
    if (string_equals(kind, replica_kind_name(each)))
      holding->kind = each;
  bool needs_values = !holding->why_unread && (!holding->is_part || holding->piece);
  return holding->name && (!needs_values || (holding->type && is_digest(holding->digest)));
}
