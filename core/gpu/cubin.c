#include "gpu/cubin.h"

#include "base/numbers.h"
#include "base/text.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

enum { SYMBOL_IS_KERNEL = 0x10 /* in st_other */, SECTION_OF_ATTRIBUTES = SHT_LOPROC };

/* A kernel's `.nv.info` section is a run of these. In one format, `value` bytes follow it. */
struct attribute_header {
  uint8_t format, kind;
  uint16_t value;
};

enum { FORMAT_WITH_BODY = 4 };
enum {
  ATTRIBUTE_PARAMETER_BANK = 0x0a,
  ATTRIBUTE_PARAMETER = 0x17,
  ATTRIBUTE_LARGE_PARAMETER = 0x45, /* of a kernel that has over 4 KiB of them */
};

struct bank_attribute {
  uint32_t symbol;
  uint16_t offset, size;
};

struct parameter_attribute {
  uint32_t unused;
  uint16_t position, offset;
  uint32_t size_and_flags;
};

static void read_attribute(struct attribute_header header, const char *body,
                           struct cubin_code *code) {
  enum { FLAG_BITS = 18, LARGE_SIZE_BITS = 16 };
  struct bank_attribute bank;
  struct parameter_attribute found;
  if (header.kind == ATTRIBUTE_PARAMETER_BANK && header.value >= sizeof bank) {
    memcpy(&bank, body, sizeof bank);
    code->parameters_at = bank.offset;
  }
  bool is_large = header.kind == ATTRIBUTE_LARGE_PARAMETER;
  if ((header.kind == ATTRIBUTE_PARAMETER || is_large) && header.value >= sizeof found) {
    memcpy(&found, body, sizeof found);
    struct kernel_parameter parameter = {
        .position = found.position,
        .offset = found.offset,
        .size = is_large ? (uint32_t)low_bits(found.size_and_flags, LARGE_SIZE_BITS)
                         : found.size_and_flags >> FLAG_BITS};
    array_append(&code->parameters, &parameter, 1);
  }
}

static void read_attributes(const Elf_Data *data, struct cubin_code *code) {
  const char *bytes = data->d_buf;
  struct attribute_header header;
  for (size_t at = 0; bytes && at + sizeof header <= data->d_size;) {
    memcpy(&header, bytes + at, sizeof header);
    at += sizeof header;
    if (header.format != FORMAT_WITH_BODY)
      continue;
    if (header.value <= data->d_size - at)
      read_attribute(header, bytes + at, code);
    at += header.value;
  }
}

static int by_position(const void *left, const void *right) {
  return COMPARE(((const struct kernel_parameter *)left)->position,
                 ((const struct kernel_parameter *)right)->position);
}

/* Returns the data of the first section of that type that is about the section `subject`, or about
 * any if that is 0. */
static Elf_Data *find_section(Elf *elf, uint32_t type, size_t subject, GElf_Shdr *header) {
  for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section))
    if (gelf_getshdr(section, header) && header->sh_type == type &&
        (subject == 0 || header->sh_info == subject))
      return elf_getdata(section, NULL);
  return NULL;
}

static void read_parameters(Elf *elf, size_t code_section, struct cubin_code *code) {
  GElf_Shdr header;
  const Elf_Data *attributes = find_section(elf, SECTION_OF_ATTRIBUTES, code_section, &header);
  if (attributes)
    read_attributes(attributes, code);
  qsort(code->parameters.items, code->parameters.count, code->parameters.item_size, by_position);
}

static void find_symbols(struct arena *arena, Elf *elf, uint64_t address, struct cubin_code *code) {
  GElf_Shdr header = {0};
  Elf_Data *symbols = find_section(elf, SHT_SYMTAB, 0, &header);
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || address - symbol.st_value >= symbol.st_size)
      continue;
    const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
    if (!name)
      continue;
    if (!(symbol.st_other & SYMBOL_IS_KERNEL)) {
      /* A kernel's own copy of a function is `$KERNEL$FUNCTION`. */
      const char *dollar = strrchr(name, '$');
      code->function = string_printable(arena, dollar ? dollar + 1 : name);
    } else if (!code->kernel) {
      code->kernel = string_printable(arena, name);
      read_parameters(elf, symbol.st_shndx, code);
    }
  }
}

bool cubin_find(struct arena *arena, void *image, size_t size, uint64_t address,
                struct cubin_code *code) {
  *code = (struct cubin_code){.parameters = array_create(arena, sizeof(struct kernel_parameter))};
  if (address == 0) /* where a kernel is that has not been loaded */
    return false;
  elf_version(EV_CURRENT);
  Elf *elf = elf_memory(image, size);
  if (elf_kind(elf) == ELF_K_ELF)
    find_symbols(arena, elf, address, code);
  elf_end(elf);
  return code->kernel || code->function;
}
