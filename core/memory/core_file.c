#include "memory/core_file.h"

#include "arch/supported.h"
#include "base/numbers.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Offsets into NT_PRSTATUS and NT_PRPSINFO, which are the same on every 64-bit Linux. */
enum { STATUS_THREAD_ID_AT = 32, STATUS_REGISTERS_AT = 112, PROCESS_INFO_PID_AT = 24 };

struct opening {
  struct core_file *core;
  struct arena *arena;
  Elf *elf;
  const char *name; /* of the file, made printable */
  struct error *error;
  int wanted_pid;
  bool names_wanted_pid; /* as its process or as one of its threads */
};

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

static void read_mappings(struct opening *opening, struct note note) {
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

static int read_id(struct opening *opening, struct note note, size_t offset) {
  int32_t id = 0;
  if (offset + sizeof id <= note.size)
    memcpy(&id, note.bytes + offset, sizeof id);
  if (id == opening->wanted_pid)
    opening->names_wanted_pid = true;
  return id;
}

static void read_thread(struct opening *opening, struct note note) {
  struct core_file *core = opening->core;
  int id = read_id(opening, note, STATUS_THREAD_ID_AT);
  if (note.size < STATUS_REGISTERS_AT + core->architecture->saved_registers_bytes)
    return;
  struct thread *thread = ARENA_NEW(opening->arena, struct thread, 1);
  thread->id = id;
  thread->registers = core->architecture->unpack_saved_registers(note.bytes + STATUS_REGISTERS_AT);
  if (core->last_thread)
    core->last_thread->next = thread;
  else
    core->threads = thread;
  core->last_thread = thread;
}

static void read_signal(struct core_file *core, struct note note) {
  siginfo_t signal;
  bool is_of_first_thread = core->threads == core->last_thread;
  if (note.size < sizeof signal || !is_of_first_thread)
    return;
  memcpy(&signal, note.bytes, sizeof signal);
  /* A signal that a program sent has no address, and nor has one for an impossible address. */
  bool has_address = signal.si_code > 0 && signal.si_code != SI_KERNEL;
  core->has_fault = (signal.si_signo == SIGSEGV || signal.si_signo == SIGBUS) && has_address;
  core->fault = (uintptr_t)signal.si_addr;
}

static void read_notes(struct opening *opening, const GElf_Phdr *segment) {
  Elf_Data *notes =
      elf_getdata_rawchunk(opening->elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_NHDR);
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
    else if (header.n_type == NT_PRPSINFO)
      read_id(opening, note, PROCESS_INFO_PID_AT);
    else if (header.n_type == NT_SIGINFO)
      read_signal(opening->core, note);
    else if (header.n_type == NT_FILE)
      read_mappings(opening, note);
  }
}

static bool refuse_file(struct opening *opening, const char *what_is_wrong) {
  return error_set(opening->error, ERROR_REFUSED, "%s %s", opening->name, what_is_wrong);
}

static bool read_file_header(struct opening *opening, GElf_Ehdr *file) {
  if (opening->core->size == 0)
    return refuse_file(opening, "is empty, so it is not an ELF core file");
  if (!gelf_getehdr(opening->elf, file))
    return refuse_file(opening, "is not an ELF core file: if it is compressed, unpack it first");
  if (file->e_type != ET_CORE)
    return refuse_file(opening, "is a program or library: it is not an ELF core file");
  opening->core->architecture =
      architecture_require(file->e_machine, opening->name, opening->error);
  if (!opening->core->architecture)
    return false;
  if (file->e_ident[EI_CLASS] != ELFCLASS64 || file->e_ident[EI_DATA] != ELFDATA2LSB)
    return refuse_file(opening, "is not from a 64-bit little-endian machine");
  return true;
}

