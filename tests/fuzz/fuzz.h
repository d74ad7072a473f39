/* What the fuzz targets share. FUZZ_TARGET picks one, and the working folder has the snapshots. */
#pragma once

#include "tensorloupe.h"

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition, detail)                                                                 \
  ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n%s\n", #condition, detail), abort()))

typedef void fuzz_target(const uint8_t *data, size_t size);
fuzz_target fuzz_memory, fuzz_commands, fuzz_expressions, fuzz_cores, fuzz_tables,
    fuzz_descriptions, fuzz_npy, fuzz_python, fuzz_gpu, fuzz_reports;

/* Is told of the address of each word that is read of a program, unless it is null. */
extern void (*fuzz_watcher)(uint64_t word);

/* The result lasts until the next call. */
const char *fuzz_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Runs a command whose own text is harmless, and checks that its answer is too. */
enum tl_status fuzz_run(struct tl_session *session, const char *line);
void fuzz_check_text(const char *text);
void fuzz_check_json(const char *text);
