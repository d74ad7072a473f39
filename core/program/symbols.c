#include "program/symbols.h"

#include "arch/supported.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/memory.h"

#include <elf.h>
#include <string.h>

enum { HEADER_LIMIT = 64, TAG_LIMIT = 1024, SYMBOL_LIMIT = 1 << 21, STRINGS_LIMIT = 1 << 28 };

struct dynamic_info {
  uint64_t bias; /* what the loader added to each address in the file */
  uint64_t symbols, strings, strings_size, loader_state;
  uint64_t buckets, chains; /* of DT_GNU_HASH */
  uint32_t bucket_count, first_hashed;
  uint64_t end; /* of its last segment */
  bool is_relocated;
  struct address_range zeroed;
  struct code_info code;
};

static uint32_t read_u32(struct program *program, uint64_t address) {
  uint32_t value;
  memory_read_constant(program, address, &value, sizeof value);
  return value;
}

static void read_hash_header(struct program *program, struct dynamic_info *info, uint64_t table) {
  struct {
    uint32_t bucket_count, first_hashed, filter_words, filter_shift;
  } header;
  memory_read_constant(program, table, &header, sizeof header);
  info->bucket_count = MIN(header.bucket_count, SYMBOL_LIMIT);
  info->first_hashed = header.first_hashed;
  info->buckets = table + sizeof header + header.filter_words * sizeof(uint64_t);
  info->chains = info->buckets + info->bucket_count * sizeof(uint32_t);
}

static void read_tags(struct program *program, struct dynamic_info *info, uint64_t base,
                      uint64_t tags) {
  uint64_t hash_table = 0;
  for (size_t i = 0; i < TAG_LIMIT; i++) {
    Elf64_Dyn tag;
    memory_read_constant(program, tags + i * sizeof tag, &tag, sizeof tag);
    if (tag.d_tag == DT_NULL)
      break;
    /* The loader has added the bias in memory, but not in the file. */
    uint64_t address = tag.d_un.d_ptr < base ? tag.d_un.d_ptr + info->bias : tag.d_un.d_ptr;
    if (tag.d_tag == DT_SYMTAB)
      info->is_relocated = tag.d_un.d_ptr >= base && tag.d_un.d_ptr < info->end;
    if (tag.d_tag == DT_SYMTAB)
      info->symbols = address;
    else if (tag.d_tag == DT_STRTAB)
      info->strings = address;
    else if (tag.d_tag == DT_STRSZ)
      info->strings_size = MIN(tag.d_un.d_val, STRINGS_LIMIT);
    else if (tag.d_tag == DT_DEBUG)
      info->loader_state = tag.d_un.d_ptr;
    else if (tag.d_tag == DT_GNU_HASH)
      hash_table = address;
  }
  if (hash_table)
    read_hash_header(program, info, hash_table);
}

static void note_loaded_segment(struct dynamic_info *info, uint64_t base,
                                const Elf64_Phdr *segment) {
  if (segment->p_offset == 0)
    info->bias = base - segment->p_vaddr;
  uint64_t start = info->bias + segment->p_vaddr;
  info->end = MAX(info->end, start + segment->p_memsz);
  if (segment->p_memsz > segment->p_filesz)
    info->zeroed = (struct address_range){start + segment->p_filesz, start + segment->p_memsz};
  if (segment->p_flags & PF_X) {
    if (!info->code.range.start)
      info->code.range.start = start;
    info->code.range.end = start + segment->p_memsz;
  }
}

/* An emulator has its guest's libraries in its memory, and they do not describe its own objects. */
static bool is_for_this_program(struct program *program, const struct module *module,
                                const Elf64_Ehdr *header) {
  struct request *request = program->request;
  const char *name = string_printable(request->arena, module->path);
  const struct architecture *architecture = architecture_require(header, name, &request->error);
  if (architecture && architecture != program->architecture)
    return request_refuse(request, "%s is for %s, but the program is for %s", name,
                          architecture->name, program->architecture->name);
  return architecture != NULL;
}

static bool read_header(struct program *program, uint64_t base, Elf64_Ehdr *file) {
  memory_read_constant(program, base, file, sizeof *file);
  return memcmp(file->e_ident, ELFMAG, SELFMAG) == 0;
}

/* Returns the address of the dynamic section, or 0. */
static uint64_t read_segments(struct program *program, uint64_t base, const Elf64_Ehdr *file,
                              struct dynamic_info *info) {
  uint64_t tags = 0;
  for (size_t i = 0; i < MIN(file->e_phnum, HEADER_LIMIT); i++) {
    Elf64_Phdr segment;
    memory_read_constant(program, base + file->e_phoff + i * sizeof segment, &segment,
                         sizeof segment);
    if (segment.p_type == PT_LOAD)
      note_loaded_segment(info, base, &segment);
    else if (segment.p_type == PT_GNU_EH_FRAME)
      info->code.unwind_index = info->bias + segment.p_vaddr;
    else if (segment.p_type == PT_DYNAMIC)
      tags = segment.p_vaddr;
  }
  return tags ? info->bias + tags : 0;
}

static void read_image(struct program *program, const struct module *module,
                       struct dynamic_info *info) {
  Elf64_Ehdr file;
  if (!read_header(program, module->base, &file) || !is_for_this_program(program, module, &file))
    return;
  uint64_t tags = read_segments(program, module->base, &file, info);
  if (tags)
    read_tags(program, info, module->base, tags);
}

