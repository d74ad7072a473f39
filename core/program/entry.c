#include "program/entry.h"

#include "base/host.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/code.h"
#include "program/memory.h"

bool position_of_thread(struct program *program, struct position *position) {
  struct request *request = program->request;
  struct tl_call call;
  struct tl_frame frame = {0};
  if (!program_require_stopped(program))
    return false;
  if (!HOST_CALL(&program->host, &request->error, &call, describe_frame, 0, &frame))
    return request_refuse(request, "the thread's %s registers cannot be read",
                          program->architecture->name);
  frame.function[sizeof frame.function - 1] = '\0';
  *position = (struct position){.pc = frame.pc,
                                .sp = frame.sp,
                                .function = arena_format(request->arena, "%s", frame.function)};
  return true;
}

/* A live program's own memory shows the breakpoints in its code, and its debugger hides them. */
static bool read_code(struct program *program, uint64_t address, unsigned char *code, size_t size) {
  struct tl_call call;
  if (!program->core &&
      HOST_CALL(&program->host, &program->request->error, &call, read_memory, address, code, size))
    return true;
  return memory_read_constant(program, address, code, size);
}

/* How many bytes a call puts on the stack. */
static uint64_t pushed_bytes(const struct program *program) {
  struct word_place place = program->architecture->convention->return_address;
  return place.kind == ON_STACK ? (uint64_t)-place.number : 0;
}

static struct entry entry_at_start(struct program *program, uint64_t sp) {
  struct entry entry = {.program = program, .caller_sp = sp + pushed_bytes(program)};
  for (int i = 0; i < REGISTER_LIMIT; i++)
    entry.prologue.registers[i] = (struct word_place){IN_GENERAL_REGISTER, i};
  return entry;
}

bool entry_begin(struct program *program, const struct position *position, uint64_t start,
                 struct entry *entry) {
  unsigned char code[PROLOGUE_BYTES_LIMIT];
  uint64_t done = position->pc - start;
  if (done > sizeof code || (done > 0 && !read_code(program, start, code, done)))
    return false;
  *entry = entry_at_start(program, position->sp);
  if (!program->architecture->convention->follow_prologue(code, done, &entry->prologue))
    return false;
  entry->caller_sp += (uint64_t)entry->prologue.grown_bytes;
  return true;
}

bool entry_begin_in_stub(struct program *program, const struct position *position,
                         struct entry *entry) {
  unsigned char code[STUB_BYTES];
  *entry = entry_at_start(program, position->sp);
  return read_code(program, position->pc, code, sizeof code) &&
         program->architecture->convention->is_stub_jump(code);
}

/* `place` is where the word was at the function's first instruction. */
static bool read_word(const struct entry *entry, struct word_place place, uint64_t *word) {
  struct program *program = entry->program;
  const struct architecture *architecture = program->architecture;
  if (place.kind == IN_GENERAL_REGISTER)
    place = entry->prologue.registers[place.number];
  *word = 0;
  if (place.kind == NOWHERE)
    return false;
  if (place.kind == ON_STACK) {
    *word = memory_word(program, entry->caller_sp + (uint64_t)place.number);
    return true;
  }
  const char *name = place.kind == IN_FLOAT_REGISTER
                         ? architecture->convention->float_register_names[place.number]
                         : architecture->register_names[place.number];
  struct tl_call call;
  return HOST_CALL(&program->host, &program->request->error, &call, read_register, 0, name, word);
}

uint64_t entry_return_address(const struct entry *entry) {
  uint64_t address;
  read_word(entry, entry->program->architecture->convention->return_address, &address);
  return code_without_signature(entry->program, address);
}

/* A call is over once the stack is as shallow as at its entry, or its return address is gone from
 * the stack. A link register is saved at no fixed place, so the top of the frame is searched. */
bool entry_is_over(struct program *program, uint64_t caller_sp, uint64_t return_address,
                   uint64_t sp) {
  enum { SEARCHED_BYTES = 16 << 10 };
  uint64_t pushed = pushed_bytes(program);
  if (sp >= caller_sp - pushed)
    return true;
  uint64_t searched = pushed ? pushed : MIN(caller_sp - sp, SEARCHED_BYTES);
  for (uint64_t depth = sizeof sp; depth <= searched; depth += sizeof sp) {
    uint64_t word = memory_word_or_zero(program, caller_sp - depth);
    if ((uint32_t)word == (uint32_t)return_address &&
        code_without_signature(program, word) == return_address)
      return false;
  }
  return true;
}

uint64_t entry_take_result_place(struct entry *entry) {
  uint64_t address;
  read_word(entry, entry->program->architecture->convention->place_result(&entry->placing),
            &address);
  return address;
}

bool entry_take(struct entry *entry, struct passed_type type, uint64_t words[PASSED_WORD_LIMIT]) {
  const struct convention *convention = entry->program->architecture->convention;
  if (type.words > convention->most_words_by_value) {
    uint64_t copy = entry_take_pointer(entry);
    return copy && memory_read(entry->program, copy, words, (size_t)type.words * sizeof *words);
  }
  struct word_place places[PASSED_WORD_LIMIT];
  convention->place_argument(&entry->placing, type, places);
  for (int i = 0; i < type.words; i++)
    if (!read_word(entry, places[i], &words[i]))
      return false;
  return true;
}

uint64_t entry_take_pointer(struct entry *entry) {
  uint64_t words[PASSED_WORD_LIMIT];
  return entry_take(entry, (struct passed_type){.words = 1}, words) ? words[0] : 0;
}
