#include "base/numbers.h"
#include "fake.h"
#include "tensor/blocks.h"
#include "tensor/elements.h"

#include <math.h>
#include <string.h>

enum { BLOCK_COUNT = 512 };

/* Recorded from the ggml of llama.cpp b9222: its sizes of a block, and digest_of the floats that it
 * makes of BLOCK_COUNT blocks from make_blocks. It never dequantizes Q8_1, so those blocks were
 * given to it as Q8_0, without their sums. */
static const struct recorded {
  const char *name;
  int elements, bytes;
  uint64_t digest;
} RECORDED[] = {
    {.name = "q4_0", .elements = 32, .bytes = 18, .digest = 0xd407b7b9f487ea03},
    {.name = "q4_1", .elements = 32, .bytes = 20, .digest = 0xeba28942bbb18326},
    {.name = "q5_0", .elements = 32, .bytes = 22, .digest = 0x1742c1af21b778c7},
    {.name = "q5_1", .elements = 32, .bytes = 24, .digest = 0x64cc93294010722c},
    {.name = "q8_0", .elements = 32, .bytes = 34, .digest = 0xf9783290a00a9c3f},
    {.name = "q8_1", .elements = 32, .bytes = 36, .digest = 0xe57a915179878908},
    {.name = "q2_k", .elements = 256, .bytes = 84, .digest = 0x29bc4d3919ce4b14},
    {.name = "q3_k", .elements = 256, .bytes = 110, .digest = 0xe5a2fc9a195d25d0},
    {.name = "q4_k", .elements = 256, .bytes = 144, .digest = 0x26f6881604f5a49b},
    {.name = "q5_k", .elements = 256, .bytes = 176, .digest = 0x1ada300b55df011c},
    {.name = "q6_k", .elements = 256, .bytes = 210, .digest = 0x3e1a452ddf8a9c0c},
    {.name = "q8_k", .elements = 256, .bytes = 292, .digest = 0x03dd143f2dc1694b},
    {.name = "iq4_nl", .elements = 32, .bytes = 18, .digest = 0x9cdffe4b0fcd0b93},
    {.name = "iq4_xs", .elements = 256, .bytes = 136, .digest = 0xb530ddaa0ad4f5db},
    {.name = "tq1_0", .elements = 256, .bytes = 54, .digest = 0x5cdc2fe6ebaa6f17},
    {.name = "tq2_0", .elements = 256, .bytes = 66, .digest = 0x2f78162655c2b67c},
    {.name = "mxfp4", .elements = 32, .bytes = 17, .digest = 0xc3892f62b5c28513},
    {.name = "nvfp4", .elements = 64, .bytes = 36, .digest = 0xf50ddcd5355f6971},
    {.name = "q1_0", .elements = 128, .bytes = 18, .digest = 0xe95435e4a3474da5},
};

/* The later half often has scales that are zero, subnormal, infinite or NaN. */
static const unsigned char *make_blocks(const struct packing *packing) {
  static const unsigned char EXTREMES[] = {0, 0, 1, 0x7c, 0x7f, 0x80, 0xfc, 0xff};
  size_t size = BLOCK_COUNT * (size_t)packing->bytes;
  unsigned char *bytes = ARENA_NEW(request->arena, unsigned char, size);
  uint32_t state = 1;
  for (size_t i = 0; i < size; i++) {
    state = state * 1664525 + 1013904223;
    unsigned char byte = (unsigned char)(state >> 24);
    bytes[i] = i < size / 2 ? byte : EXTREMES[byte % sizeof EXTREMES];
  }
  return bytes;
}

/* All NaNs count as one, since their payloads may depend on the compiler. */
static uint32_t bits_of(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return isnan(value) ? UINT32_MAX : bits;
}

/* FNV-1a. */
static uint64_t digest_of(const float *values, int64_t count) {
  uint64_t digest = 0xcbf29ce484222325;
  for (int64_t i = 0; i < count; i++)
    for (int shift = 0; shift < 32; shift += 8)
      digest = (digest ^ ((bits_of(values[i]) >> shift) & 0xff)) * 0x100000001b3;
  return digest;
}

/* Of 16 rows. */
static struct tensor *make_tensor(const char *name) {
  const struct dtype *dtype = dtype_named(name);
  const int64_t sizes[] = {16, (int64_t)dtype->packing->elements * BLOCK_COUNT / 16};
  struct tensor *tensor =
      tensor_over(request, dtype, own_memory(), (uintptr_t)make_blocks(dtype->packing), 2, sizes);
  tensor->quantization = ARENA_NEW(request->arena, struct quantization, 1);
  tensor->quantization->scale = 1;
  return tensor;
}

