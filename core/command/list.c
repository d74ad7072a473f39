#include "base/numbers.h"
#include "command/naming.h"
#include "command/summing.h"
#include "diagnosis/nonfinite.h"
#include "render/forms/listing.h"
#include "search/rows.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct row {
  const struct census_entry *entry;
  const struct nonfinite_count *nonfinite; /* counted only for --nonfinite */
};

struct unchecked {
  const struct census_entry *entry;
  const char *why, *remedy;
};

/* The rows are described only as they are written, so this lasts as long as the result. */
struct listing {
  struct request *request;
  struct census census;
  const char *pattern;       /* null for any name, or none */
  const char *device;        /* null for any */
  const struct dtype *dtype; /* null for any */
  bool wants_nonfinite, wants_damaged;
  int threads;

  struct row *rows; /* of the tensors that match */
  size_t count;
  size_t shown;
  struct array unchecked; /* by --nonfinite */
};

/* `cuda` stands for every `cuda:N`. */
static bool is_on(const char *device, const char *wanted) {
  size_t length = strlen(wanted);
  if (strncasecmp(device, wanted, length) != 0)
    return false;
  return device[length] == '\0' || device[length] == ':';
}

/* Fills in the row's counts. */
static bool holds_nonfinite(struct listing *listing, struct row *row) {
  struct nonfinite_count count = nonfinite_count(&listing->census, row->entry, listing->threads);
  if (nonfinite_any(&count)) {
    struct nonfinite_count *kept = ARENA_NEW(listing->request->arena, struct nonfinite_count, 1);
    *kept = count;
    row->nonfinite = kept;
    return true;
  }
  if (count.why_unchecked)
    array_append(&listing->unchecked,
                 &(struct unchecked){
                     .entry = row->entry, .why = count.why_unchecked, .remedy = count.remedy},
                 1);
  return false;
}

static bool has_wanted_name(const struct listing *listing, const struct census_entry *entry) {
  WITH_SCRATCH(listing->request);
  const char *name = names_label(listing->census.names, entry->address).name;
  return name && fnmatch(listing->pattern, name, 0) == 0;
}

static bool matches(struct listing *listing, struct row *row) {
  if (listing->dtype && row->entry->dtype != listing->dtype)
    return false;
  if (listing->device && !is_on(row->entry->device, listing->device))
    return false;
  if (listing->wants_damaged && !row->entry->has_problem)
    return false;
  if (listing->pattern && !has_wanted_name(listing, row->entry))
    return false;
  return !listing->wants_nonfinite || holds_nonfinite(listing, row);
}

/* Replaces the user's spelling with the one that the tensors have. */
static bool resolve_device(struct listing *listing) {
  const struct census *census = &listing->census;
  if (!listing->device)
    return true;
  for (const struct family *const *family = census->families; *family; family++) {
    const char *name = (*family)->device_spelled
                           ? (*family)->device_spelled(census->program, listing->device)
                           : NULL;
    if (name) {
      listing->device = name;
      return true;
    }
  }
  return request_refuse(listing->request, "\"%s\" is not a device: try cpu, cuda or cuda:0",
                        listing->device);
}

static bool choose_rows(struct listing *listing) {
  struct request *request = listing->request;
  const struct census *census = &listing->census;
  listing->rows = ARENA_NEW(request->arena, struct row, census->count);
  for (size_t i = 0; i < census->count; i++) {
    if (!request_keep_going(request, "checking tensors", (double)i / (double)census->count))
      break;
    struct row row = {.entry = &census->entries[i]};
    if (matches(listing, &row))
      listing->rows[listing->count++] = row;
  }
  return request_ok(request);
}

/* The largest first. Tensors that share a storage stay together, with the views last. */
static int by_size(const void *left, const void *right) {
  const struct census_entry *a = ((const struct row *)left)->entry;
  const struct census_entry *b = ((const struct row *)right)->entry;
  if (a->storage.bytes != b->storage.bytes)
    return COMPARE(b->storage.bytes, a->storage.bytes);
  if (a->storage.object != b->storage.object)
    return COMPARE(a->storage.object, b->storage.object);
  return census_compare_claims(a, b);
}

static bool describe_row(const void *context, size_t number, struct result *record) {
  const struct listing *listing = context;
  const struct row *row = &listing->rows[number];
  if (!request_keep_going(listing->request, "listing", (double)number / (double)listing->shown))
    return false;
  rows_describe_entry(record, &listing->census, row->entry);
  if (row->nonfinite)
    nonfinite_describe(record, row->nonfinite);
  return true;
}

static int by_remedy(const void *left, const void *right) {
  const struct unchecked *a = left;
  const struct unchecked *b = right;
  if (!string_equals(a->remedy, b->remedy))
    return strcmp(a->remedy, b->remedy);
  if (a->entry->count != b->entry->count)
    return COMPARE(b->entry->count, a->entry->count);
  return COMPARE(a->entry->address, b->entry->address);
}

static bool describe_unchecked(const void *context, size_t number, struct result *record) {
  const struct listing *listing = context;
  const struct unchecked *unchecked = (const struct unchecked *)listing->unchecked.items + number;
  rows_describe_entry(record, &listing->census, unchecked->entry);
  result_add_text(record, "why", unchecked->why);
  result_add_text(record, "remedy", unchecked->remedy);
  return request_keep_going(listing->request, "listing",
                            (double)number / (double)listing->unchecked.count);
}

