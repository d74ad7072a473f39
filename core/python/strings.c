#include "python/strings.h"

#include "base/numbers.h"
#include "base/utf8.h"
#include "python/fields.h"
#include "python/types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ASCII_END = 0x80 };

/* The start of a string or of bytes, in the request's arena. */
struct characters {
  const unsigned char *data;
  size_t width; /* of each, in bytes */
  size_t count;
  bool is_cut, is_bytes;
};

static uint64_t string_data(struct python *python, uint64_t object) {
  if (!python_read_field(python, object, F_STRING_IS_COMPACT))
    return python_read_field(python, object, F_STRING_DATA);
  bool is_ascii = python_read_field(python, object, F_STRING_IS_ASCII);
  return object + python_size_of(python, is_ascii ? T_ASCII : T_COMPACT);
}

static bool read_characters(struct python *python, uint64_t object, size_t limit,
                            struct characters *characters) {
  enum python_kind kind = python_kind_of(python, object);
  if (kind != PYTHON_STRING && kind != PYTHON_BYTES)
    return false;
  bool is_bytes = kind == PYTHON_BYTES;
  size_t width = is_bytes ? 1 : python_read_field(python, object, F_STRING_WIDTH);
  int64_t length = python_read_signed(python, object, is_bytes ? F_OBJECT_SIZE : F_STRING_LENGTH);
  if (length < 0 || (width != 1 && width != 2 && width != 4))
    return false;
  size_t count = MIN((size_t)length, limit);
  unsigned char *data = arena_alloc(python->request->arena, count, width);
  *characters = (struct characters){.data = data,
                                    .width = width,
                                    .count = count,
                                    .is_cut = count < (size_t)length,
                                    .is_bytes = is_bytes};
  uint64_t address =
      is_bytes ? python_address(python, object, F_BYTES_DATA) : string_data(python, object);
  return python_read(python, address, data, count * width);
}

static uint32_t character_at(const struct characters *characters, size_t position) {
  uint32_t character = 0;
  memcpy(&character, characters->data + position * characters->width, characters->width);
  return character;
}

/* Returns false if UTF-8 has no form for it. */
static bool add_encoded(struct text *text, uint32_t character) {
  char bytes[UTF8_MOST_BYTES];
  size_t size = utf8_encode(character, bytes);
  if (size == 0)
    return false;
  text_add_span(text, bytes, size);
  return true;
}

const char *python_text(struct python *python, uint64_t object) {
  const char *known = address_map_get_pointer(&python->cache->texts, object);
  if (known)
    return known;
  WITH_SCRATCH(python->request);
  struct characters characters;
  if (!read_characters(python, object, PYTHON_TEXT_LIMIT, &characters) || characters.is_cut ||
      characters.is_bytes)
    return NULL;
  struct text text = text_create(python->request->arena);
  for (size_t i = 0; i < characters.count; i++) {
    uint32_t character = character_at(&characters, i);
    if (character == 0 || !add_encoded(&text, character))
      return NULL;
  }
  const char *kept = arena_copy(python->cache->arena, text.data, text.length);
  address_map_put_pointer(&python->cache->texts, object, kept);
  return kept;
}

bool python_text_equals(struct python *python, uint64_t object, const char *text) {
  const char *known = address_map_get_pointer(&python->cache->texts, object);
  if (known)
    return string_equals(known, text);
  uint64_t characters = 0;
  for (const char *at = text; *at; at++)
    characters += (*at & 0xc0) != 0x80; /* a byte that continues a character is not counted */
  return python_read_field(python, object, F_STRING_LENGTH) == characters &&
         string_equals(python_text(python, object), text);
}

/* The C library also counts as printable the spaces, the marks of direction and the private
 * characters, which Python escapes. */
static bool is_printable(uint32_t character) {
  static const struct {
    uint32_t first, last;
  } UNSEEN[] = {{0xa0, 0xa0},     {0xad, 0xad},     {0x61c, 0x61c},     {0x1680, 0x1680},
                {0x2000, 0x200f}, {0x2028, 0x202f}, {0x205f, 0x206f},   {0x3000, 0x3000},
                {0xe000, 0xf8ff}, {0xfeff, 0xfeff}, {0xe0000, 0xe007f}, {0xf0000, UINT32_MAX}};
  for (size_t i = 0; i < COUNT_OF(UNSEEN) && character >= ASCII_END; i++)
    if (character >= UNSEEN[i].first && character <= UNSEEN[i].last)
      return false;
  return utf8_is_printable(character);
}

static void add_escape(struct text *text, uint32_t character) {
  if (character == '\n')
    text_add(text, "\\n");
  else if (character == '\r')
    text_add(text, "\\r");
  else if (character == '\t')
    text_add(text, "\\t");
  else if (character <= UINT8_MAX)
    text_format(text, "\\x%02" PRIx32, character);
  else if (character <= UINT16_MAX)
    text_format(text, "\\u%04" PRIx32, character);
  else
    text_format(text, "\\U%08" PRIx32, character);
}

/* `quote` is 0 if there is none. */
static void add_characters(struct text *text, const struct characters *characters, char quote) {
  for (size_t i = 0; i < characters->count; i++) {
    uint32_t character = character_at(characters, i);
    if (quote && (character == (uint32_t)quote || character == '\\'))
      text_add(text, "\\");
    bool is_shown = is_printable(character) && !(characters->is_bytes && character >= ASCII_END);
    if (!is_shown || !add_encoded(text, character))
      add_escape(text, character);
  }
  if (characters->is_cut)
    text_add(text, "...");
}

static bool contains(const struct characters *characters, uint32_t wanted) {
  for (size_t i = 0; i < characters->count; i++)
    if (character_at(characters, i) == wanted)
      return true;
  return false;
}

bool python_add_quoted(struct python *python, uint64_t object, size_t limit, struct text *text) {
  struct characters characters;
  if (!read_characters(python, object, limit, &characters))
    return false;
  char quote = contains(&characters, '\'') && !contains(&characters, '"') ? '"' : '\'';
  text_format(text, "%s%c", characters.is_bytes ? "b" : "", quote);
  add_characters(text, &characters, quote);
  if (!characters.is_cut)
    text_add_span(text, &quote, 1);
  return true;
}

const char *python_printable(struct python *python, uint64_t object) {
  struct characters characters;
  if (!read_characters(python, object, PYTHON_TEXT_LIMIT, &characters))
    return "?";
  struct text text = text_create(python->request->arena);
  add_characters(&text, &characters, 0);
  return text.data;
}

const unsigned char *python_bytes(struct python *python, uint64_t object, size_t limit,
                                  size_t *size) {
  struct characters characters;
  if (!read_characters(python, object, limit, &characters) || !characters.is_bytes ||
      characters.is_cut)
    return NULL;
  *size = characters.count;
  return characters.data;
}

bool python_is_word(const char *text) {
  if (!text || !*text)
    return false;
  for (size_t left = strlen(text); left > 0;) {
    uint32_t character;
    size_t size = utf8_decode(text, left, &character);
    if (size == 0 || (character != '_' && !utf8_is_alphanumeric(character)))
      return false;
    text += size;
    left -= size;
  }
  return true;
}
