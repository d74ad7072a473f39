#include "render/forms/kernel.h"

#include "render/forms/fields.h"
#include "render/forms/found.h"
#include "render/forms/owners.h"

#include <inttypes.h>
#include <string.h>

/* PyTorch's kernels take lambdas, whose types go on for lines. The whole is in the kernel's name.
 */
enum { TYPE_LIMIT = 60, OTHER_NAME_LIMIT = 100 };

static void add_cut(struct text *text, const char *string, size_t limit) {
  size_t start = text->length;
  text_add(text, string);
  if (strlen(string) > limit) {
    text_cut(text, start + limit - strlen("..."));
    text_add(text, "...");
  }
}

static void add_triple(struct text *text, const char *before, const struct result *record,
                       const char *key) {
  const struct result *x = result_first(record, key);
  text_format(text, "%s(%" PRId64 ", %" PRId64 ", %" PRId64 ")", before, x->number.number.integer,
              x->next->number.number.integer, x->next->next->number.number.integer);
}

static const char *name_of(const struct result *kernel) {
  return result_get(kernel, "kernel") ? result_text(kernel, "kernel")
                                      : "a kernel whose name is not known";
}

static void add_heading(struct text *text, const struct result *result) {
  const char *exception = result_text(result, "exception");
  text_format(text, "%s on GPU %" PRId64, exception ? exception : "A kernel that has not faulted,",
              result_integer(result, "device"));
  if (result_get(result, "device_name"))
    text_format(text, " (%s)", result_text(result, "device_name"));
  text_format(text, "\nkernel    %s", name_of(result));
  if (result_flag(result, "is_abridged"))
    text_format(text, "\nsymbol    %s", result_text(result, "symbol"));
  if (result_get(result, "grid_size")) {
    add_triple(text, "\nlaunch    ", result, "grid_size");
    add_triple(text, " blocks of ", result, "block_size");
    text_add(text, " threads");
  }
}

static void add_place(struct text *text, const struct result *result) {
  int64_t others = result_integer(result, "thread_count") - 1;
  if (result_get(result, "thread")) {
    add_triple(text, "\nwhere     block ", result, "block");
    add_triple(text, ", thread ", result, "thread");
    if (result_get(result, "exception") && others > 0)
      text_format(text, " or any of %" PRId64 " other%s in its warp", others, found_plural(others));
  } else if (result_get(result, "exception")) {
    text_add(text, "\nwhere     not known: the warp ended before its fault was noticed");
  }
  if (result_get(result, "pc"))
    text_format(text, "\npc        0x%" PRIx64, result_address(result, "pc"));
  if (result_get(result, "function"))
    text_format(text, ", in %s", result_text(result, "function"));
}

static void add_owner(struct text *text, const struct result *row) {
  text_add(text, "\n      ");
  owners_add_row(text, row);
}

/* An operator makes several nameless views of each operand on its way to the kernel. */
static void add_owners(struct text *text, const struct result *pointer, bool shows_aliases) {
  enum { ROWS_WITHOUT_A_NAME = 3 };
  int64_t shown = 0;
  for (const struct result *row = result_first(pointer, "tensors"); row; row = row->next) {
    add_owner(text, row);
    shown++;
    if (!shows_aliases && (result_get(row, "name") || shown == ROWS_WITHOUT_A_NAME))
      break;
  }
  if (shown < result_integer(pointer, "count"))
    text_format(text, "  (and %" PRId64 " more)", result_integer(pointer, "count") - shown);
  for (const struct result *row = result_first(pointer, "nearest"); row; row = row->next)
    add_owner(text, row);
}

static void add_pointer(struct text *text, const struct result *pointer,
                        const struct result *result) {
  bool has_census = result_get(result, "complete") != NULL;
  if (result_address(pointer, "pointer") == 0) {
    text_add(text, "null");
    return;
  }
  text_format(text, "0x%" PRIx64, result_address(pointer, "pointer"));
  if (result_integer(pointer, "count") == 0) {
    if (result_get(pointer, "on_gpu"))
      text_format(text, " is %sin the GPU's memory%s", result_flag(pointer, "on_gpu") ? "" : "not ",
                  has_census ? ", and" : "");
    text_add(text, has_census ? " is in no tensor" : "");
  }
  add_owners(text, pointer, result_flag(result, "shows_aliases"));
}

static void add_parameter(struct text *text, const struct result *parameter,
                          const struct result *result) {
  const struct result *pointers = result_first(parameter, "pointers");
  int64_t size = result_integer(parameter, "size");
  if (result_get(parameter, "position"))
    text_format(text, "\n  %" PRId64 "  ", result_integer(parameter, "position"));
  else
    text_add(text, "\n  all  ");
  if (result_get(parameter, "type"))
    add_cut(text, result_text(parameter, "type"), TYPE_LIMIT);
  else
    text_format(text, "%" PRId64 " byte%s", size, found_plural(size));
  if (result_flag(parameter, "missing")) {
    text_add(text, " <not in core>");
  } else if (pointers && result_get(parameter, "bits")) {
    text_add(text, " = ");
    add_pointer(text, pointers, result);
    return;
  } else if (result_get(parameter, "bits")) {
    const struct result *value = result_get(parameter, "value");
    text_add(text, " = ");
    fields_add_value(text, value ? value : result_get(parameter, "bits"));
  }
  for (const struct result *pointer = pointers; pointer; pointer = pointer->next) {
    text_format(text, "\n    at byte %" PRId64 ": ", result_integer(pointer, "offset"));
    add_pointer(text, pointer, result);
  }
}

static void add_parameters(struct page *page, const struct result *result) {
  const struct result *first = result_first(result, "parameters");
  if (first)
    text_add(&page->body, "\nparameters");
  for (const struct result *parameter = first; parameter; parameter = parameter->next)
    add_parameter(&page->body, parameter, result);
  if (result_get(result, "why_no_parameters"))
    page_add_line(&page->ending, "The parameters are not known: %s.",
                  result_text(result, "why_no_parameters"));
  if (result_get(result, "why_unmatched"))
    page_add_line(&page->ending, "The pointers are not matched with tensors: %s.",
                  result_text(result, "why_unmatched"));
  if (result_get(result, "complete"))
    found_add_gaps(page, result);
}

static void add_others(struct text *text, const struct result *result) {
  for (const struct result *other = result_first(result, "others"); other; other = other->next) {
    text_format(text, "\nAlso on GPU %" PRId64 ", as \"kernel %" PRId64 "\": ",
                result_integer(other, "device"), result_integer(other, "number"));
    add_cut(text, name_of(other), OTHER_NAME_LIMIT);
    if (result_get(other, "exception"))
      text_format(text, ", with a %s", result_text(other, "exception"));
  }
}

void form_kernel(struct page *page, const struct result *result) {
  if (result_integer(result, "count") == 0) {
    text_add(&page->body, "No kernel was running, and the dump records no fault.");
    return;
  }
  add_heading(&page->body, result);
  add_place(&page->body, result);
  add_parameters(page, result);
  add_others(&page->body, result);
}
