/* Reading and writing the target. After any error, reads give zeros and touch nothing. */
#pragma once

#include "target/target.h"

/* Reads what the program held, and never anything in its place. */
bool memory_read(struct target *target, uint64_t address, void *buffer, size_t size);
/* A little-endian integer of up to 8 bytes. */
uint64_t memory_unsigned(struct target *target, uint64_t address, size_t size);
uint64_t memory_word(struct target *target, uint64_t address);

/* For a tensor's elements. In a core, an unknown address was left out rather than wild, and
 * `from_disk` applies. */
bool memory_read_data(struct target *target, uint64_t address, void *buffer, size_t size);

/* For the constant parts of a library. Cores leave those out, so they may come from its file. */
bool memory_read_constant(struct target *target, uint64_t address, void *buffer, size_t size);

/* A terminated string, constant or not, made printable. Past `limit` bytes it ends in `...`. */
const char *memory_string(struct target *target, uint64_t address, size_t limit);

/* Returns how much of the start of the range it could read, and sets no error for the rest. */
size_t memory_read_some(struct target *target, uint64_t address, void *buffer, size_t size);
/* A bit for each of the PAGES_AT_ONCE from `address`: clear if the program has not written it. */
uint64_t memory_written_pages(struct target *target, uint64_t address);

/* Whether the program itself could read there. Sets no error. */
bool memory_is_host(struct target *target, uint64_t address);

/* Gives bytes of our own an address that reads understand, until the request ends. */
uint64_t memory_lend(struct target *target, const void *bytes, size_t size);
/* The same for an open file, which is closed then. */
uint64_t memory_lend_file(struct target *target, int file, uint64_t size);
bool memory_is_lent(uint64_t address);
void memory_end_loans(struct target *target);

/* Fails unless the target is a process that can be changed. */
bool memory_require_writable(struct target *target);

/* Through the debugger, so that its own caches stay right. */
bool memory_write(struct target *target, uint64_t address, const void *bytes, size_t size);