static float *read_in_parts(const struct tensor *tensor, int64_t most_elements) {
  float *values = ARENA_NEW(request->arena, float, (size_t)tensor_count(tensor));
  struct partition partition = partition_create(tensor, most_elements);
  for (int64_t number = 0; number < partition.count; number++) {
    struct block block;
    partition_block(&partition, number, &block);
    ck_assert(blocks_read(request, tensor, &block, values + block.first));
  }
  return values;
}

START_TEST(a_format_has_the_values_that_ggml_gives) {
  const struct recorded *recorded = &RECORDED[_i];
  const struct tensor *tensor = make_tensor(recorded->name);
  ck_assert_int_eq(tensor->dtype->packing->elements, recorded->elements);
  ck_assert_int_eq(tensor->dtype->packing->bytes, recorded->bytes);
  int64_t count = tensor_count(tensor);
  ck_assert_uint_eq(digest_of(read_in_parts(tensor, count), count), recorded->digest);
  ck_assert_uint_eq(digest_of(read_in_parts(tensor, 333), count), recorded->digest);
}
END_TEST

static const char *const VIEWS[] = {
    "t[3:9, 5:]",        "t[2, 250:262]",
    "t[:, 7::3]",        "t[:, 1::700]",
    "t[:, 300]",         "t[:, 9:999].T",
    "t[[5, 0, 5], 1:]",  "t[:, [700, 3, 4]]",
    "t[[1, 2], [9, 3]]", "t.reshape(4, 4, -1)[1:, ::2, 3:600].permute(0, 2, 1)",
};

static struct tensor *view_of(struct tensor *tensor, const char *expression) {
  struct operand operand;
  fake.tensor = tensor;
  ck_assert_msg(fake_evaluate(expression, &operand), "%s", request->error.message);
  return operand.item.tensor;
}

START_TEST(a_view_that_cuts_blocks_has_the_values_of_the_whole) {
  static const char *const NAMES[] = {"q5_1", "q4_k", "q8_k"};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
    struct tensor *packed = make_tensor(NAMES[i]);
    const float *whole = read_in_parts(packed, tensor_count(packed));
    struct tensor *plain = tensor_over(request, dtype_named("float32"), own_memory(),
                                       (uintptr_t)whole, packed->rank, packed->sizes);
    const struct tensor *view = view_of(packed, VIEWS[_i]);
    int64_t count = tensor_count(view);
    uint64_t expected = digest_of(read_in_parts(view_of(plain, VIEWS[_i]), count), count);
    ck_assert_uint_eq(digest_of(read_in_parts(view, count), count), expected);
    ck_assert_uint_eq(digest_of(read_in_parts(view, 100), count), expected);

    union number *numbers = ARENA_NEW(request->arena, union number, (size_t)count);
    float *singly = ARENA_NEW(request->arena, float, (size_t)count);
    ck_assert(elements_read_flat(request, view, 0, count, numbers));
    for (int64_t n = 0; n < count; n++)
      singly[n] = (float)numbers[n].real;
    ck_assert_uint_eq(digest_of(singly, count), expected);
  }
}
END_TEST

static int unpacked_count;

static void unpack_and_count(const unsigned char *restrict block, float *restrict values) {
  unpacked_count++;
  dtype_named("q4_k")->packing->unpack(block, values);
}

START_TEST(a_transposed_tensor_has_each_block_unpacked_once) {
  struct tensor *tensor = make_tensor("q4_k");
  struct packing packing = *tensor->dtype->packing;
  struct dtype dtype = *tensor->dtype;
  packing.unpack = unpack_and_count;
  dtype.packing = &packing;
  tensor->dtype = &dtype;
  unpacked_count = 0;
  read_in_parts(view_of(tensor, "t.T"), tensor_count(tensor));
  ck_assert_int_eq(unpacked_count, BLOCK_COUNT);
}
END_TEST

void add_packing_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_format_has_the_values_that_ggml_gives, 0, COUNT_OF(RECORDED));
  tcase_add_loop_test(tests, a_view_that_cuts_blocks_has_the_values_of_the_whole, 0,
                      COUNT_OF(VIEWS));
  tcase_add_test(tests, a_transposed_tensor_has_each_block_unpacked_once);
}
