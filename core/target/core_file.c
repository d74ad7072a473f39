#include "target/core_file.h"

#include "base/numbers.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/procfs.h>
#include <sys/stat.h>
#include <unistd.h>

/* NT_FILE: a count, a page size, that many (start, end, page offset), then that many paths. */
static void read_mappings(struct core_file *core, struct arena *arena, const char *note,
                          size_t size) {
  uint64_t header[2], entry[3];
  if (size < sizeof header)
    return;
  memcpy(header, note, sizeof header);
  if (header[0] > (size - sizeof header) / sizeof entry)
    return;
  note = arena_copy(arena, note, size);
  const char *path = note + sizeof header + header[0] * sizeof entry;
  core->mappings = ARENA_NEW(arena, struct core_mapping, header[0]);
  core->mapping_count = 0;
  for (size_t i = 0; i < header[0] && path < note + size; i++, path += strlen(path) + 1) {
    memcpy(entry, note + sizeof header + i * sizeof entry, sizeof entry);
    core->mappings[core->mapping_count++] =
        (struct core_mapping){entry[0], entry[1] - entry[0], entry[2] * header[1], path};
  }
}

static void read_thread(struct core_file *core, struct arena *arena, const char *note) {
  struct thread *thread = ARENA_NEW(arena, struct thread, 1);
  memcpy(&thread->id, note + offsetof(prstatus_t, pr_pid), sizeof thread->id);
  memcpy(&thread->registers, note + offsetof(prstatus_t, pr_reg), sizeof thread->registers);
  *(core->last_thread ? &core->last_thread->next : &core->threads) = thread;
  core->last_thread = thread;
}

static void read_signal(struct core_file *core, const char *note) {
  siginfo_t signal;
  memcpy(&signal, note, sizeof signal);
  /* A signal that a program sent has no address, and nor has one for an impossible address. */
  core->has_fault = (signal.si_signo == SIGSEGV || signal.si_signo == SIGBUS) &&
                    signal.si_code > 0 && signal.si_code != SI_KERNEL;
  core->fault = (uintptr_t)signal.si_addr;
}

/* Returns whether the notes name `pid` as a process or a thread. */
static bool read_notes(struct core_file *core, struct arena *arena, Elf *elf,
                       const GElf_Phdr *header, int pid) {
  Elf_Data *notes =
      elf_getdata_rawchunk(elf, (int64_t)header->p_offset, header->p_filesz, ELF_T_NHDR);
  bool names_pid = false;
  GElf_Nhdr note;
  size_t name, body;
  for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &body)) > 0;) {
    const char *bytes = (const char *)notes->d_buf + body;
    size_t pid_at = note.n_type == NT_PRSTATUS   ? offsetof(prstatus_t, pr_pid)
                    : note.n_type == NT_PRPSINFO ? offsetof(prpsinfo_t, pr_pid)
                                                 : note.n_descsz;
    if (note.n_type == NT_PRSTATUS && note.n_descsz == sizeof(prstatus_t))
      read_thread(core, arena, bytes);
    if (note.n_type == NT_SIGINFO && note.n_descsz >= sizeof(siginfo_t) &&
        core->threads == core->last_thread)
      read_signal(core, bytes);
    if (note.n_type == NT_FILE)
      read_mappings(core, arena, bytes, note.n_descsz);
    else if (pid_at + sizeof pid <= note.n_descsz)
      names_pid |= memcmp(bytes + pid_at, &pid, sizeof pid) == 0;
  }
  return names_pid;
}

