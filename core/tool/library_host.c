#include "tool/library_host.h"

#include "arch/architecture.h"
#include "base/cleanup.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <stdio.h>

enum { BASE_SHIFT = 40 }; /* library N is at (N + 1) << BASE_SHIFT */

static const char *path_at(const struct tl_call *call, uint64_t index) {
  const char **paths = call->context;
  for (uint64_t i = 0; paths[i]; i++)
    if (i == index)
      return paths[i];
  return NULL;
}

static void identify(struct tl_call *call, struct tl_target *target) {
  target->kind = TL_TARGET_REMOTE;
  call->status = TL_OK;
}

static void describe_module(struct tl_call *call, uint32_t index, struct tl_module *module) {
  const char *path = path_at(call, index);
  call->status = path ? TL_OK : TL_FAILED;
  module->base = (index + UINT64_C(1)) << BASE_SHIFT;
  snprintf(module->path, sizeof module->path, "%s", path ? path : "");
}

static void read_memory(struct tl_call *call, uint64_t address, void *buffer, uint64_t size) {
  const char *path = path_at(call, (address >> BASE_SHIFT) - 1);
  call->status = TL_FAILED;
  if (!path)
    return;
  address &= (UINT64_C(1) << BASE_SHIFT) - 1;
  AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
  Elf *elf = elf_begin(file, ELF_C_READ, NULL);
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD && segment.p_offset == 0) /* the first address need not be 0 */
      address += segment.p_vaddr;
  for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
    /* A loader maps whole pages, and reads are widened within a page. */
    uint64_t margin = segment.p_vaddr % SMALLEST_PAGE_BYTES;
    uint64_t into = address - (segment.p_vaddr - margin);
    if (segment.p_type == PT_LOAD && into < margin + segment.p_filesz &&
        pread(file, buffer, size, (off_t)(segment.p_offset - margin + into)) > 0)
      call->status = TL_OK;
  }
  elf_end(elf);
}

struct tl_host library_host_callbacks(const char **paths) {
  elf_version(EV_CURRENT);
  return (struct tl_host){.size = sizeof(struct tl_host),
                          .context = paths,
                          .identify = identify,
                          .describe_module = describe_module,
                          .read_memory = read_memory};
}
