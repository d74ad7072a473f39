#include "base/numbers.h"
#include "command/naming.h"
#include "command/summing.h"
#include "diagnosis/nonfinite.h"
#include "render/forms/listing.h"
#include "search/largest.h"
#include "search/rows.h"

#include <stdlib.h>
#include <string.h>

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

  const struct census_entry **rows; /* the tensors that match */
  size_t count;
  size_t shown;
  struct address_map nonfinite; /* the counts of each that --nonfinite has let through */
  struct array unchecked;       /* by --nonfinite */
};

/* `cuda` stands for every `cuda:N`. */
static bool is_on(const char *device, const char *wanted) {
  size_t length = strlen(wanted);
  if (strncasecmp(device, wanted, length) != 0)
    return false;
  return device[length] == '\0' || device[length] == ':';
}

static bool holds_nonfinite(struct listing *listing, const struct census_entry *entry) {
  struct nonfinite_count count = nonfinite_count(&listing->census, entry, listing->threads);
  if (nonfinite_any(&count)) {
    struct nonfinite_count *kept = ARENA_NEW(listing->request->arena, struct nonfinite_count, 1);
    *kept = count;
    address_map_put_pointer(&listing->nonfinite, entry->address, kept);
    return true;
  }
  if (count.why_unchecked)
    array_append(
        &listing->unchecked,
        &(struct unchecked){.entry = entry, .why = count.why_unchecked, .remedy = count.remedy}, 1);
  return false;
}

static bool has_wanted_name(const struct listing *listing, const struct census_entry *entry) {
  WITH_SCRATCH(listing->request);
  const char *name = names_label(listing->census.names, entry->address).name;
  return name && naming_matches(listing->pattern, name);
}

static bool is_of_wanted_sort(const struct listing *listing, const struct census_entry *entry) {
  return (!listing->dtype || entry->dtype == listing->dtype) &&
         (!listing->device || is_on(entry->device, listing->device)) &&
         (!listing->wants_damaged || entry->has_problem);
}

