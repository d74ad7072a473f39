#include "arch/supported.h"

#include "arch/aarch64/aarch64.h"
#include "arch/x86_64/x86_64.h"
#include "base/numbers.h"

#include <byteswap.h>
#include <stdio.h>

static const struct architecture *const SUPPORTED[] = {&x86_64_architecture, &aarch64_architecture};
static const char SUPPORTED_NAMES[] = "x86-64 and aarch64";

/* Older C libraries lack this name. */
enum { MACHINE_LOONGARCH = 258 };

static const struct {
  uint16_t elf_machine;
  const char *name;
} OTHERS[] = {
    {EM_386, "32-bit x86"},    {EM_ARM, "32-bit Arm"},
    {EM_PPC64, "ppc64"},       {EM_PPC, "32-bit PowerPC"},
    {EM_S390, "s390"},         {EM_RISCV, "RISC-V"},
    {EM_MIPS, "MIPS"},         {MACHINE_LOONGARCH, "LoongArch"},
    {EM_SPARCV9, "SPARC"},     {EM_CUDA, "a CUDA GPU"},
    {EM_AMDGPU, "an AMD GPU"},
};

const struct architecture *architecture_default(void) {
#ifdef __aarch64__
  return &aarch64_architecture;
#else
  return &x86_64_architecture;
#endif
}

bool architecture_is_implied(const struct architecture *architecture) {
  return architecture == &x86_64_architecture;
}

const struct architecture *architecture_require(const Elf64_Ehdr *header, const char *file,
                                                struct error *error) {
  bool is_big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB;
  bool is_narrow = header->e_ident[EI_CLASS] != ELFCLASS64;
  uint16_t machine = is_big_endian ? bswap_16(header->e_machine) : header->e_machine;
  char name[32];
  snprintf(name, sizeof name, "ELF machine %u", machine);
  for (size_t i = 0; i < COUNT_OF(SUPPORTED); i++) {
    if (SUPPORTED[i]->elf_machine != machine)
      continue;
    if (!is_big_endian && !is_narrow)
      return SUPPORTED[i];
    snprintf(name, sizeof name, "%s %s", is_big_endian ? "big-endian" : "32-bit",
             SUPPORTED[i]->name);
  }
  for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
    if (OTHERS[i].elf_machine == machine)
      snprintf(name, sizeof name, "%s", OTHERS[i].name);
  error_set(error, ERROR_REFUSED, "%s is for %s, and tensorloupe reads only %s", file, name,
            SUPPORTED_NAMES);
  return NULL;
}

const struct architecture *architecture_require_of_minidump(uint16_t machine, const char *file,
                                                            struct error *error) {
  enum { BREAKPAD_ARM64 = 0x8003 };
  for (size_t i = 0; i < COUNT_OF(SUPPORTED); i++)
    if (SUPPORTED[i]->minidump_machine == machine)
      return SUPPORTED[i];
  if (machine == BREAKPAD_ARM64)
    return &aarch64_architecture;
  error_set(error, ERROR_REFUSED, "%s is for minidump machine %u, and tensorloupe reads only %s",
            file, machine, SUPPORTED_NAMES);
  return NULL;
}
