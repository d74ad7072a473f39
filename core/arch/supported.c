#include "arch/supported.h"

#include "arch/x86_64/x86_64.h"
#include "base/numbers.h"

#include <elf.h>
#include <stdio.h>

static const struct architecture *const SUPPORTED[] = {&x86_64_architecture};
static const char SUPPORTED_NAMES[] = "x86-64";

/* Older C libraries lack this name. */
enum { MACHINE_LOONGARCH = 258 };

static const struct {
  uint16_t elf_machine;
  const char *name;
} OTHERS[] = {
    {EM_386, "32-bit x86"}, {EM_AARCH64, "aarch64"},    {EM_ARM, "32-bit Arm"},
    {EM_PPC64, "ppc64"},    {EM_PPC, "32-bit PowerPC"}, {EM_S390, "s390"},
    {EM_RISCV, "RISC-V"},   {EM_MIPS, "MIPS"},          {MACHINE_LOONGARCH, "LoongArch"},
    {EM_SPARCV9, "SPARC"},  {EM_CUDA, "a CUDA GPU"},    {EM_AMDGPU, "an AMD GPU"},
};

const struct architecture *architecture_default(void) {
  return SUPPORTED[0];
}

const struct architecture *architecture_require(uint16_t elf_machine, const char *file,
                                                struct error *error) {
  for (size_t i = 0; i < COUNT_OF(SUPPORTED); i++)
    if (SUPPORTED[i]->elf_machine == elf_machine)
      return SUPPORTED[i];
  char name[32];
  snprintf(name, sizeof name, "ELF machine %u", elf_machine);
  for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
    if (OTHERS[i].elf_machine == elf_machine)
      snprintf(name, sizeof name, "%s", OTHERS[i].name);
  error_set(error, ERROR_REFUSED, "%s is for %s, and tensorloupe reads only %s", file, name,
            SUPPORTED_NAMES);
  return NULL;
}

const struct architecture *architecture_require_of_minidump(uint16_t machine, const char *file,
                                                            struct error *error) {
  enum { WINDOWS_ARM64 = 12, BREAKPAD_ARM64 = 0x8003 };
  for (size_t i = 0; i < COUNT_OF(SUPPORTED); i++)
    if (SUPPORTED[i]->minidump_machine == machine)
      return SUPPORTED[i];
  if (machine == WINDOWS_ARM64 || machine == BREAKPAD_ARM64)
    return architecture_require(EM_AARCH64, file, error);
  error_set(error, ERROR_REFUSED, "%s is for minidump machine %u, and tensorloupe reads only %s",
            file, machine, SUPPORTED_NAMES);
  return NULL;
}
