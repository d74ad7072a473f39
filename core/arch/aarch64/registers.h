/* The general registers of aarch64, its stack pointer and its program counter. */
#pragma once

/* In DWARF's order. x0 to x30 have their own numbers. */
enum {
  RESULT_REGISTER = 8,
  FIRST_CALLEE_SAVED = 19,
  FRAME_POINTER = 29,
  LINK_REGISTER = 30,
  STACK_POINTER = 31, /* in most instructions, this number stands for a zero instead */
  PROGRAM_COUNTER = 32,
  REGISTER_COUNT,
};