static bool read_headers(struct opening *opening) {
  struct core_file *core = opening->core;
  GElf_Ehdr file = {0};
  if (!read_file_header(opening, &file))
    return false;
  /* libelf lowers the count to what the file holds. */
  size_t count;
  if (elf_getphdrnum(opening->elf, &count) != 0 || count < file.e_phnum)
    return refuse_file(opening, "is cut short inside its headers");

  core->segments = ARENA_NEW(opening->arena, struct core_segment, count);
  GElf_Phdr header;
  for (size_t i = 0; i < count && gelf_getphdr(opening->elf, (int)i, &header); i++) {
    if (header.p_filesz > 0)
      core->whole_size = MAX(core->whole_size, header.p_offset + header.p_filesz);
    if (header.p_type == PT_NOTE)
      read_notes(opening, &header);
    if (header.p_type == PT_LOAD && header.p_memsz > 0)
      core->segments[core->segment_count++] =
          (struct core_segment){.address = header.p_vaddr,
                                .size = header.p_memsz,
                                .offset = header.p_offset,
                                .dumped = MIN(header.p_filesz, header.p_memsz),
                                .readable = header.p_flags & PF_R,
                                .writable = header.p_flags & PF_W};
  }
  qsort(core->segments, core->segment_count, sizeof *core->segments, compare_words);
  if (opening->wanted_pid && !opening->names_wanted_pid)
    return refuse_file(opening, "is no longer the core that the debugger opened: open it again");
  return true;
}

struct core_file *core_file_open(struct arena *arena, const char *path, int pid,
                                 struct error *error) {
  struct core_file *core = ARENA_NEW(arena, struct core_file, 1);
  struct opening opening = {.core = core,
                            .arena = arena,
                            .name = string_printable(arena, path),
                            .error = error,
                            .wanted_pid = pid};
  core->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (core->descriptor < 0) {
    error_set(error, ERROR_REFUSED, "cannot open the core %s: %s", opening.name, strerror(errno));
    return NULL;
  }
  struct stat status;
  if (fstat(core->descriptor, &status) == 0)
    core->size = (uint64_t)status.st_size;
  elf_version(EV_CURRENT);
  opening.elf = elf_begin(core->descriptor, ELF_C_READ, NULL);
  bool is_sound = read_headers(&opening);
  elf_end(opening.elf);
  if (is_sound)
    return core;
  core_file_close(core);
  return NULL;
}

void core_file_close(struct core_file *core) {
  if (core)
    close(core->descriptor);
}

static int compare_with_segment(const void *key, const void *element) {
  uint64_t address = *(const uint64_t *)key;
  const struct core_segment *segment = element;
  if (address < segment->address)
    return -1;
  return address - segment->address < segment->size ? 0 : 1;
}

const struct core_segment *core_file_segment(const struct core_file *core, uint64_t address) {
  return bsearch(&address, core->segments, core->segment_count, sizeof *core->segments,
                 compare_with_segment);
}

const struct core_mapping *core_file_mapping(const struct core_file *core, uint64_t address) {
  for (size_t i = 0; i < core->mapping_count; i++)
    if (address - core->mappings[i].address < core->mappings[i].size)
      return &core->mappings[i];
  return NULL;
}

/* With pread and not a mapping, because a mapped file that shrinks raises SIGBUS in the debugger.
 */
size_t core_file_read(const struct core_file *core, uint64_t address, void *buffer, size_t size) {
  size_t done = 0;
  while (done < size) {
    const struct core_segment *segment = core_file_segment(core, address + done);
    if (!segment || !segment->readable)
      break;
    uint64_t into = address + done - segment->address;
    if (into >= segment->dumped)
      break;
    size_t wanted = MIN(size - done, segment->dumped - into);
    ssize_t count =
        pread(core->descriptor, (char *)buffer + done, wanted, (off_t)(segment->offset + into));
    if (count <= 0)
      break;
    done += (size_t)count;
  }
  return done;
}

const char *core_path_under_sysroot(struct arena *arena, const char *sysroot, const char *path) {
  if (!*sysroot)
    return path;
  const char *rooted = arena_format(arena, "%s%s", sysroot, path);
  const char *flat = arena_format(arena, "%s/%s", sysroot, basename(path));
  return access(rooted, F_OK) != 0 && access(flat, F_OK) == 0 ? flat : rooted;
}
