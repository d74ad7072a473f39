#include "adapters/torch/string_keys.h"

#include "adapters/torch/fields.h"
#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

enum { WORD = 8, KEY_LIMIT = 4096, OLD_LENGTH_BEFORE_CHARACTERS = 24 };

/* A string of libstdc++'s old ABI is one pointer, and has its length before its characters. An
 * OrderedDict's value follows its key, which gives the size of a string. */
static uint64_t read_length(struct program *program, uint64_t string, uint64_t characters) {
  bool is_one_pointer = torch_address(program, 0, F_NAMED_VALUE) == WORD;
  return memory_word(program,
                     is_one_pointer ? characters - OLD_LENGTH_BEFORE_CHARACTERS : string + WORD);
}

struct keyed_entry torch_string_key(struct program *program, uint64_t string) {
  struct arena *arena = program->request->arena;
  uint64_t characters = memory_word(program, string);
  uint64_t length = read_length(program, string, characters);
  size_t shown = MIN(length, KEY_LIMIT);
  char *key = arena_alloc(arena, shown + 1, 1);
  memory_read(program, characters, key, shown);
  if (memory_unsigned(program, characters + length, 1) != 0)
    torch_invalid(program, "the key at 0x%" PRIx64 " is damaged", string);
  if (strlen(key) == length)
    return (struct keyed_entry){.key_kind = KEY_STRING, .key = key};
  struct text text = text_create(arena);
  text_add(&text, "'");
  text_add_printable(&text, key, shown);
  text_add(&text, shown < length ? "..." : "'");
  return (struct keyed_entry){.key_kind = KEY_OTHER, .key = text.data};
}
