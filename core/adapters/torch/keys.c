#include "adapters/torch/keys.h"

#include "base/numbers.h"

/* Prefixes of the keys that leave a dense tensor's storage meaning what it says, or that the
 * reader acts on itself. */
static const char *const UNDERSTOOD[] = {"Dense",           "Autograd", "Autocast",
                                         "ADInplaceOrView", "Python",   "Named",
                                         "Conjugate",       "Negative", "ZeroTensor"};

enum { KEY_SET_BITS = 64 };

/* Back ends and functionalities are both numbered from 1, because enumerator 0 stands for none. */
static int backend_count(struct program *program) {
  return MIN(MAX(torch_type(program, T_BACKEND)->enumerator_count - 1, 0), KEY_SET_BITS);
}

static int key_named(struct program *program, const char *name) {
  return layout_enumerator_value(torch_type(program, T_DISPATCH_KEY), name);
}

static bool has_bit(uint64_t keys, int bit) {
  return bit >= 0 && bit < KEY_SET_BITS && (keys >> bit & 1);
}

static bool has_functionality(struct program *program, uint64_t keys, int key) {
  return key > 0 && has_bit(keys, backend_count(program) + key - 1);
}

bool torch_keys_have(struct program *program, uint64_t keys, const char *functionality) {
  return has_functionality(program, keys, key_named(program, functionality));
}

const char *torch_keys_backend(struct program *program, uint64_t keys) {
  for (int backend = backend_count(program); backend > 0; backend--)
    if (has_bit(keys, backend - 1))
      return torch_enum_name(program, T_BACKEND, (uint64_t)backend);
  return "";
}

static bool is_understood(const char *name) {
  for (size_t i = 0; i < COUNT_OF(UNDERSTOOD); i++)
    if (string_starts_with(name, UNDERSTOOD[i]))
      return true;
  return false;
}

const char *torch_keys_unexpected(struct program *program, uint64_t keys, const char *expected) {
  int backends = backend_count(program);
  /* Every CPU tensor is given this key, which lies above the conjugate and negative bits. If it is
   * not where the layout says, neither are they. */
  if (string_equals(torch_keys_backend(program, keys), "CPUBit") &&
      !torch_keys_have(program, keys, "AutocastCPU"))
    torch_invalid(program,
                  "dispatch keys 0x%" PRIx64
                  " fit no tensor; for an unreleased PyTorch, run \"tensor layout generate\"",
                  keys);
  for (int key = 1; key <= KEY_SET_BITS && request_ok(program->request); key++) {
    if (!has_bit(keys, backends + key - 1))
      continue;
    const char *name = torch_enum_name(program, T_DISPATCH_KEY, (uint64_t)key);
    if (!is_understood(name) && !string_equals(name, expected))
      return name;
  }
  return NULL;
}

static void add_name(struct text *names, const char *name) {
  text_format(names, "%s%s", names->length ? ", " : "", name);
}

/* Some functionalities have a key of their own for each back end: AutogradCPU, AutogradCUDA. */
static void spell_functionality(struct program *program, uint64_t keys, int key,
                                struct text *names) {
  const char *name = torch_enum_name(program, T_DISPATCH_KEY, (uint64_t)key);
  int start = key_named(program, arena_format(program->request->arena, "StartOf%sBackends", name));
  if (start < 0) {
    add_name(names, name);
    return;
  }
  for (int backend = 1; backend <= backend_count(program); backend++)
    if (has_bit(keys, backend - 1))
      add_name(names,
               torch_enum_name(program, T_DISPATCH_KEY, (uint64_t)start + (uint64_t)backend));
}

static const char *spell_keys(struct program *program, uint64_t keys) {
  struct text names = text_create(program->request->arena);
  int end = key_named(program, "EndOfFunctionalityKeys");
  for (int key = 1; key < end; key++)
    if (has_functionality(program, keys, key))
      spell_functionality(program, keys, key, &names);
  if (end > 0 && keys != low_bits(keys, (unsigned)(backend_count(program) + end - 1)))
    torch_invalid(program, "0x%" PRIx64 " is not a set of dispatch keys", keys);
  return names.data;
}

/* Spelling is the slowest part of reading a tensor, and a program has only a few sets. */
const char *torch_keys_names(struct program *program, uint64_t keys) {
  static const char MEMO_KEY;
  enum { KEPT = 32 };
  struct spelled {
    uint64_t keys;
    const char *names;
  };
  void **memo = program_memo(program, &MEMO_KEY);
  if (!*memo)
    *memo = ARENA_NEW(&program->lasting, struct spelled, KEPT);
  struct spelled *cache = *memo;
  size_t slot;
  for (slot = 0; slot < KEPT && cache[slot].names; slot++)
    if (cache[slot].keys == keys)
      return cache[slot].names;
  const char *names = spell_keys(program, keys);
  if (slot < KEPT && request_ok(program->request))
    cache[slot] =
        (struct spelled){.keys = keys, .names = arena_format(&program->lasting, "%s", names)};
  return names;
}
