#include "adapters/torch/fingerprint.h"

#include "base/numbers.h"
#include "target/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Mangled, after `c10::`. Their names are the same in pip's, conda's and Debian's builds of a
 * release, and tell apart each release before 2.7. The two functions arrived in 2.4 and 2.5. */
static const char *const INTERFACE_CLASSES[] = {"10TensorImpl", "11StorageImpl", "6SymInt",
                                                "17SymbolicShapeMeta"};
static const char *const INTERFACE_FUNCTIONS[] = {"21warnDeprecatedDataPtr", "13getDtypeNames"};

/* The hash of a function's name without its parameters, which depend on the string ABI. 0 for a
 * function that is not part of the interface. */
static uint64_t hash_interface_name(const char *name) {
  if (!string_starts_with(name, "_ZN"))
    return 0;
  name += name[3] == 'K' ? 4 : 3;
  if (!string_starts_with(name, "3c10"))
    return 0;
  name += 4;
  for (size_t i = 0; i < COUNT_OF(INTERFACE_FUNCTIONS); i++)
    if (string_starts_with(name, INTERFACE_FUNCTIONS[i]))
      return string_hash(STRING_HASH_SEED, name, strlen(INTERFACE_FUNCTIONS[i]));
  for (size_t i = 0; i < COUNT_OF(INTERFACE_CLASSES); i++)
    if (string_starts_with(name, INTERFACE_CLASSES[i])) {
      char *method;
      size_t length = strtoul(name + strlen(INTERFACE_CLASSES[i]), &method, 10);
      length = strnlen(method, length);
      return length ? string_hash(STRING_HASH_SEED, name, (size_t)(method - name) + length) : 0;
    }
  return 0;
}

static int compare_hashes(const void *left, const void *right) {
  return memcmp(left, right, sizeof(uint64_t));
}

static void read_c10(struct target *target, struct torch_fingerprint *fingerprint) {
  size_t count, named = 0;
  const struct symbol *symbols = symbols_list(target, fingerprint->c10, &count);
  uint64_t *hashes = ARENA_NEW(&target->arena, uint64_t, count), interface = STRING_HASH_SEED;
  for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
    uint64_t place[] = {symbol->address - fingerprint->c10->base, symbol->size};
    fingerprint->build = string_hash(fingerprint->build, place, sizeof place);
    if (string_equals(symbol->name, TORCH_SINGLETON))
      fingerprint->impl_size = symbol->size;
    if (string_equals(symbol->name, "_ZTVN3c1010TensorImplE"))
      fingerprint->vtable_size = symbol->size;
    if (!symbol->is_strong_function)
      continue;
    fingerprint->new_strings |= strstr(symbol->name, "B5cxx11") != NULL;
    hashes[named] = hash_interface_name(symbol->name);
    named += hashes[named] != 0;
  }
  qsort(hashes, named, sizeof *hashes, compare_hashes);
  for (size_t i = 0; i < named; i++)
    if (i == 0 || hashes[i] != hashes[i - 1])
      interface = string_hash(interface, &hashes[i], sizeof *hashes);
  fingerprint->interface = (uint32_t)(interface >> 32);
}

/* aoti_torch_abi_version returns the release, which x86-64 loads with one `movabs rax`. */
static void read_release(struct target *target, struct module *library,
                         struct torch_fingerprint *fingerprint) {
  static const unsigned char MOVABS_RAX[] = {0x48, 0xb8};
  struct symbol function;
  unsigned char code[32];
  if (!symbols_find(target, library, "aoti_torch_abi_version", &function))
    return;
  size_t size = MIN(function.size, sizeof code);
  memory_read_constant(target, function.address, code, size);
  const unsigned char *load = memmem(code, size, MOVABS_RAX, sizeof MOVABS_RAX);
  bool found = load && load + sizeof MOVABS_RAX + sizeof(uint64_t) <= code + size;
  fingerprint->major = found ? load[sizeof MOVABS_RAX + 7] : -1;
  fingerprint->minor = found ? load[sizeof MOVABS_RAX + 6] : 0;
}

bool torch_fingerprint_take(struct target *target, struct torch_fingerprint *fingerprint) {
  *fingerprint = (struct torch_fingerprint){.build = STRING_HASH_SEED};
  fingerprint->c10 = modules_find(target, "libc10.so");
  if (!fingerprint->c10) /* packagers that copy a library add a hash to its name */
    fingerprint->c10 = modules_find(target, "libc10-");
  if (fingerprint->c10)
    read_c10(target, fingerprint);
  if (fingerprint->impl_size == 0)
    return target_fail(target, ERROR_UNKNOWN_LAYOUT, "PyTorch's libc10.so is not loaded");
  struct module *library = modules_find(target, "libtorch_cpu");
  if (library) {
    uint64_t size = symbols_zeroed_data(target, library).end - library->base;
    fingerprint->build = string_hash(fingerprint->build, &size, sizeof size);
    read_release(target, library, fingerprint);
  }
  return target_ok(target);
}

struct build_identity torch_fingerprint_identity(struct arena *arena,
                                                 const struct torch_fingerprint *fingerprint) {
  return (struct build_identity){
      arena_format(
          arena,
          "impl=%" PRIu64 " vtable=%" PRIu64 " interface=%08" PRIx32 " release=%d.%d strings=%s",
          fingerprint->impl_size, fingerprint->vtable_size, fingerprint->interface,
          fingerprint->major, fingerprint->minor, fingerprint->new_strings ? "new" : "old"),
      arena_format(arena, "%016" PRIx64, fingerprint->build)};
}
