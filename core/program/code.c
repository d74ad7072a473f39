#include "program/code.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "program/memory.h"
#include "program/modules.h"

enum { USUAL_ADDRESS_BITS = 48 };

struct code_info code_around(struct program *program, uint64_t pc) {
  struct attempt attempt = attempt_begin(program->request);
  struct module *module = modules_before(program, pc);
  struct code_info code = module ? symbols_code(program, module) : (struct code_info){0};
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
  return range_contains(code.range, pc) ? code : (struct code_info){0};
}

static bool is_code(struct program *program, uint64_t address) {
  return range_contains(code_around(program, address).range, address);
}

uint64_t code_without_signature(struct program *program, uint64_t return_address) {
  const unsigned *widths = program->architecture->signed_address_widths;
  for (const unsigned *width = widths; width && *width; width++)
    if (is_code(program, low_bits(return_address, *width)))
      return low_bits(return_address, *width);
  return widths ? low_bits(return_address, USUAL_ADDRESS_BITS) : return_address;
}

static bool try_read_code(struct program *program, uint64_t address, unsigned char *bytes,
                          size_t size) {
  struct attempt attempt = attempt_begin(program->request);
  memory_read_constant(program, address, bytes, size);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND);
}

bool code_is_signal_return(struct program *program, uint64_t pc) {
  const struct architecture *architecture = program->architecture;
  unsigned char code[ARCHITECTURE_BYTES_LIMIT];
  return (architecture->signal_return_is_in_vdso || is_code(program, pc)) &&
         try_read_code(program, pc, code, architecture->signal_return_bytes) &&
         architecture->is_signal_return(code);
}

bool code_may_be_returned_to(struct program *program, uint64_t pc) {
  return is_code(program, pc) || code_is_signal_return(program, pc);
}

bool code_is_return_address(struct program *program, uint64_t pc) {
  const struct architecture *architecture = program->architecture;
  unsigned char code[ARCHITECTURE_BYTES_LIMIT];
  uint64_t call = pc - architecture->call_bytes;
  bool follows_call = is_code(program, call) &&
                      try_read_code(program, call, code, architecture->call_bytes) &&
                      architecture->ends_with_call(code);
  return follows_call || code_is_signal_return(program, pc);
}