static void describe_all_unchecked(struct result *result, struct listing *listing) {
  struct array *unchecked = &listing->unchecked;
  qsort(unchecked->items, unchecked->count, unchecked->item_size, by_remedy);
  result_add_unsigned(result, "unchecked", unchecked->count);
  result_add_rows(result, "unchecked_tensors",
                  (struct row_source){.request = listing->request,
                                      .count = unchecked->count,
                                      .make = describe_unchecked,
                                      .context = listing});
}

/* The damaged tensor is the one that the user is looking for, however small it is. */
static void describe_hidden_damage(struct result *details, const struct listing *listing) {
  enum { NAMED_LIMIT = 5 };
  struct result *named = result_add_list(details, "hidden_damaged");
  int64_t count = 0;
  for (size_t i = listing->shown; i < listing->count; i++) {
    if (!listing->rows[i].entry->has_problem)
      continue;
    if (count < NAMED_LIMIT)
      rows_describe_entry(result_add_record(named, NULL), &listing->census, listing->rows[i].entry);
    count++;
  }
  result_add_integer(details, "hidden_damaged_count", count);
}

/* Takes the compiler's fakes out of the rows, and returns how many there were. */
static size_t fold_fakes(struct listing *listing) {
  size_t kept = 0;
  for (size_t i = 0; i < listing->count; i++)
    if (!names_is_fake(listing->census.names, listing->rows[i].entry))
      listing->rows[kept++] = listing->rows[i];
  size_t folded = listing->count - kept;
  listing->count = kept;
  return folded;
}

static void describe_listing(struct invocation *invocation, struct listing *listing) {
  struct result *result = invocation->result;
  bool is_json = command_has(invocation, OPTION(JSON));
  bool is_grouped = command_has(invocation, OPTION(GROUP));
  bool has_limit = command_has(invocation, OPTION(LIMIT)) || !is_json;
  size_t limit = has_limit ? (size_t)invocation->options.numbers[OPTION_LIMIT] : SIZE_MAX;
  if (!is_json && !listing->pattern && !listing->wants_damaged)
    result_add_unsigned(result_details(result), "fakes", fold_fakes(listing));
  const struct census_entry **entries =
      ARENA_NEW(listing->request->arena, const struct census_entry *, listing->count);
  for (size_t i = 0; i < listing->count; i++)
    entries[i] = listing->rows[i].entry;

  listing->shown = is_grouped ? 0 : MIN(listing->count, limit);
  if (is_grouped)
    summing_describe_groups(result, &listing->census, entries, listing->count,
                            (enum group_by)invocation->options.numbers[OPTION_GROUP], limit);
  else
    result_add_rows(result, "tensors",
                    (struct row_source){.request = listing->request,
                                        .count = listing->shown,
                                        .make = describe_row,
                                        .context = listing});
  summing_describe_totals(result, entries, listing->count);
  qsort(listing->rows, listing->count, sizeof *listing->rows, by_size);
  if (listing->wants_nonfinite)
    describe_all_unchecked(result, listing);
  describe_hidden_damage(result_details(result), listing);
  rows_describe_gaps(result, &listing->census);
  result_add_unsigned(result_details(result), "live", listing->census.count);
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  const char *dtype = invocation->options.texts[OPTION_ONLY_DTYPE];
  struct listing *listing = ARENA_NEW(request->arena, struct listing, 1);
  *listing = (struct listing){.request = request,
                              .device = invocation->options.texts[OPTION_DEVICE],
                              .dtype = dtype ? dtype_spelled(dtype) : NULL,
                              .wants_nonfinite = command_has(invocation, OPTION(NONFINITE)),
                              .wants_damaged = command_has(invocation, OPTION(DAMAGED)),
                              .unchecked = array_create(request->arena, sizeof(struct unchecked)),
                              .threads = command_threads(invocation)};
  if (dtype && !listing->dtype)
    return request_refuse(request, "\"%s\" is not a dtype: try float32, bf16 or int64", dtype);
  if (*invocation->arguments)
    listing->pattern = naming_read_pattern(request->arena, invocation->arguments);
  if (listing->pattern && command_has(invocation, OPTION(NO_NAMES)))
    return request_refuse(request, "a PATTERN is matched with names, so leave out --no-names");
  if (!naming_require_census(invocation, &listing->census) || !resolve_device(listing) ||
      !choose_rows(listing))
    return false;
  describe_listing(invocation, listing);
  return request_ok(request);
}

const struct command list_command = {
    .name = "list",
    .arguments = "[PATTERN]",
    .summary = "List every live tensor with its name or holder, largest storage first",
    .details = "It reads all of the program's writable memory. Each address and name is an EXPR. "
               "PATTERN is a part\n"
               "of a name, or with * or ? the whole of one. Totals cover every match, and count "
               "shared storage\n"
               "once. JSON has no limit unless one is given.",
    .options = OPTION(NONFINITE) | OPTION(DAMAGED) | OPTION(DEVICE) | OPTION(ONLY_DTYPE) |
               OPTION(GROUP) | OPTION(NO_NAMES) | OPTION(LIMIT) | OPTION(MAX_OUTPUT) |
               OPTION(JSON) | OPTION(THREADS) | OPTION(FROM_DISK),
    .run = run,
    .form = form_listing,
};