uint64_t symbols_dynamic_section_of(struct program *program, uint64_t base) {
  Elf64_Ehdr file;
  struct attempt attempt = attempt_begin(program->request);
  uint64_t tags = read_header(program, base, &file)
                      ? read_segments(program, base, &file, &(struct dynamic_info){0})
                      : 0;
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) ? tags : 0;
}

static const struct dynamic_info *dynamic_info_of(struct program *program, struct module *module) {
  if (module->dynamic)
    return module->dynamic;
  struct dynamic_info *info = ARENA_NEW(program->request->arena, struct dynamic_info, 1);
  read_image(program, module, info);
  if (!request_ok(program->request)) /* it has as much as could be read, and is not kept */
    return info;
  module->dynamic = ARENA_NEW(&program->lasting, struct dynamic_info, 1);
  *module->dynamic = *info;
  return module->dynamic;
}

static struct symbol symbol_from(const struct dynamic_info *info, const Elf64_Sym *entry,
                                 const char *name) {
  return (struct symbol){
      .name = name,
      .address = info->bias + entry->st_value,
      .size = entry->st_size,
      .is_strong_function = entry->st_info == ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
  };
}

/* A link is the hash of a symbol's name, whose low bit is replaced by this flag. */
enum { ENDS_CHAIN = 1 };

static uint32_t read_link(struct program *program, const struct dynamic_info *info,
                          uint32_t index) {
  uint32_t link = read_u32(program, info->chains + (index - info->first_hashed) * sizeof link);
  return request_ok(program->request) && index < SYMBOL_LIMIT ? link : ENDS_CHAIN;
}

static uint32_t gnu_hash(const char *name) {
  uint32_t hash = 5381;
  for (; *name; name++)
    hash = hash * 33 + (unsigned char)*name;
  return hash;
}

bool symbols_find(struct program *program, struct module *module, const char *name,
                  struct symbol *symbol) {
  const struct dynamic_info *info = dynamic_info_of(program, module);
  if (info->bucket_count == 0)
    return false;
  uint32_t hash = gnu_hash(name);
  uint32_t index = read_u32(program, info->buckets + hash % info->bucket_count * sizeof index);
  if (index == 0)
    return false;
  for (uint32_t link = 0; !(link & ENDS_CHAIN); index++) {
    link = read_link(program, info, index);
    if ((link | ENDS_CHAIN) != (hash | ENDS_CHAIN))
      continue;
    Elf64_Sym entry;
    memory_read_constant(program, info->symbols + index * sizeof entry, &entry, sizeof entry);
    if (entry.st_shndx != SHN_UNDEF &&
        string_equals(memory_string(program, info->strings + entry.st_name, TL_PATH_MAX), name)) {
      *symbol = symbol_from(info, &entry, name);
      return true;
    }
  }
  return false;
}

struct machine_code symbols_function_code(struct program *program, struct module *module,
                                          const char *name, size_t limit) {
  struct symbol function = {0};
  symbols_find(program, module, name, &function);
  size_t size = MIN(function.size, limit);
  unsigned char *bytes = arena_alloc(program->request->arena, size, 1);
  memory_read_constant(program, function.address, bytes, size);
  return (struct machine_code){.address = function.address, .bytes = bytes, .size = size};
}

/* ELF stores no count: the table ends with the chain of the highest bucket. */
static uint32_t count_symbols(struct program *program, const struct dynamic_info *info) {
  uint32_t *buckets = ARENA_NEW(program->request->arena, uint32_t, info->bucket_count);
  memory_read_constant(program, info->buckets, buckets, info->bucket_count * sizeof *buckets);
  uint32_t last = 0;
  for (uint32_t i = 0; i < info->bucket_count; i++)
    last = MAX(last, buckets[i]);
  if (last == 0 || last >= SYMBOL_LIMIT)
    return 0;
  while (!(read_link(program, info, last) & ENDS_CHAIN))
    last++;
  return last + 1;
}

struct symbol *symbols_list(struct program *program, struct module *module, size_t *count) {
  struct arena *arena = program->request->arena;
  const struct dynamic_info *info = dynamic_info_of(program, module);
  uint32_t total = count_symbols(program, info);
  Elf64_Sym *entries = ARENA_NEW(arena, Elf64_Sym, total);
  char *strings = arena_alloc(arena, info->strings_size + 1, 1);
  struct symbol *symbols = ARENA_NEW(arena, struct symbol, total);
  memory_read_constant(program, info->symbols, entries, total * sizeof *entries);
  memory_read_constant(program, info->strings, strings, info->strings_size);
  *count = 0;
  for (uint32_t i = 0; i < total; i++)
    if (entries[i].st_shndx != SHN_UNDEF && entries[i].st_name < info->strings_size)
      symbols[(*count)++] = symbol_from(info, &entries[i], strings + entries[i].st_name);
  return symbols;
}

struct address_range symbols_zeroed_data(struct program *program, struct module *module) {
  return dynamic_info_of(program, module)->zeroed;
}

uint64_t symbols_loader_state(struct program *program, struct module *module) {
  return dynamic_info_of(program, module)->loader_state;
}

struct code_info symbols_code(struct program *program, struct module *module) {
  return dynamic_info_of(program, module)->code;
}

enum loading symbols_loading(struct program *program, struct module *module) {
  struct attempt attempt = attempt_begin(program->request);
  bool is_relocated = dynamic_info_of(program, module)->is_relocated;
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND))
    return LOADING_UNREADABLE;
  return is_relocated ? LOADING_SEEN : LOADING_NOT_SEEN;
}
