#include "render/page.h"

#include "render/full.h"

void page_add_notes(struct page *page) {
  const struct notes *notes = &page->request->notes;
  for (; page->notes_added < notes->count; page->notes_added++)
    page_add_line(&page->ending, "note: %s", notes->items[page->notes_added]);
}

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
  page_add_notes(&page);
  if (page.ending.length)
    page_add_line(&page.body, "%s", page.ending.data);
  return page.body.data;
}
