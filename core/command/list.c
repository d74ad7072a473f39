#include "adapters/torch/names.h"
#include "analysis/stats.h"
#include "base/numbers.h"
#include "command/rows.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct row {
  const struct census_entry *entry;
  int64_t nan, inf;
};

struct total {
  struct total *next;
  const char *device;
  uint64_t count, bytes;
};

struct listing {
  struct census census;
  struct row *rows;
  size_t count, shown;
  uint64_t unchecked; /* by --nonfinite, since their values cannot be read */
  struct total *totals;
};

static bool is_on(const char *device, const char *wanted) {
  return strncasecmp(device, wanted, strlen(wanted)) == 0 && strchr(":", device[strlen(wanted)]);
}

static bool holds_nonfinite(struct request *request, struct listing *listing, struct row *row) {
  struct target *target = request->target;
  const struct dtype *dtype = row->entry->dtype;
  if (number_is_integer(dtype->kind) || dtype->is_raw)
    return false;
  struct mark mark = target_mark(target);
  const struct tensor *tensor = census_read(target, row->entry);
  struct stats stats = {0};
  if (!tensor->shape_only &&
      !stats_compute(target, tensor, request_threads(request), NULL, &stats)) {
    target->is_partial = error_clear(&target->error);
    listing->unchecked++;
  } else
    *row = (struct row){row->entry, stats.moments.nan, stats.moments.inf};
  target_release(target, mark);
  return row->nan || row->inf;
}

static bool choose_rows(struct request *request, struct listing *listing,
                        const struct dtype *dtype) {
  struct target *target = request->target;
  const struct census *census = &listing->census;
  const char *device = request->options.texts[OPTION_DEVICE];
  if (device && !torch_is_device_name(target, device))
    return target_refuse(target, "\"%s\" is not a device: try cpu, cuda or cuda:0", device);
  listing->rows = ARENA_NEW(&target->arena, struct row, census->count);
  for (size_t i = 0; i < census->count && target_keep_going(target, "checking tensors",
                                                            (double)i / (double)census->count);
       i++) {
    struct row row = {.entry = &census->entries[i]};
    if ((!dtype || row.entry->dtype == dtype) && (!device || is_on(row.entry->device, device)) &&
        (!request_has(request, OPTION(NONFINITE)) || holds_nonfinite(request, listing, &row)))
      listing->rows[listing->count++] = row;
  }
  return target_ok(target);
}

static int by_place(const void *left, const void *right) {
  const struct census_entry *a = ((const struct row *)left)->entry,
                            *b = ((const struct row *)right)->entry;
  return string_equals(a->device, b->device) ? COMPARE(a->start, b->start)
                                             : strverscmp(a->device, b->device);
}

/* Tensors that share a storage stay together, with the views last. */
static int by_size(const void *left, const void *right) {
  const struct census_entry *a = ((const struct row *)left)->entry,
                            *b = ((const struct row *)right)->entry;
  int order = 2 * COMPARE(b->bytes, a->bytes) + COMPARE(a->storage, b->storage);
  return order ? order : census_compare_claims(a, b);
}

/* Each byte counts once, even if two storages wrap it. */
static void add_up(struct arena *arena, struct listing *listing) {
  struct total *total = NULL;
  uint64_t covered = 0;
  qsort(listing->rows, listing->count, sizeof *listing->rows, by_place);
  for (const struct row *row = listing->rows; row < listing->rows + listing->count; row++) {
    if (!total || !string_equals(total->device, row->entry->device)) {
      struct total **link = total ? &total->next : &listing->totals;
      total = *link = ARENA_NEW(arena, struct total, 1);
      total->device = row->entry->device;
      covered = 0;
    }
    uint64_t start = MAX(row->entry->start, covered);
    covered = MAX(row->entry->start + row->entry->bytes, start);
    total->bytes += covered - start;
    total->count++;
  }
}

static const char *size_text(struct arena *arena, uint64_t bytes) {
  int power = bytes ? (63 - __builtin_clzll(bytes)) / 10 : 0;
  return power ? arena_format(arena, "%.1f %ciB",
                              (double)bytes / (double)(UINT64_C(1) << 10 * power), " KMGTPE"[power])
               : arena_format(arena, "%" PRIu64 " B", bytes);
}

