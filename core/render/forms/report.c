#include "render/forms/report.h"

#include "render/forms/calls.h"
#include "render/forms/explanation.h"
#include "render/forms/found.h"
#include "render/forms/kernel.h"
#include "render/forms/owners.h"
#include "render/line.h"

#include <inttypes.h>
#include <string.h>

enum { ROWS_SHOWN = 3, MESSAGE_WIDTH = 300, OPERAND_WIDTH = 72, KERNEL_LINES = 8 };

static void add_message(struct text *text, const char *message) {
  if (!message || !*message)
    return;
  size_t start = text->length;
  text_format(text, ": %s", message);
  if (text->length > start + MESSAGE_WIDTH) {
    text_cut(text, start + MESSAGE_WIDTH);
    text_add(text, "...");
  }
}

static void add_stop(struct text *body, const struct result *read) {
  const struct result *signal = result_get(read, "signal");
  const struct result *exception = result_get(read, "exception");
  const struct result *thrown = result_get(read, "cpp_exception");
  if (signal)
    page_add_line(body, "  Stopped by %s", result_text(signal, "name"));
  if (signal && !thrown && result_get(read, "function")) {
    text_add(body, " in ");
    found_add_function(body, result_text(read, "function"));
  }
  if (thrown) {
    page_add_line(body, "  %s %s", result_flag(thrown, "uncaught") ? "Uncaught" : "Throwing",
                  result_text(thrown, "type"));
    add_message(body, result_text(thrown, "message"));
  }
  if (exception) {
    page_add_line(body, "  %s %s", found_exception_verb(exception), result_text(exception, "type"));
    add_message(body, result_text(exception, "message"));
  }
  if (!signal && result_get(read, "waiting_in")) {
    page_add_line(body, "  Waiting in ");
    found_add_function(body, result_text(read, "waiting_in"));
  }
}

static void add_operands(struct page *page, const struct result *read) {
  struct text *body = &page->body;
  const struct result *innermost = result_first(read, "operators");
  const struct result *call = result_get(read, "call");
  const struct result *row = result_first(read, "operands");
  for (const struct result *name = innermost; name; name = name->next)
    text_format(body, "%s%s", name == innermost ? "\n  In " : ", inside ", name->text);
  if (call) {
    text_add(body, ", which was given");
    calls_add_arguments(page, call, "    ", ROWS_SHOWN + 1);
    return;
  }
  if (row && result_flag(read, "operands_are_variables"))
    page_add_line(body, "  The frame that raised it has");
  else if (row)
    text_add(body, innermost ? ", whose frames refer to these, in no order"
                             : "\n  Its frames refer to these, in no order");
  for (int shown = 0; row && shown < ROWS_SHOWN; row = row->next, shown++) {
    page_add_line(
        body, "    %s",
        line_render(page->request, result_get(row, "item")->item, page->options, OPERAND_WIDTH));
    found_add_label(body, row);
  }
  if (row)
    text_add(body, "\n    ...");
}

static void add_fault(struct text *body, const struct result *fault) {
  if (result_flag(fault, "guessed")) {
    page_add_line(body, "  The fault records no address, as when one is far out of range");
    return;
  }
  const struct result *owner = result_first(fault, "tensors");
  page_add_line(body, "  The faulting address, 0x%" PRIx64 ", is ",
                result_address(fault, "pointer"));
  if (!owner && !result_get(fault, "far") && !result_get(fault, "if_contiguous"))
    owner = result_first(fault, "nearest");
  if (owner)
    owners_add_row(body, owner);
  else
    text_add(body, "in no tensor");
}

static void add_kernel(struct page *page, const struct result *kernel) {
  struct page inner = {.request = page->request,
                       .options = page->options,
                       .body = text_create(page->body.arena),
                       .ending = text_create(page->body.arena)};
  form_kernel(&inner, kernel);
  const char *line = inner.body.data;
  for (int shown = 0; *line && shown < KERNEL_LINES; shown++) {
    size_t length = strcspn(line, "\n");
    page_add_line(&page->body, "  %.*s", (int)length, line);
    line += length + (line[length] == '\n');
  }
  if (*line)
    page_add_line(&page->body, "  ...");
}

static void add_rows(struct text *body, const struct result *record, const char *what) {
  int64_t count = result_integer(record, "count");
  if (count > 0)
    page_add_line(body, "  %" PRId64 " tensor%s %s%s", count, count == 1 ? " is" : "s are", what,
                  count > ROWS_SHOWN ? ", among them" : "");
  const struct result *row = result_first(record, "tensors");
  for (int shown = 0; row && shown < ROWS_SHOWN; row = row->next, shown++) {
    page_add_line(body, "    ");
    found_add_row(body, row);
  }
}

