/* Creating a program, and finding out at the start of each request what it is by now. */
#pragma once

#include "program/program.h"

/* Copies `host`. The program must not move afterwards, and program_deinit must follow. */
void program_init(struct program *program, const struct tl_host *host, jmp_buf *out_of_memory);
void program_deinit(struct program *program);

/* Lends the program to a request, which may hold others too. This asks the host what it is looking
 * at, chooses the space to read that through, and forgets what was learnt if it has changed. A
 * program that cannot be read is no error yet: reading it is. */
void program_join_request(struct program *program, struct request *request);

/* Has it jump somewhere else when memory runs out, for requests that are not its owner's. */
void program_lend(struct program *program, jmp_buf *out_of_memory);