static void add_row(struct request *request, const struct row *row, bool is_first) {
  struct target *target = request->target;
  struct text *text = &request->output;
  const struct tensor *tensor = census_read(target, row->entry);
  if (request_has(request, OPTION(JSON))) {
    AUTO_JSON json_object *report = row_report(row->entry, tensor);
    if (request_has(request, OPTION(NONFINITE))) {
      json_object_object_add(report, "nan", json_object_new_int64(row->nan));
      json_object_object_add(report, "inf", json_object_new_int64(row->inf));
    }
    text_add(text, is_first ? "" : ",");
    text_add_json(text, report);
    return;
  }
  bool is_shared = !is_first && row->entry->bytes && row[-1].entry->storage == row->entry->storage;
  text_format(text, "%s%10s  ", is_first ? "" : "\n",
              is_shared ? "(same)" : size_text(&target->arena, row->entry->bytes));
  row_add(text, row->entry, tensor);
  if (row->nan)
    text_format(text, "  nan=%" PRId64, row->nan);
  if (row->inf)
    text_format(text, "  inf=%" PRId64, row->inf);
}

static void add_totals(struct request *request, const struct listing *listing) {
  struct text *text = &request->output;
  request_finish_text(request);
  request->is_finished = true;
  if (listing->shown < listing->count)
    text_format(text, "%s... and %zu more: raise --limit", text->length ? "\n" : "",
                listing->count - listing->shown);
  for (const struct total *total = listing->totals; total; total = total->next)
    text_format(text, "\n%s: %" PRIu64 " tensor%s, %s", total->device, total->count,
                total->count == 1 ? "" : "s", size_text(text->arena, total->bytes));
  if (listing->count == 0)
    text_format(text, listing->census.count ? "no tensors of the %zu match" : "no tensors",
                listing->census.count);
  if (listing->unchecked)
    text_format(text,
                "\n%" PRIu64
                " could not be checked: their values are on a device, or cannot be read.",
                listing->unchecked);
  rows_add_gaps(text, &listing->census);
}

/* The rest of the object whose first key, `tensors`, has been written row by row. */
static void report_totals(struct request *request, const struct listing *listing) {
  AUTO_JSON json_object *report = json_object_new_object();
  json_object *devices = json_object_new_object();
  uint64_t bytes = 0;
  for (const struct total *total = listing->totals; total; total = total->next) {
    json_object *device = json_object_new_object();
    json_object_object_add(device, "count", json_object_new_uint64(total->count));
    json_object_object_add(device, "bytes", json_object_new_uint64(total->bytes));
    json_object_object_add(devices, total->device, device);
    bytes += total->bytes;
  }
  json_object_object_add(report, "count", json_object_new_uint64(listing->count));
  json_object_object_add(report, "total_bytes", json_object_new_uint64(bytes));
  json_object_object_add(report, "devices", devices);
  if (request_has(request, OPTION(NONFINITE)))
    json_object_object_add(report, "unchecked", json_object_new_uint64(listing->unchecked));
  if (request->target->file_from_disk)
    json_object_object_add(report, "from_disk", json_string(request->target->file_from_disk));
  rows_report_gaps(report, &listing->census);
  text_add(&request->output, "]");
  size_t brace = request->output.length;
  text_add_json(&request->output, report);
  request->output.data[brace] = ',';
}

static bool run(struct request *request) {
  struct target *target = request->target;
  const char *spelling = request->options.texts[OPTION_ONLY_DTYPE];
  const struct dtype *dtype = spelling ? dtype_spelled(spelling) : NULL;
  bool is_json = request_has(request, OPTION(JSON));
  struct listing listing = {0};
  if (spelling && !dtype)
    return target_refuse(target, "\"%s\" is not a dtype: try float32, bf16 or int64", spelling);
  if (!census_take(target, request_threads(request), &listing.census) ||
      !choose_rows(request, &listing, dtype))
    return false;
  add_up(&target->arena, &listing);
  qsort(listing.rows, listing.count, sizeof *listing.rows, by_size);
  listing.shown = is_json && !request_has(request, OPTION(LIMIT))
                      ? listing.count
                      : MIN(listing.count, (size_t)request->options.numbers[OPTION_LIMIT]);

  text_add(&request->output, is_json ? "{\"tensors\":[" : "");
  struct mark mark = target_mark(target);
  for (size_t i = 0;
       i < listing.shown && target_keep_going(target, "listing", (double)i / (double)listing.shown);
       i++) {
    add_row(request, &listing.rows[i], i == 0);
    target_release(target, mark);
  }
  (is_json ? report_totals : add_totals)(request, &listing);
  return true;
}

const struct command list_command = {
    "list",
    "",
    "List every live PyTorch tensor, largest storage first",
    "It reads all of the program's writable memory. Each address is an EXPR. Totals cover every\n"
    "match, and count shared storage once. JSON has no limit unless one is given.",
    OPTION(NONFINITE) | OPTION(DEVICE) | OPTION(ONLY_DTYPE) | OPTION(LIMIT) | OPTION(MAX_OUTPUT) |
        OPTION(JSON) | OPTION(THREADS) | OPTION(FROM_DISK),
    run};
