#include "adapters/files/keys.h"

#include "base/text.h"

#include <string.h>

enum { LISTED_LIMIT = 6, KEY_WIDTH_LIMIT = 100 };

/* Those that contain `part`. Empty if there are none. */
static const char *list_some(struct arena *arena, const struct array *keys, const char *part) {
  const char *const *all = keys->items;
  struct text text = text_create(arena);
  size_t count = 0;
  for (size_t i = 0; i < keys->count; i++) {
    if (!strstr(all[i], part))
      continue;
    if (count < LISTED_LIMIT) {
      text_add(&text, count ? ", " : "");
      text_add_printable(&text, all[i], strnlen(all[i], KEY_WIDTH_LIMIT));
    }
    count++;
  }
  if (count > LISTED_LIMIT)
    text_format(&text, " and %zu more", count - LISTED_LIMIT);
  return text.data;
}

int64_t keys_choose(struct request *request, const char *name, const struct array *keys,
                    struct key_choice choice) {
  const char *const *all = keys->items;
  for (size_t i = 0; i < keys->count; i++)
    if (string_equals(all[i], choice.given ? choice.given : choice.likely))
      return (int64_t)i;
  if (!choice.given && keys->count == 1)
    return 0;
  struct error *error = &request->error;
  const char *some = list_some(request->arena, keys, "");
  if (keys->count == 0) {
    error_set(error, ERROR_REFUSED, "%s holds no tensors", name);
  } else if (choice.given) {
    const char *alike = list_some(request->arena, keys, choice.given);
    error_set(error, ERROR_REFUSED, "%s has no key \"%s\": it has %s", name, choice.given,
              *alike ? alike : some);
  } else {
    error_set(error, ERROR_REFUSED,
              "%s holds %zu tensors, so write FILE:KEY or add --key: it has %s", name, keys->count,
              some);
  }
  return -1;
}
