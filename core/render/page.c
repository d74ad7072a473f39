#include "render/page.h"

#include "render/full.h"

const char *page_render(struct request *request, text_form *form, const struct result *result,
                        const struct print_options *options) {
  struct page page = {.request = request,
                      .options = options,
                      .body = text_create(request->arena),
                      .ending = text_create(request->arena)};
  form(&page, result);
  if (page.must_be_whole)
    return page.body.data;
  full_truncate(&page.body, options);
  if (page.ending.length)
    page_add_line(&page.body, "%s", page.ending.data);
  for (int i = 0; i < request->notes.count; i++)
    page_add_line(&page.body, "note: %s", request->notes.items[i]);
  return page.body.data;
}
