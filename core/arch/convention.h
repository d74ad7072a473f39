/* A calling convention: where a function finds its arguments at its first instruction. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  REGISTER_LIMIT = 33,
  PASSED_WORD_LIMIT = 4,
  FLOAT_ARGUMENT_LIMIT = 8,
  PROLOGUE_BYTES_LIMIT = 128,
  STUB_BYTES = 24,
};

/* A type that is copied as plain bytes. A reference is one word, and so is a class with a
 * destructor or a copy constructor of its own, which is passed by its address. */
struct passed_type {
  int words;
  unsigned float_words; /* a bit for each that holds only floating-point numbers */
};

struct word_place {
  enum { IN_GENERAL_REGISTER, IN_FLOAT_REGISTER, ON_STACK, NOWHERE } kind;
  /* DWARF's number, a place in `float_register_names`, or bytes from the caller's stack pointer. */
  int number;
};

/* What the arguments so far have taken up. It starts as zeros. */
struct placing {
  int general_registers, float_registers, stack_bytes;
};

/* What a function's first instructions have done. */
struct prologue {
  int grown_bytes; /* of the stack */
  /* For each general register, where the value that it had at the start is now. */
  struct word_place registers[REGISTER_LIMIT];
};

struct convention {
  const char *float_register_names[FLOAT_ARGUMENT_LIMIT]; /* as debuggers spell them */
  struct word_place return_address; /* a call pushes it, or leaves it in a register */
  int most_words_by_value;          /* the caller copies a larger type, and passes its address */

  /* For a function that builds its result in memory: where it is told that memory's address. This
   * comes before any argument. */
  struct word_place (*place_result)(struct placing *placing);
  /* Says where each word of the next argument is. */
  void (*place_argument)(struct placing *placing, struct passed_type type,
                         struct word_place places[PASSED_WORD_LIMIT]);

  /* A debugger stops at a function's name only after its first instructions. If these bytes are
   * whole instructions that do nothing but set up a frame and move values, this notes their effect
   * in `prologue`, which arrives as that of no instructions. Otherwise it returns false. */
  bool (*follow_prologue)(const unsigned char *code, size_t size, struct prologue *prologue);
  /* Whether the STUB_BYTES at `code` start with the jump of a stub, which passes a call
   * on to another library. */
  bool (*is_stub_jump)(const unsigned char *code);
};
