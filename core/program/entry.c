#include "program/entry.h"

#include "base/host.h"
#include "base/text.h"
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

static struct entry entry_at(struct program *program, uint64_t sp_at_start) {
  uint64_t pushed = (uint64_t)program->architecture->convention->return_address_bytes;
  return (struct entry){.program = program, .caller_sp = sp_at_start + pushed};
}

bool entry_begin(struct program *program, const struct position *position, uint64_t start,
                 struct entry *entry) {
  unsigned char code[PROLOGUE_BYTES_LIMIT];
  uint64_t done = position->pc - start;
  if (done > sizeof code || (done > 0 && !read_code(program, start, code, done)))
    return false;
  int grown = program->architecture->convention->measure_prologue(code, done);
  if (grown < 0)
    return false;
  *entry = entry_at(program, position->sp + (uint64_t)grown);
  return true;
}

bool entry_begin_in_stub(struct program *program, const struct position *position,
                         struct entry *entry) {
  unsigned char code[PROLOGUE_BYTES_LIMIT];
  *entry = entry_at(program, position->sp);
  return read_code(program, position->pc, code, sizeof code) &&
         program->architecture->convention->is_stub_jump(code);
}

uint64_t entry_return_address(const struct entry *entry) {
  uint64_t pushed = (uint64_t)entry->program->architecture->convention->return_address_bytes;
  return memory_word(entry->program, entry->caller_sp - pushed);
}

static bool read_word(const struct entry *entry, struct word_place place, uint64_t *word) {
  struct program *program = entry->program;
  const struct architecture *architecture = program->architecture;
  if (place.kind == ON_STACK) {
    *word = memory_word(program, entry->caller_sp + (uint64_t)place.number);
    return true;
  }
  const char *name = place.kind == IN_FLOAT_REGISTER
                         ? architecture->convention->float_register_names[place.number]
                         : architecture->register_names[place.number];
  struct tl_call call;
  *word = 0;
  return HOST_CALL(&program->host, &program->request->error, &call, read_register, 0, name, word);
}

uint64_t entry_take_result_place(struct entry *entry) {
  uint64_t address;
  read_word(entry, entry->program->architecture->convention->place_result(&entry->placing),
            &address);
  return address;
}

bool entry_take(struct entry *entry, struct passed_type type, uint64_t words[PASSED_WORD_LIMIT]) {
  struct word_place places[PASSED_WORD_LIMIT];
  entry->program->architecture->convention->place_argument(&entry->placing, type, places);
  for (int i = 0; i < type.words; i++)
    if (!read_word(entry, places[i], &words[i]))
      return false;
  return true;
}

uint64_t entry_take_pointer(struct entry *entry) {
  uint64_t words[PASSED_WORD_LIMIT];
  return entry_take(entry, (struct passed_type){.words = 1}, words) ? words[0] : 0;
}