static void add_memory(struct text *body, const struct result *memory) {
  int64_t count = result_integer(memory, "count");
  const struct result *group = result_first(memory, "groups");
  bool has_any = result_integer(memory, "total_bytes") > 0;
  page_add_line(body, "  %" PRId64 " tensor%s %s%s", count, count == 1 ? " holds" : "s hold",
                found_size_text(body->arena, (uint64_t)result_integer(memory, "total_bytes")),
                has_any ? ", and the largest holders are" : "");
  for (int shown = 0; group && result_integer(group, "bytes") > 0 && shown < ROWS_SHOWN;
       group = group->next, shown++)
    page_add_line(body, "    %10s  %s",
                  found_size_text(body->arena, (uint64_t)result_integer(group, "bytes")),
                  result_text(group, "name"));
}

static void add_rank(struct text *body, const struct result *rank) {
  const char *role = result_text(rank, "role");
  if (string_equals(role, "launcher"))
    page_add_line(body, "  This is the launcher: its children are the ranks");
  else if (string_equals(role, "loader"))
    page_add_line(body, "  A DataLoader's worker%s", result_get(rank, "number") ? ", of rank" : "");
  else
    page_add_line(body, "  Rank");
  if (!result_get(rank, "number"))
    return;
  text_format(body, " %" PRId64 " of %" PRId64, result_integer(rank, "number"),
              result_integer(rank, "world_size"));
  if (!string_equals(result_text(rank, "source"), "process group"))
    text_format(body, " by $%s, with no process group now", result_text(rank, "source"));
}

static void add_collective(struct text *body, const struct result *collective) {
  const struct result *tensor = result_get(collective, "tensor");
  page_add_line(body, "  %s %s", result_flag(collective, "waiting") ? "In" : "Has not finished",
                result_text(collective, "name"));
  if (result_get(collective, "group"))
    text_format(body, ", among ranks %s", result_text(collective, "group"));
  int64_t others = result_integer(collective, "others");
  if (others > 0)
    text_format(body, ", with %" PRId64 " more collective%s unfinished", others,
                found_plural(others));
  if (!tensor)
    return;
  page_add_line(body, "    ");
  found_add_row(body, tensor);
}

static void add_read(struct page *page, const struct result *read) {
  struct text *body = &page->body;
  const struct result *nonfinite = result_get(read, "nonfinite");
  text_add(body, "Read");
  if (result_get(read, "rank"))
    add_rank(body, result_get(read, "rank"));
  add_stop(body, read);
  calls_add_whereabouts(body, read, "  ");
  if (result_get(read, "collective"))
    add_collective(body, result_get(read, "collective"));
  if (result_flag(read, "in_loader"))
    page_add_line(body, "  In a DataLoader");
  add_operands(page, read);
  if (result_get(read, "fault"))
    add_fault(body, result_get(read, "fault"));
  if (result_get(read, "kernel"))
    add_kernel(page, result_get(read, "kernel"));
  if (!nonfinite)
    return;
  add_rows(body, result_get(read, "damaged"), "damaged");
  add_rows(body, nonfinite, "not finite");
  int64_t sharers = result_integer(nonfinite, "sharers");
  if (sharers > 0)
    page_add_line(body, "    and %" PRId64 " more that share%s their memory", sharers,
                  sharers == 1 ? "s" : "");
  int64_t masks = result_integer(nonfinite, "like_masks");
  int64_t unchecked = result_integer(nonfinite, "unchecked");
  if (masks > 0)
    page_add_line(body, "  %" PRId64 " tensor%s only -inf, as a mask does", masks,
                  masks == 1 ? " has" : "s have");
  if (unchecked > 0)
    page_add_line(
        body, "  %" PRId64 " tensor%s could not be checked for NaNs: \"list --nonfinite\" says why",
        unchecked, found_plural(unchecked));
  add_memory(body, result_get(read, "memory"));
}

static void add_inferred(struct text *text, const struct result *result) {
  const struct result *first = result_first(result, "inferred");
  page_add_line(text, "Inferred");
  for (const struct result *finding = first; finding; finding = finding->next) {
    const struct result *why = result_get(finding, "why");
    page_add_line(text, "  %s.", result_text(finding, "text"));
    if (!why)
      continue;
    explanation_add_last_finite(text, why, "    ", 1);
    for (const struct result *remark = result_first(why, "remarks"); remark; remark = remark->next)
      page_add_line(text, "    %s.", remark->text);
  }
  if (!first)
    page_add_line(text, "  %s",
                  result_flag(result, "found") ? "Nothing beyond what was read."
                                               : "Nothing wrong was found in what could be read.");
  const struct result *read = result_get(result, "read");
  if (!first && !result_get(read, "signal") && result_get(read, "waiting_in"))
    page_add_line(text, "  One look cannot tell a wait from a hang: if it stays there, it hangs.");
}

void form_report(struct page *page, const struct result *result) {
  add_read(page, result_get(result, "read"));
  found_add_gaps(page, result);
  page_add_notes(page);
  add_inferred(&page->ending, result);
  found_add_next(page, result);
}
