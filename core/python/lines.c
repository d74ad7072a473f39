#include "python/lines.h"

#include "python/fields.h"
#include "python/strings.h"

enum { TABLE_LIMIT = 1 << 24, INSTRUCTION_BYTES = 2 };

struct table {
  const unsigned char *at, *end;
  int64_t line;
};

/* 3.10 has pairs of bytes: the size of a run of bytecode, and the change of line before it. */
static int64_t find_in_pairs(struct table table, int64_t offset) {
  enum { NO_LINE = -128 };
  for (; table.end - table.at >= 2; table.at += 2) {
    int change = table.at[1] < 128 ? table.at[1] : table.at[1] - 256;
    if (change != NO_LINE)
      table.line += change;
    offset -= table.at[0];
    if (offset < 0)
      return change == NO_LINE ? 0 : table.line;
  }
  return 0;
}

/* Six bits to a byte, the least first, with the sign in the lowest bit of all. */
static int64_t signed_number_at(const unsigned char *at, const unsigned char *end) {
  enum { BITS = 6, CONTINUES = 1 << BITS, MOST_BITS = 36 };
  uint64_t number = 0;
  for (int shift = 0; at < end && shift < MOST_BITS; shift += BITS, at++) {
    number |= (uint64_t)(*at % CONTINUES) << shift;
    if (!(*at & CONTINUES))
      break;
  }
  return number & 1 ? -(int64_t)(number >> 1) : (int64_t)(number >> 1);
}

/* From 3.11, only an entry's first byte has its top bit set. That byte gives the entry's form, and
 * how many instructions it covers. */
static int64_t find_in_entries(struct table table, int64_t offset) {
  enum { STARTS_ENTRY = 0x80, SAME_LINE = 10, NO_COLUMNS = 13, LONG_FORM = 14, NO_LINE = 15 };
  for (; table.at < table.end; table.at++) {
    if (!(*table.at & STARTS_ENTRY))
      continue;
    int form = *table.at >> 3 & 15;
    if (form == NO_COLUMNS || form == LONG_FORM)
      table.line += signed_number_at(table.at + 1, table.end);
    else if (form >= SAME_LINE && form != NO_LINE)
      table.line += form - SAME_LINE;
    offset -= (int64_t)((*table.at & 7) + 1) * INSTRUCTION_BYTES;
    if (offset < 0)
      return form == NO_LINE ? 0 : table.line;
  }
  return 0;
}

int python_line_at(struct python *python, uint64_t code, int64_t offset) {
  WITH_SCRATCH(python->request);
  int64_t line = python_read_signed(python, code, F_CODE_FIRST_LINE);
  if (offset >= 0) {
    size_t size;
    const unsigned char *bytes =
        python_bytes(python, python_read_field(python, code, F_CODE_LINES), TABLE_LIMIT, &size);
    if (!bytes)
      return 0;
    struct table table = {.at = bytes, .end = bytes + size, .line = line};
    line = python->minor <= 10 ? find_in_pairs(table, offset) : find_in_entries(table, offset);
  }
  return line > 0 && line <= INT32_MAX ? (int)line : 0;
}
