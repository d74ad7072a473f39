#include "adapters/torch/interned.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "program/modules.h"
#include "program/symbols.h"

#include <string.h>

enum { LEAST_SYMBOLS = 500, MOST_SYMBOLS = 1 << 22, SCAN_LIMIT = 64 << 20, NAME_LIMIT = 256 };
enum { WORD = 8 };
enum { OPERATOR_SYMBOLS = 4096 }; /* the built-in names come first, and are fewer */

static const char *name_in(struct program *program, uint64_t entry, enum torch_field field) {
  return memory_string(program, torch_read(program, entry, field), NAME_LIMIT);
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
static uint64_t find_table(struct program *program, uint64_t entry_size) {
  struct module *library = modules_find(program, "libtorch_cpu");
  struct address_range data =
      library ? symbols_zeroed_data(program, library) : (struct address_range){0};
  uint64_t start = (data.start + WORD - 1) / WORD * WORD;
  size_t count = data.end > start ? MIN(data.end - start, SCAN_LIMIT) / WORD : 0;
  uint64_t *words = ARENA_NEW(program->request->arena, uint64_t, count);
  memory_read(program, start, words, count * sizeof *words);
  for (size_t i = 0; i + 2 < count && request_ok(program->request); i++) {
    if (!could_be_table(&words[i], entry_size))
      continue;
    struct attempt attempt = attempt_begin(program->request);
    const char *first_name = name_in(program, words[i], F_SYMBOL_QUALIFIED);
    if (attempt_end(attempt, ERRORS_OF_ANY_KIND) && string_equals(first_name, "namespaces::prim"))
      return start + i * WORD;
  }
  return 0;
}

const char *torch_symbol_name(struct program *program, uint64_t symbol, enum torch_field field) {
  static const char MEMO_KEY;
  if (!request_ok(program->request))
    return NULL;
  struct attempt attempt = attempt_begin(program->request);
  uint64_t entry_size = torch_size_of(program, T_SYMBOL);
  void **memo = program_memo(program, &MEMO_KEY);
  if (!*memo)
    *memo = ARENA_NEW(&program->lasting, uint64_t, 1);
  uint64_t *table = *memo;
  if (!*table)
    *table = find_table(program, entry_size);
  const char *name = NULL;
  if (*table) {
    struct sequence entries = torch_vector(program, *table, entry_size);
    if (symbol < entries.count)
      name = name_in(program, entries.first + symbol * entry_size, field);
  }
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) ? name : NULL;
}

/* The length of the longest built-in name that is `whole`, or the part before an underscore. */
static size_t longest_symbol_starting(struct program *program, const char *whole) {
  struct request *request = program->request;
  WITH_SCRATCH(request);
  size_t longest = 0;
  for (uint64_t symbol = 0; symbol < OPERATOR_SYMBOLS; symbol++) {
    const char *name = torch_symbol_name(program, symbol, F_SYMBOL_QUALIFIED);
    if (!name)
      break;
    if (!string_starts_with(whole, name))
      continue;
    size_t length = strlen(name);
    if (whole[length] == '_' || whole[length] == '\0')
      longest = MAX(longest, length);
  }
  return longest;
}

/* A generated struct is named NAME or NAME_OVERLOAD, and either may have underscores. */
const char *torch_operator_of(struct program *program, const char *function) {
  static const char SCOPE[] = "at::_ops::";
  static const char NAMESPACE[] = "aten::";
  if (!string_starts_with(function, SCOPE))
    return NULL;
  function += strlen(SCOPE);
  const char *whole = arena_format(program->request->arena, "%s%.*s", NAMESPACE,
                                   (int)strcspn(function, ":"), function);
  size_t longest = longest_symbol_starting(program, whole);
  return longest > strlen(NAMESPACE) ? arena_copy(program->request->arena, whole, longest) : whole;
}
