#include "program/symbol_table.h"

#include "base/array.h"
#include "base/attempt.h"
#include "base/cleanup.h"
#include "base/files.h"
#include "program/memory.h"

#include <gelf.h>
#include <string.h>

/* The first page has the sizes of the segments, and any build ID. */
static bool is_loaded_file(struct program *program, const struct module *module, int file) {
  char loaded[SMALLEST_PAGE_BYTES];
  char on_disk[SMALLEST_PAGE_BYTES];
  struct attempt attempt = attempt_begin(program->request);
  memory_read_constant(program, module->base, loaded, sizeof loaded);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) &&
         pread(file, on_disk, sizeof on_disk, 0) == sizeof on_disk &&
         memcmp(loaded, on_disk, sizeof loaded) == 0;
}

static uint64_t first_address_in(Elf *elf) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD && segment.p_offset == 0)
      return segment.p_vaddr;
  return 0;
}

/* Returns a terminated copy of the section in `arena`, and stores its size. */
static void *copy_section(struct arena *arena, Elf_Scn *section, size_t *size) {
  const Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
  *size = data && data->d_buf ? data->d_size : 0;
  return arena_copy(arena, *size ? data->d_buf : "", *size);
}

static void add_functions(Elf *elf, Elf_Scn *table, size_t names_section, uint64_t bias,
                          struct array *functions) {
  size_t names_size;
  const char *names = copy_section(functions->arena, elf_getscn(elf, names_section), &names_size);
  Elf_Data *entries = elf_getdata(table, NULL);
  GElf_Sym entry;
  for (int i = 0; gelf_getsym(entries, i, &entry); i++) {
    if (GELF_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_shndx == SHN_UNDEF ||
        entry.st_name >= names_size)
      continue;
    struct symbol function = {
        .name = names + entry.st_name, .address = bias + entry.st_value, .size = entry.st_size};
    array_append(functions, &function, 1);
  }
}

struct symbol *symbol_table_functions(struct program *program, const struct module *module,
                                      size_t *count) {
  struct array functions = array_create(program->request->arena, sizeof(struct symbol));
  AUTO_CLOSE int file = files_open_regular(module->path);
  elf_version(EV_CURRENT);
  Elf *elf = is_loaded_file(program, module, file) ? elf_begin(file, ELF_C_READ, NULL) : NULL;
  for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
      add_functions(elf, section, header.sh_link, module->base - first_address_in(elf), &functions);
  }
  elf_end(elf);
  *count = functions.count;
  return functions.items;
}