static bool matches(struct listing *listing, const struct census_entry *entry) {
  return is_of_wanted_sort(listing, entry) &&
         (!listing->pattern || has_wanted_name(listing, entry)) &&
         (!listing->wants_nonfinite || holds_nonfinite(listing, entry));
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

static size_t limit_of(const struct invocation *invocation) {
  bool has_limit = command_has(invocation, OPTION(LIMIT)) || !command_has(invocation, OPTION(JSON));
  return has_limit ? (size_t)invocation->options.numbers[OPTION_LIMIT] : SIZE_MAX;
}

static bool comes_after(const void *last_shown, const struct census_entry *entry) {
  return largest_compare_storages(last_shown, entry) < 0;
}

/* Where names decide nothing, only the first rows need them. A damaged tensor is named wherever it
 * comes, and one with no bytes may turn out to be a fake, which is not shown. */
static void spare_names(struct listing *listing, size_t limit) {
  struct census *census = &listing->census;
  if (listing->pattern || listing->device || listing->wants_nonfinite || limit == 0 ||
      limit >= census->count)
    return;
  WITH_SCRATCH(listing->request);
  const struct census_entry **sure =
      ARENA_NEW(listing->request->arena, const struct census_entry *, census->count);
  size_t count = 0;
  for (const struct census_entry *each = census->entries; each < census->entries + census->count;
       each++) {
    if (each->has_problem)
      return;
    if (each->storage.bytes > 0 && !each->is_fake && is_of_wanted_sort(listing, each))
      sure[count++] = each;
  }
  if (count < limit)
    return;
  largest_sort(sure, count, limit);
  census->needs_no_name = comes_after;
  census->needs_no_name_context = sure[limit - 1];
}

static bool choose_rows(struct listing *listing) {
  struct request *request = listing->request;
  const struct census *census = &listing->census;
  bool is_slow = listing->pattern || listing->wants_nonfinite;
  listing->rows = ARENA_NEW(request->arena, const struct census_entry *, census->count);
  for (size_t i = 0; i < census->count; i++) {
    if (is_slow &&
        !request_keep_going(request, "checking tensors", (double)i / (double)census->count))
      break;
    if (matches(listing, &census->entries[i]))
      listing->rows[listing->count++] = &census->entries[i];
  }
  return request_ok(request);
}

static bool describe_row(const void *context, size_t number, struct result *record) {
  const struct listing *listing = context;
  const struct census_entry *entry = listing->rows[number];
  if (!request_keep_going(listing->request, "listing", (double)number / (double)listing->shown))
    return false;
  rows_describe_entry(record, &listing->census, entry);
  if (listing->wants_nonfinite)
    nonfinite_describe(record, address_map_get_pointer(&listing->nonfinite, entry->address));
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
  struct array damaged = array_create(listing->request->arena, sizeof(struct census_entry *));
  for (size_t i = listing->shown; i < listing->count; i++)
    if (listing->rows[i]->has_problem)
      array_append(&damaged, (const void *)&listing->rows[i], 1);
  const struct census_entry **entries = (const struct census_entry **)damaged.items;
  largest_sort(entries, damaged.count, NAMED_LIMIT);
  struct result *named = result_add_list(details, "hidden_damaged");
  for (size_t i = 0; i < MIN(damaged.count, NAMED_LIMIT); i++)
    rows_describe_entry(result_add_record(named, NULL), &listing->census, entries[i]);
  result_add_integer(details, "hidden_damaged_count", (int64_t)damaged.count);
}

/* Takes the compiler's fakes out of the rows, and returns how many there were. */
static size_t fold_fakes(struct listing *listing) {
  size_t kept = 0;
  for (size_t i = 0; i < listing->count; i++)
    if (!names_is_fake(listing->census.names, listing->rows[i]))
      listing->rows[kept++] = listing->rows[i];
  size_t folded = listing->count - kept;
  listing->count = kept;
  return folded;
}

static void describe_listing(struct invocation *invocation, struct listing *listing) {
  struct result *result = invocation->result;
  bool is_json = command_has(invocation, OPTION(JSON));
  bool is_grouped = command_has(invocation, OPTION(GROUP));
  size_t limit = limit_of(invocation);
  if (!is_json && !listing->pattern && !listing->wants_damaged)
    result_add_unsigned(result_details(result), "fakes", fold_fakes(listing));

  listing->shown = is_grouped ? 0 : MIN(listing->count, limit);
  if (is_grouped)
    summing_describe_groups(result, &listing->census, listing->rows, listing->count,
                            (enum group_by)invocation->options.numbers[OPTION_GROUP], limit);
  else
    result_add_rows(result, "tensors",
                    (struct row_source){.request = listing->request,
                                        .count = listing->shown,
                                        .make = describe_row,
                                        .context = listing});
  summing_describe_totals(listing->request, result, listing->rows, listing->count);
  largest_sort(listing->rows, listing->count, listing->shown);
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
                              .nonfinite = address_map_create(request->arena),
                              .unchecked = array_create(request->arena, sizeof(struct unchecked)),
                              .threads = command_threads(invocation)};
  if (dtype && !listing->dtype)
    return request_refuse(request, "\"%s\" is not a dtype: try float32, bf16 or int64", dtype);
  if (*invocation->arguments)
    listing->pattern = naming_read_pattern(request->arena, invocation->arguments);
  if (listing->pattern && command_has(invocation, OPTION(NO_NAMES)))
    return request_refuse(request, "a PATTERN is matched with names, so leave out --no-names");
  if (!naming_search(invocation, &listing->census))
    return false;
  if (!command_has(invocation, OPTION(GROUP)))
    spare_names(listing, limit_of(invocation));
  if (!naming_require_names(invocation, &listing->census) || !resolve_device(listing) ||
      !choose_rows(listing))
    return false;
  describe_listing(invocation, listing);
  return request_ok(request);
}

const struct command list_command = {
    .name = "list",
    .arguments = "[PATTERN]",
    .summary = "List every live tensor with its name or holder, largest storage first",
    .details =
        "It searches the program's memory, but not its tensors' data. Each address and name is an "
        "EXPR.\n"
        "PATTERN is a part of a name, or with * or ? the whole of one. Totals cover every match, "
        "and "
        "count\n"
        "shared storage once. JSON has no limit unless one is given.",
    .options = OPTION(NONFINITE) | OPTION(DAMAGED) | OPTION(DEVICE) | OPTION(ONLY_DTYPE) |
               OPTION(GROUP) | OPTION(NO_NAMES) | OPTION(LIMIT) | OPTION(MAX_OUTPUT) |
               OPTION(JSON) | OPTION(THREADS) | OPTION(FROM_DISK),
    .run = run,
    .form = form_listing,
};
