/* A host whose memory is an array, and helpers that the suites share. */
#pragma once

#include "render/options.h"
#include "tensor/tensor.h"

#include <check.h>

enum { FAKE_BASE = 0x10000, FAKE_SIZE = 1 << 20 };

struct fake {
  unsigned char memory[FAKE_SIZE];
  uint64_t used, bytes_read;
  bool interrupt; /* every read from now on answers as if Ctrl-C had struck */
};

extern struct fake fake;
extern struct target *target;

struct tl_host fake_host(void);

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

/* Each file adds its tests to one of these, which gives each test a fresh `target`. */
void add_number_tests(TCase *tests);
void add_render_tests(TCase *tests);
void add_view_tests(TCase *tests);
void add_analysis_tests(TCase *tests);
void add_core_tests(TCase *tests);
void add_layout_tests(TCase *tests);
void add_torch_tests(TCase *tests);
void add_command_tests(TCase *tests);
