#include "command/naming.h"

#include "base/utf8.h"
#include "expr/module_paths.h"
#include "search/taking.h"

#include <string.h>

static bool is_free(const void *scope, const char *name) {
  return evaluate_leaves_to_python(scope, name);
}

static struct array list_module_paths(const void *scope, const struct array *found) {
  return module_paths_list(scope, found);
}

static struct name_judge judge_of(const struct invocation *invocation) {
  return (struct name_judge){
      .is_free = is_free, .list_module_paths = list_module_paths, .context = &invocation->scope};
}

static bool add_names(struct invocation *invocation, struct census *census) {
  return command_has(invocation, OPTION(NO_NAMES)) ||
         names_find(census, judge_of(invocation), NULL, 0);
}

bool naming_search(struct invocation *invocation, struct census *census) {
  struct search_means means = {.threads = command_threads(invocation),
                               .guess = names_list_large_tensors};
  return census_take(invocation->program, FAMILIES, means, census);
}

bool naming_take_census(struct invocation *invocation, struct census *census) {
  return naming_search(invocation, census) && add_names(invocation, census);
}

bool naming_require_names(struct invocation *invocation, struct census *census) {
  if (!add_names(invocation, census))
    return false;
  if (census->count == 0 && census->why_unsearched)
    return request_refuse(invocation->request, "%s", census->why_unsearched);
  return true;
}

bool naming_require_census(struct invocation *invocation, struct census *census) {
  return naming_search(invocation, census) && naming_require_names(invocation, census);
}

bool naming_gather_census(struct invocation *invocation, const struct tensor_identity *wanted,
                          size_t count, struct census *census) {
  *census = census_create(invocation->program, FAMILIES);
  return names_find(census, judge_of(invocation), wanted, count);
}

bool naming_gather_everything(struct invocation *invocation, struct census *census) {
  *census = census_create(invocation->program, FAMILIES);
  census->wants_every_name = true;
  return names_find(census, judge_of(invocation), NULL, 0);
}

const char *naming_read_pattern(struct arena *arena, const char *typed) {
  size_t length = strlen(typed);
  if (length >= 2 && strchr("'\"", *typed) && typed[length - 1] == *typed)
    typed = arena_copy(arena, typed + 1, length - 2);
  const char *margin = strpbrk(typed, "*?") ? "" : "*";
  return arena_format(arena, "%s%s%s", margin, typed, margin);
}

/* Returns how many bytes of `name`, which is not empty, one byte of a pattern matches; or 0. */
static size_t match_one(char wanted, const char *name) {
  if (wanted == '?') {
    uint32_t character;
    size_t size = utf8_decode(name, strnlen(name, UTF8_MOST_BYTES), &character);
    return size > 0 ? size : 1;
  }
  if (wanted == '\'' || wanted == '"')
    return *name == '\'' || *name == '"';
  return wanted == *name;
}

/* Not fnmatch, whose `?` is one byte where there is no locale for UTF-8. */
bool naming_matches(const char *pattern, const char *name) {
  const char *after_star = NULL;
  const char *star_end = NULL; /* of what the latest `*` has taken */
  while (*name) {
    size_t size = match_one(*pattern, name);
    if (*pattern == '*') {
      after_star = ++pattern;
      star_end = name;
    } else if (size > 0) {
      pattern++;
      name += size;
    } else if (after_star) {
      star_end += match_one('?', star_end);
      pattern = after_star;
      name = star_end;
    } else {
      return false;
    }
  }
  return pattern[strspn(pattern, "*")] == '\0';
}

struct names *naming_find_for_identities(struct invocation *invocation,
                                         const struct tensor_identity *wanted, size_t count) {
  struct request *request = invocation->request;
  if (count == 0 || command_has(invocation, OPTION(NO_NAMES)))
    return NULL;
  struct census *census = ARENA_NEW(request->arena, struct census, 1);
  /* The answer is about the wanted tensors, whatever is missing of the others. */
  bool was_partial = request->is_partial;
  naming_gather_census(invocation, wanted, count, census);
  request->is_partial = was_partial;
  return census->names;
}

struct names *naming_find_for(struct invocation *invocation, const struct tensor *const *wanted,
                              size_t count) {
  struct request *request = invocation->request;
  struct tensor_identity *identities = ARENA_NEW(request->arena, struct tensor_identity, count);
  size_t whole_count = 0;
  for (size_t i = 0; i < count; i++) {
    identities[whole_count] = objects_identify(invocation->program, wanted[i]);
    if (identities[whole_count].object)
      whole_count++;
  }
  return naming_find_for_identities(invocation, identities, whole_count);
}
