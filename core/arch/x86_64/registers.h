/* The general registers of x86-64 and its program counter. */
#pragma once

/* In DWARF's order. */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP, COUNT };
