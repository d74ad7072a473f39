/* A host whose memory is an array, and helpers that the suites share. */
#pragma once

#include "expr/operand.h"
#include "render/options.h"
#include "tensor/tensor.h"

#include <check.h>

enum { FAKE_BASE = 0x10000, FAKE_SIZE = 1 << 20 };

struct fake {
  unsigned char memory[FAKE_SIZE];
  uint64_t used, bytes_read;
  bool interrupt;        /* every read from now on answers as if Ctrl-C had struck */
  struct tensor *tensor; /* what `t` stands for in fake_evaluate */
};

extern struct fake fake;

/* Each test starts with a fresh program over `fake`, which has joined a fresh request. */
extern struct program *test_program;
extern struct request *request;

/* Ends the request, and has the program join a new one. */
void next_request(void);

/* A host over `fake`. Point its `context` at another struct fake for a second program. */
struct tl_host fake_host(void);

/* This process's memory, which is read directly as a local process's is. */
struct space *own_memory(void);

/* Parses and evaluates an expression whose only variable is `t`. */
bool fake_evaluate(const char *text, struct operand *result);

/* Copies bytes into the fake memory, or zeros if there are none. Returns their address. */
uint64_t fake_put(const void *bytes, size_t size);
void *fake_at(uint64_t address);

/* float32 values from 0 up. */
struct tensor *fake_ramp(int rank, const int64_t *sizes);
#define RAMP(...)                                                                                  \
  fake_ramp(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), (int64_t[]){__VA_ARGS__})

/* Seeded, and below `limit`. */
int64_t random_below(int64_t limit);

struct print_options default_options(void);

#define assert_contains(text, part)                                                                \
  ck_assert_msg(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

/* Each file adds its tests to one of these. */
void add_number_tests(TCase *tests);
void add_render_tests(TCase *tests);
void add_view_tests(TCase *tests);
void add_analysis_tests(TCase *tests);
void add_scan_tests(TCase *tests);
void add_packing_tests(TCase *tests);
void add_core_tests(TCase *tests);
void add_layout_tests(TCase *tests);
void add_torch_tests(TCase *tests);
void add_command_tests(TCase *tests);
void add_request_tests(TCase *tests);
void add_json_tests(TCase *tests);
void add_space_tests(TCase *tests);
void add_expression_tests(TCase *tests);
void add_sweep_tests(TCase *tests);
void add_census_tests(TCase *tests);
void add_unwinding_tests(TCase *tests);
void add_machine_code_tests(TCase *tests);
void add_aarch64_tests(TCase *tests);