/* Returns what is wrong with the file, or null. */
static const char *read_headers(struct core_file *core, struct arena *arena, Elf *elf, int pid) {
  GElf_Ehdr file;
  size_t count;
  if (!gelf_getehdr(elf, &file))
    return core->size ? "is not an ELF core file: if it is compressed, unpack it first"
                      : "is empty, so it is not an ELF core file";
  if (file.e_type != ET_CORE)
    return "is a program or library: it is not an ELF core file";
  if (file.e_ident[EI_CLASS] != ELFCLASS64 || file.e_ident[EI_DATA] != ELFDATA2LSB)
    return "is not from a 64-bit little-endian machine";
  /* libelf lowers the count to what the file holds. */
  if (elf_getphdrnum(elf, &count) != 0 || count < file.e_phnum)
    return "is cut short inside its headers";
  core->segments = ARENA_NEW(arena, struct core_segment, count);
  bool names_pid = false;
  GElf_Phdr header;
  for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &header); i++) {
    core->whole_size =
        MAX(core->whole_size, header.p_filesz ? header.p_offset + header.p_filesz : 0);
    if (header.p_type == PT_NOTE)
      names_pid |= read_notes(core, arena, elf, &header, pid);
    else if (header.p_type == PT_LOAD && header.p_memsz > 0)
      core->segments[core->segment_count++] =
          (struct core_segment){header.p_vaddr,        header.p_memsz,
                                header.p_offset,       MIN(header.p_filesz, header.p_memsz),
                                header.p_flags & PF_R, header.p_flags & PF_W};
  }
  qsort(core->segments, core->segment_count, sizeof *core->segments, compare_words);
  return pid && !names_pid ? "is no longer the core that the debugger opened: open it again" : NULL;
}

struct core_file *core_file_open(struct arena *arena, const char *path, int pid,
                                 struct error *error) {
  struct core_file *core = ARENA_NEW(arena, struct core_file, 1);
  const char *name = string_printable(arena, path);
  core->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (core->descriptor < 0) {
    error_set(error, ERROR_REFUSED, "cannot open the core %s: %s", name, strerror(errno));
    return NULL;
  }
  struct stat status;
  core->size = fstat(core->descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(core->descriptor, ELF_C_READ, NULL);
  const char *fault = read_headers(core, arena, elf, pid);
  elf_end(elf);
  if (!fault)
    return core;
  core_file_close(core);
  error_set(error, ERROR_REFUSED, "%s %s", name, fault);
  return NULL;
}

void core_file_close(struct core_file *core) {
  if (core)
    close(core->descriptor);
}

static int compare_address(const void *key, const void *element) {
  uint64_t address = *(const uint64_t *)key;
  const struct core_segment *segment = element;
  return address < segment->address ? -1 : address - segment->address >= segment->size;
}

const struct core_segment *core_file_segment(const struct core_file *core, uint64_t address) {
  return bsearch(&address, core->segments, core->segment_count, sizeof *core->segments,
                 compare_address);
}

const struct core_mapping *core_file_mapping(const struct core_file *core, uint64_t address) {
  for (size_t i = 0; i < core->mapping_count; i++)
    if (address - core->mappings[i].address < core->mappings[i].size)
      return &core->mappings[i];
  return NULL;
}

size_t core_file_read(const struct core_file *core, uint64_t address, void *buffer, size_t size) {
  size_t done = 0;
  while (done < size) {
    const struct core_segment *segment = core_file_segment(core, address + done);
    uint64_t into = segment ? address + done - segment->address : 0;
    if (!segment || !segment->readable || into >= segment->dumped)
      break;
    ssize_t count =
        pread(core->descriptor, (char *)buffer + done, MIN(size - done, segment->dumped - into),
              (off_t)(segment->offset + into));
    if (count <= 0)
      break;
    done += (size_t)count;
  }
  return done;
}

bool core_file_is_hole(const struct core_file *core, uint64_t address, uint64_t size) {
  const struct core_segment *segment = core_file_segment(core, address);
  uint64_t offset = segment ? segment->offset + (address - segment->address) : 0;
  off_t data = lseek(core->descriptor, (off_t)offset, SEEK_DATA);
  return data > 0 && (uint64_t)data - offset >= size;
}

bool core_file_explain(const struct core_file *core, uint64_t address, struct arena *arena,
                       struct error *error) {
  const struct core_segment *segment = core_file_segment(core, address);
  const struct core_mapping *mapping = core_file_mapping(core, address);
  if (segment ? !segment->readable : !mapping)
    return error_set(error, ERROR_UNMAPPED, "0x%" PRIx64 " is not mapped", address);
  if (segment && address - segment->address < segment->dumped)
    return error_set(error, ERROR_NOT_IN_CORE, "the core is cut short before 0x%" PRIx64, address);
  if (mapping && error->kind == ERROR_NONE) {
    error_set(error, ERROR_NOT_IN_CORE, "mapped from %s; --from-disk reads the file as it is now",
              string_printable(arena, mapping->path));
    error->is_in_file = true;
  }
  return error_set(error, ERROR_NOT_IN_CORE, "the pages at 0x%" PRIx64 " were not dumped", address);
}
