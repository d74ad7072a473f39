/* An instruction has room for only a part of a constant or an address, so these follow what each
 * register holds from one instruction to the next. */
#include "arch/aarch64/constants.h"

#include "arch/aarch64/instructions.h"

struct contents {
  uint64_t values[ZERO_REGISTER + 1];
  bool is_known[ZERO_REGISTER + 1];
};

static void assign(struct contents *contents, int target, bool is_known, uint64_t value) {
  contents->values[target] = value;
  contents->is_known[target] = is_known;
  contents->values[ZERO_REGISTER] = 0;
  contents->is_known[ZERO_REGISTER] = true;
}

static struct contents nothing_known(void) {
  return (struct contents){.is_known[ZERO_REGISTER] = true};
}

/* Returns false, and changes nothing, unless the instruction only works on registers. */
static bool follow(struct contents *contents, struct instruction step) {
  uint64_t source = contents->values[step.source];
  switch (step.kind) {
  case INSTRUCTION_HINT:
    return true;
  case INSTRUCTION_SET:
  case INSTRUCTION_SET_ADDRESS:
    assign(contents, step.target, true, step.number);
    return true;
  case INSTRUCTION_SET_PART: {
    uint64_t others = contents->values[step.target] & ~((uint64_t)UINT16_MAX << step.shift);
    assign(contents, step.target, contents->is_known[step.target],
           others | step.number << step.shift);
    return true;
  }
  case INSTRUCTION_ADD:
  case INSTRUCTION_COPY:
    assign(contents, step.target, contents->is_known[step.source], source + step.number);
    return true;
  case INSTRUCTION_COMPUTE:
  case INSTRUCTION_LOAD:
    assign(contents, step.target, false, 0);
    return true;
  default:
    return false;
  }
}

/* Without optimisation, even a function that returns a constant stores its arguments. */
bool aarch64_find_returned_word(struct machine_code function, uint64_t *constant) {
  struct contents contents = nothing_known();
  for (size_t at = 0; at < function.size; at += INSTRUCTION_BYTES) {
    struct instruction step = instruction_at(function, at);
    if (step.kind == INSTRUCTION_RETURN) {
      *constant = contents.values[0];
      return contents.is_known[0];
    }
    if (step.kind != INSTRUCTION_STORE && !follow(&contents, step))
      return false;
  }
  return false;
}

bool aarch64_find_returned_int32(struct machine_code function, uint32_t *constant) {
  uint64_t word = 0;
  bool is_found = aarch64_find_returned_word(function, &word);
  *constant = (uint32_t)word;
  return is_found;
}

static size_t add_once(uint64_t *addresses, size_t count, uint64_t address) {
  for (size_t i = 0; i < count; i++)
    if (addresses[i] == address)
      return count;
  addresses[count] = address;
  return count + 1;
}

/* Branches and unknown instructions are passed over, so some of what this gives may be no address.
 */
size_t aarch64_find_data_addresses(struct machine_code function, uint64_t *addresses,
                                   size_t limit) {
  struct contents contents = nothing_known();
  size_t count = 0;
  for (size_t at = 0; at < function.size && count < limit; at += INSTRUCTION_BYTES) {
    struct instruction step = instruction_at(function, at);
    bool adds_offset = step.kind == INSTRUCTION_ADD || step.kind == INSTRUCTION_LOAD;
    if (adds_offset && contents.is_known[step.source])
      count = add_once(addresses, count, contents.values[step.source] + step.number);
    else if (step.kind == INSTRUCTION_SET_ADDRESS && step.number % SMALLEST_PAGE_BYTES != 0)
      count = add_once(addresses, count, step.number);
    follow(&contents, step);
  }
  return count;
}

size_t aarch64_find_far_branches(struct machine_code function, uint64_t *addresses, size_t limit) {
  size_t count = 0;
  for (size_t at = 0; at < function.size && count < limit; at += INSTRUCTION_BYTES) {
    struct instruction step = instruction_at(function, at);
    if (step.kind == INSTRUCTION_BRANCH && step.number - function.address >= function.size)
      count = add_once(addresses, count, step.number);
  }
  return count;
}

bool aarch64_find_first_callee(struct machine_code function, uint64_t *address) {
  for (size_t at = 0; at < function.size; at += INSTRUCTION_BYTES) {
    struct instruction step = instruction_at(function, at);
    *address = step.number;
    if (step.kind == INSTRUCTION_CALL)
      return true;
  }
  return false;
}

/* The size is the second argument. */
bool aarch64_find_deleted_size(struct machine_code function, uint32_t *size) {
  for (size_t at = 0; at < function.size; at += INSTRUCTION_BYTES) {
    struct instruction step = instruction_at(function, at);
    *size = (uint32_t)step.number;
    if (step.kind == INSTRUCTION_SET && step.target == 1 && step.number <= UINT16_MAX)
      return true;
  }
  return false;
}
