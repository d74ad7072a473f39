/* A calling convention: where a function finds its arguments at its first instruction. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PASSED_WORD_LIMIT = 4, FLOAT_ARGUMENT_LIMIT = 8, PROLOGUE_BYTES_LIMIT = 32 };

/* A type that is copied as plain bytes. A reference is one word, and so is a class with a
 * destructor or a copy constructor of its own, which is passed by its address. */
struct passed_type {
  int words;
  unsigned float_words; /* a bit for each that holds only floating-point numbers */
};

struct word_place {
  enum { IN_GENERAL_REGISTER, IN_FLOAT_REGISTER, ON_STACK } kind;
  /* DWARF's number, a place in `float_register_names`, or bytes from the caller's stack pointer. */
  int number;
};

/* What the arguments so far have taken up. It starts as zeros. */
struct placing {
  int general_registers, float_registers, stack_bytes;
};

struct convention {
  const char *float_register_names[FLOAT_ARGUMENT_LIMIT]; /* as debuggers spell them */
  /* A call pushes so many bytes, and they are the address to return to. */
  int return_address_bytes;

  /* For a function that builds its result in memory: where it is told that memory's address. This
   * comes before any argument. */
  struct word_place (*place_result)(struct placing *placing);
  /* Says where each word of the next argument is. */
  void (*place_argument)(struct placing *placing, struct passed_type type,
                         struct word_place places[PASSED_WORD_LIMIT]);

  /* A debugger stops at a function's name only after its first instructions. If these bytes are
   * whole instructions that leave every argument in place, returns by how many bytes they have
   * grown the stack. Otherwise returns -1. */
  int (*measure_prologue)(const unsigned char *code, size_t size);
  /* Whether the PROLOGUE_BYTES_LIMIT at `code` start with the jump of a stub, which passes a call
   * on to another library. */
  bool (*is_stub_jump)(const unsigned char *code);
};
