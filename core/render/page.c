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
  if (request->file_from_disk)
    page_add_line(&page.body,
                  "(read from %s as it is on disk now, which may not be what the program saw)",
                  string_printable(request->arena, request->file_from_disk));
  if (page.ending.length)
    page_add_line(&page.body, "%s", page.ending.data);
  return page.body.data;
}
