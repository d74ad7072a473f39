#include "adapters/torch/interned.h"

#include "base/numbers.h"
#include "target/symbols.h"

#include <string.h>

enum { LEAST_SYMBOLS = 500, MOST_SYMBOLS = 1 << 22, SCAN_LIMIT = 64 << 20, NAME_LIMIT = 256 };
enum { WORD = 8 };
enum { OPERATOR_SYMBOLS = 4096 }; /* the built-in names come first, and are fewer */

static const char *name_in(struct target *target, uint64_t entry, enum torch_field field) {
  return memory_string(target, torch_read(target, entry, field), NAME_LIMIT);
}

/* Whether three words could be the begin, end and end of capacity of the table's std::vector. */
static bool could_be_table(const uint64_t *words, uint64_t entry_size) {
  uint64_t begin = words[0];
  uint64_t end = words[1];
  uint64_t capacity_end = words[2];
  uint64_t bytes = end - begin;
  return bytes >= LEAST_SYMBOLS * entry_size && bytes <= MOST_SYMBOLS * entry_size &&
         bytes % entry_size == 0 && capacity_end >= end;
}

/* The table is a function's static variable, which stripping leaves unnamed. It is recognised
 * among the library's variables as a vector of the right size with the right first entry. */
static uint64_t find_table(struct target *target, uint64_t entry_size) {
  struct module *library = modules_find(target, "libtorch_cpu");
  struct address_range data =
      library ? symbols_zeroed_data(target, library) : (struct address_range){0};
  uint64_t start = (data.start + WORD - 1) / WORD * WORD;
  size_t count = data.end > start ? MIN(data.end - start, SCAN_LIMIT) / WORD : 0;
  uint64_t *words = ARENA_NEW(&target->arena, uint64_t, count);
  memory_read(target, start, words, count * sizeof *words);
  for (size_t i = 0; i + 2 < count && target_ok(target); i++) {
    if (!could_be_table(&words[i], entry_size))
      continue;
    if (string_equals(name_in(target, words[i], F_SYMBOL_QUALIFIED), "namespaces::prim"))
      return start + i * WORD;
    error_clear(&target->error);
  }
  return 0;
}

const char *torch_symbol_name(struct target *target, uint64_t symbol, enum torch_field field) {
  static const char MEMO_KEY;
  if (!target_ok(target))
    return NULL;
  uint64_t entry_size = torch_size_of(target, T_SYMBOL);
  void **memo = target_memo(target, &MEMO_KEY);
  if (!*memo)
    *memo = ARENA_NEW(&target->lasting, uint64_t, 1);
  uint64_t *table = *memo;
  if (!*table)
    *table = find_table(target, entry_size);
  const char *name = NULL;
  if (*table) {
    struct sequence entries = torch_vector(target, *table, entry_size);
    if (symbol < entries.count)
      name = name_in(target, entries.first + symbol * entry_size, field);
  }
  return error_clear(&target->error) ? NULL : name;
}

/* A generated struct is named NAME or NAME_OVERLOAD, and either may have underscores. */
const char *torch_operator_of(struct target *target, const char *function) {
  static const char SCOPE[] = "at::_ops::";
  static const char NAMESPACE[] = "aten::";
  if (!string_starts_with(function, SCOPE))
    return NULL;
  function += strlen(SCOPE);
  const char *whole =
      arena_format(&target->arena, "%s%.*s", NAMESPACE, (int)strcspn(function, ":"), function);
  size_t longest = 0;
  struct mark mark = target_mark(target);
  for (uint64_t symbol = 0; symbol < OPERATOR_SYMBOLS; symbol++) {
    const char *name = torch_symbol_name(target, symbol, F_SYMBOL_QUALIFIED);
    if (!name)
      break;
    if (!string_starts_with(whole, name))
      continue;
    size_t length = strlen(name);
    if (whole[length] == '_' || whole[length] == '\0')
      longest = MAX(longest, length);
  }
  target_release(target, mark);
  return longest > strlen(NAMESPACE) ? arena_copy(&target->arena, whole, longest) : whole;
}
