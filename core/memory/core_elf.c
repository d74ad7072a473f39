/* ELF cores, as the kernel and gcore write them. */
#include "arch/supported.h"
#include "base/numbers.h"
#include "memory/core_parser.h"

#include <gelf.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Offsets into NT_PRSTATUS and NT_PRPSINFO, which are the same on every 64-bit Linux. */
enum { STATUS_THREAD_ID_AT = 32, STATUS_REGISTERS_AT = 112 };
enum { PROCESS_INFO_PID_AT = 24, PROCESS_INFO_COMMAND_AT = 56 };

struct note {
  const char *bytes;
  size_t size;
};

/* NT_FILE has this header, then an entry for each mapping, then a terminated path for each. */
struct file_note_header {
  uint64_t count, page_bytes;
};

struct file_note_entry {
  uint64_t start, end, first_page;
};

static void read_mappings(struct core_opening *opening, struct note note) {
  struct core_file *core = opening->core;
  struct file_note_header header;
  struct file_note_entry entry;
  if (note.size < sizeof header)
    return;
  memcpy(&header, note.bytes, sizeof header);
  if (header.count > (note.size - sizeof header) / sizeof entry)
    return;
  const char *copy = arena_copy(opening->arena, note.bytes, note.size);
  const char *entries = copy + sizeof header;
  const char *path = entries + header.count * sizeof entry;
  core->mappings = ARENA_NEW(opening->arena, struct core_mapping, header.count);
  core->mapping_count = 0;
  core->lists_every_file = true;
  for (size_t i = 0; i < header.count && path < copy + note.size; i++) {
    memcpy(&entry, entries + i * sizeof entry, sizeof entry);
    core->mappings[core->mapping_count++] =
        (struct core_mapping){.address = entry.start,
                              .size = entry.end - entry.start,
                              .offset = entry.first_page * header.page_bytes,
                              .path = path};
    path += strlen(path) + 1;
  }
}

static int read_id(struct core_opening *opening, struct note note, size_t offset) {
  int32_t id = 0;
  if (offset + sizeof id <= note.size)
    memcpy(&id, note.bytes + offset, sizeof id);
  if (id == opening->wanted_pid)
    opening->names_wanted_pid = true;
  return id;
}

static void read_thread(struct core_opening *opening, struct note note) {
  struct core_file *core = opening->core;
  int id = read_id(opening, note, STATUS_THREAD_ID_AT);
  if (note.size < STATUS_REGISTERS_AT + core->architecture->saved_registers_bytes)
    return;
  core_file_add_thread(
      core, opening->arena, id,
      core->architecture->unpack_saved_registers(note.bytes + STATUS_REGISTERS_AT));
}

/* It follows its thread's NT_PRSTATUS. */
static void read_float_registers(struct core_file *core, struct note note) {
  if (!core->last_thread || note.size < core->architecture->saved_float_registers_bytes)
    return;
  core->architecture->unpack_float_registers(note.bytes, core->last_thread->float_registers);
  core->last_thread->has_float_registers = true;
}

static void read_process(struct core_opening *opening, struct note note) {
  read_id(opening, note, PROCESS_INFO_PID_AT);
  if (note.size > PROCESS_INFO_COMMAND_AT)
    opening->core->command = arena_copy(opening->arena, note.bytes + PROCESS_INFO_COMMAND_AT,
                                        note.size - PROCESS_INFO_COMMAND_AT);
}

static bool is_page_size(uint64_t bytes) {
  return bytes >= SMALLEST_PAGE_BYTES && bytes <= LARGEST_PAGE_BYTES && (bytes & (bytes - 1)) == 0;
}

static void read_auxiliary_vector(struct core_file *core, struct note note) {
  Elf64_auxv_t entry;
  for (size_t at = 0; at + sizeof entry <= note.size; at += sizeof entry) {
    memcpy(&entry, note.bytes + at, sizeof entry);
    if (entry.a_type == AT_PHDR)
      core->program_headers = entry.a_un.a_val;
    else if (entry.a_type == AT_EXECFN)
      core->started_as = entry.a_un.a_val;
    else if (entry.a_type == AT_PAGESZ && is_page_size(entry.a_un.a_val))
      core->page_bytes = entry.a_un.a_val;
  }
}

