#include "target/symbols.h"

#include "base/numbers.h"
#include "target/memory.h"

#include <elf.h>
#include <string.h>

enum { HEADER_LIMIT = 64, TAG_LIMIT = 1024, SYMBOL_LIMIT = 1 << 21, STRINGS_LIMIT = 1 << 28 };

struct dynamic_info {
  uint64_t bias, symbols, strings, strings_size, loader_state;
  uint64_t buckets, chains; /* of DT_GNU_HASH */
  uint32_t bucket_count, first_hashed;
  struct address_range zeroed;
  struct code_info code;
};

static uint32_t read_u32(struct target *target, uint64_t address) {
  uint32_t value;
  memory_read_constant(target, address, &value, sizeof value);
  return value;
}

static void read_tags(struct target *target, struct dynamic_info *info, uint64_t base,
                      uint64_t tags) {
  uint64_t hash = 0;
  Elf64_Dyn tag = {.d_tag = DT_NEEDED};
  for (size_t i = 0; i < TAG_LIMIT && tag.d_tag != DT_NULL; i++) {
    memory_read_constant(target, tags + i * sizeof tag, &tag, sizeof tag);
    /* The loader has added the bias in memory, but not in the file. */
    uint64_t address = tag.d_un.d_ptr + (tag.d_un.d_ptr < base ? info->bias : 0);
    if (tag.d_tag == DT_SYMTAB)
      info->symbols = address;
    else if (tag.d_tag == DT_STRTAB)
      info->strings = address;
    else if (tag.d_tag == DT_STRSZ)
      info->strings_size = MIN(tag.d_un.d_val, STRINGS_LIMIT);
    else if (tag.d_tag == DT_DEBUG)
      info->loader_state = tag.d_un.d_ptr;
    else if (tag.d_tag == DT_GNU_HASH)
      hash = address;
  }
  if (!hash)
    return;
  uint32_t header[4]; /* buckets, first hashed symbol, filter words, filter shift */
  memory_read_constant(target, hash, header, sizeof header);
  info->bucket_count = MIN(header[0], SYMBOL_LIMIT);
  info->first_hashed = header[1];
  info->buckets = hash + sizeof header + header[2] * sizeof(uint64_t);
  info->chains = info->buckets + info->bucket_count * sizeof(uint32_t);
}

static const struct dynamic_info *dynamic_info_of(struct target *target, struct module *module) {
  if (module->dynamic)
    return module->dynamic;
  struct dynamic_info *info = ARENA_NEW(&target->arena, struct dynamic_info, 1);
  Elf64_Ehdr file;
  memory_read_constant(target, module->base, &file, sizeof file);
  uint64_t tags = 0;
  bool is_elf = memcmp(file.e_ident, ELFMAG, SELFMAG) == 0;
  for (size_t i = 0; is_elf && i < MIN(file.e_phnum, HEADER_LIMIT); i++) {
    Elf64_Phdr header;
    memory_read_constant(target, module->base + file.e_phoff + i * sizeof header, &header,
                         sizeof header);
    if (header.p_type == PT_LOAD && header.p_offset == 0)
      info->bias = module->base - header.p_vaddr;
    if (header.p_type == PT_LOAD && header.p_memsz > header.p_filesz)
      info->zeroed = (struct address_range){info->bias + header.p_vaddr + header.p_filesz,
                                            info->bias + header.p_vaddr + header.p_memsz};
    if (header.p_type == PT_LOAD && header.p_flags & PF_X)
      info->code.range = (struct address_range){
          info->code.range.start ? info->code.range.start : info->bias + header.p_vaddr,
          info->bias + header.p_vaddr + header.p_memsz};
    if (header.p_type == PT_GNU_EH_FRAME)
      info->code.unwind_index = info->bias + header.p_vaddr;
    if (header.p_type == PT_DYNAMIC)
      tags = header.p_vaddr;
  }
  if (tags)
    read_tags(target, info, module->base, info->bias + tags);
  if (target_ok(target))
    module->dynamic =
        memcpy(ARENA_NEW(&target->lasting, struct dynamic_info, 1), info, sizeof *info);
  return info;
}

static struct symbol symbol_from(const struct dynamic_info *info, const Elf64_Sym *entry,
                                 const char *name) {
  return (struct symbol){name, info->bias + entry->st_value, entry->st_size,
                         entry->st_info == ELF64_ST_INFO(STB_GLOBAL, STT_FUNC)};
}

static uint32_t chain_at(struct target *target, const struct dynamic_info *info, uint32_t index) {
  uint32_t link = read_u32(target, info->chains + (index - info->first_hashed) * sizeof link);
  return target_ok(target) && index < SYMBOL_LIMIT ? link : 1; /* the low bit ends a chain */
}

bool symbols_find(struct target *target, struct module *module, const char *name,
                  struct symbol *symbol) {
  const struct dynamic_info *info = dynamic_info_of(target, module);
  if (info->bucket_count == 0)
    return false;
  uint32_t hash = 5381;
  for (const char *c = name; *c; c++)
    hash = hash * 33 + (unsigned char)*c;
  uint32_t index = read_u32(target, info->buckets + hash % info->bucket_count * sizeof index);
  for (uint32_t link = index == 0; !(link & 1); index++) {
    link = chain_at(target, info, index);
    if ((link | 1) != (hash | 1))
      continue;
    Elf64_Sym entry;
    memory_read_constant(target, info->symbols + index * sizeof entry, &entry, sizeof entry);
    if (entry.st_shndx != SHN_UNDEF &&
        strcmp(memory_string(target, info->strings + entry.st_name, TL_PATH_MAX), name) == 0) {
      *symbol = symbol_from(info, &entry, name);
      return true;
    }
  }
  return false;
}

/* ELF stores no count: the table ends with the chain of the highest bucket. */
static uint32_t count_symbols(struct target *target, const struct dynamic_info *info) {
  uint32_t *buckets = ARENA_NEW(&target->arena, uint32_t, info->bucket_count), last = 0;
  memory_read_constant(target, info->buckets, buckets, info->bucket_count * sizeof *buckets);
  for (uint32_t i = 0; i < info->bucket_count; i++)
    last = MAX(last, buckets[i]);
  if (last == 0 || last >= SYMBOL_LIMIT)
    return 0;
  while (!(chain_at(target, info, last) & 1))
    last++;
  return last + 1;
}

struct symbol *symbols_list(struct target *target, struct module *module, size_t *count) {
  const struct dynamic_info *info = dynamic_info_of(target, module);
  uint32_t total = count_symbols(target, info);
  Elf64_Sym *entries = ARENA_NEW(&target->arena, Elf64_Sym, total);
  char *strings = arena_alloc(&target->arena, info->strings_size + 1, 1);
  struct symbol *symbols = ARENA_NEW(&target->arena, struct symbol, total);
  memory_read_constant(target, info->symbols, entries, total * sizeof *entries);
  memory_read_constant(target, info->strings, strings, info->strings_size);
  *count = 0;
  for (uint32_t i = 0; i < total; i++)
    if (entries[i].st_shndx != SHN_UNDEF && entries[i].st_name < info->strings_size)
      symbols[(*count)++] = symbol_from(info, &entries[i], strings + entries[i].st_name);
  return symbols;
}

struct address_range symbols_zeroed_data(struct target *target, struct module *module) {
  return dynamic_info_of(target, module)->zeroed;
}

uint64_t symbols_loader_state(struct target *target, struct module *module) {
  return dynamic_info_of(target, module)->loader_state;
}

struct code_info symbols_code(struct target *target, struct module *module) {
  return dynamic_info_of(target, module)->code;
}