static void read_signal(struct core_file *core, struct note note) {
  siginfo_t signal;
  bool is_of_first_thread = core->threads == core->last_thread;
  if (note.size < sizeof signal || !is_of_first_thread)
    return;
  memcpy(&signal, note.bytes, sizeof signal);
  core->signal = signal.si_signo;
  core->has_fault = signal_has_fault(signal.si_signo, signal.si_code);
  core->fault = (uintptr_t)signal.si_addr;
}

static void read_notes(struct core_opening *opening, Elf *elf, const GElf_Phdr *segment) {
  Elf_Data *notes =
      elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_NHDR);
  size_t next = 0;
  while (notes) {
    GElf_Nhdr header;
    size_t name_at;
    size_t body_at;
    next = gelf_getnote(notes, next, &header, &name_at, &body_at);
    if (next == 0)
      return;
    struct note note = {(const char *)notes->d_buf + body_at, header.n_descsz};
    if (header.n_type == NT_PRSTATUS)
      read_thread(opening, note);
    else if (header.n_type == NT_FPREGSET)
      read_float_registers(opening->core, note);
    else if (header.n_type == NT_PRPSINFO)
      read_process(opening, note);
    else if (header.n_type == NT_AUXV)
      read_auxiliary_vector(opening->core, note);
    else if (header.n_type == NT_SIGINFO)
      read_signal(opening->core, note);
    else if (header.n_type == NT_FILE)
      read_mappings(opening, note);
  }
}

static bool read_file_header(struct core_opening *opening, Elf *elf, GElf_Ehdr *file) {
  if (opening->core->size == 0)
    return core_refuse(opening, "is empty, so it is not an ELF core file");
  if (!gelf_getehdr(elf, file))
    return core_refuse(opening, "is not an ELF core file, nor a minidump");
  if (file->e_type != ET_CORE)
    return core_refuse(opening, "is a program or library: it is not an ELF core file");
  Elf64_Ehdr stored = {0}; /* libelf has put its copy into our own byte order */
  if (pread(opening->core->descriptor, &stored, sizeof stored, 0) < 0)
    return core_refuse(opening, "cannot be read");
  opening->core->architecture = architecture_require(&stored, opening->name, opening->error);
  return opening->core->architecture != NULL;
}

static bool read_headers(struct core_opening *opening, Elf *elf) {
  struct core_file *core = opening->core;
  GElf_Ehdr file = {0};
  if (!read_file_header(opening, elf, &file))
    return false;
  /* libelf lowers the count to what the file holds. */
  size_t count;
  if (elf_getphdrnum(elf, &count) != 0 || count < file.e_phnum)
    return core_refuse(opening, "is cut short inside its headers");

  /* The kernel writes a section header only to count more segments than the file header can. */
  core->writer = file.e_shoff != 0 && file.e_shnum != 1 ? WRITER_GCORE : WRITER_KERNEL;
  core->segments = ARENA_NEW(opening->arena, struct core_segment, count);
  GElf_Phdr header;
  for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &header); i++) {
    if (header.p_filesz > 0)
      core->whole_size = MAX(core->whole_size, header.p_offset + header.p_filesz);
    if (header.p_type == PT_NOTE)
      read_notes(opening, elf, &header);
    if (header.p_type == PT_LOAD && header.p_memsz > 0)
      core->segments[core->segment_count++] =
          (struct core_segment){.address = header.p_vaddr,
                                .size = header.p_memsz,
                                .offset = header.p_offset,
                                .dumped = MIN(header.p_filesz, header.p_memsz),
                                .readable = header.p_flags & PF_R,
                                .writable = header.p_flags & PF_W};
  }
  return true;
}

bool core_parse_elf(struct core_opening *opening) {
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(opening->core->descriptor, ELF_C_READ, NULL);
  bool is_sound = read_headers(opening, elf);
  elf_end(elf);
  return is_sound;
}
