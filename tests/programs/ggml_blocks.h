// A tensor of each of ggml's block types, beside the floats that ggml itself makes of it.
#pragma once
#include <cmath>
#include <cstring>
#include <ggml.h>
#include <random>
#include <vector>

// The library exports these, but has them in no public header or table.
extern "C" void quantize_row_q8_K_ref(const float *, void *, int64_t);
extern "C" void dequantize_row_q8_K(const void *, float *, int64_t);

struct Sample {
  ggml_tensor *blocks, *floats;
};

static void quantize(ggml_tensor *t, const float *values) {
  std::vector<float> importance(t->ne[0], 1);
  if (t->type == GGML_TYPE_Q8_K)
    quantize_row_q8_K_ref(values, t->data, ggml_nelements(t));
  else if (t->type == GGML_TYPE_Q8_1)
    ggml_get_type_traits(t->type)->from_float_ref(values, t->data, ggml_nelements(t));
  else
    ggml_quantize_chunk(t->type, values, t->data, 0, t->ne[1], t->ne[0], importance.data());
}

// ggml never dequantizes Q8_1, which is Q8_0 with a sum after the scale.
static void dequantize_q8_1(const char *blocks, float *values, int64_t count) {
  for (int64_t done = 0; done < count; done += 32, blocks += ggml_type_size(GGML_TYPE_Q8_1)) {
    char without_sum[34];
    std::memcpy(without_sum, blocks, 2);
    std::memcpy(without_sum + 2, blocks + 4, 32);
    ggml_get_type_traits(GGML_TYPE_Q8_0)->to_float(without_sum, values + done, 32);
  }
}

static void dequantize(ggml_type type, const void *blocks, float *values, int64_t count) {
  if (type == GGML_TYPE_Q8_K)
    dequantize_row_q8_K(blocks, values, count);
  else if (type == GGML_TYPE_Q8_1)
    dequantize_q8_1(static_cast<const char *>(blocks), values, count);
  else
    ggml_get_type_traits(type)->to_float(blocks, values, count);
}

static Sample with_floats(ggml_context *context, ggml_tensor *blocks) {
  ggml_tensor *floats = ggml_new_tensor_2d(context, GGML_TYPE_F32, blocks->ne[0], blocks->ne[1]);
  dequantize(blocks->type, blocks->data, static_cast<float *>(floats->data),
             ggml_nelements(blocks));
  return {blocks, floats};
}

// Those that need a grid take seconds to prepare it.
static bool needs_grid(ggml_type type) {
  const char *name = ggml_type_name(type);
  return std::strncmp(name, "iq", 2) == 0 && name[2] < '4';
}

static Sample quantized_sample(ggml_context *context, ggml_type type) {
  ggml_tensor *blocks = ggml_new_tensor_2d(context, type, 512, 3);
  std::vector<float> values(ggml_nelements(blocks));
  for (size_t i = 0; i < values.size(); i++)
    values[i] = 3 * std::sin(float(i)) * std::cos(i / 40.f) + 0.25f;
  if (needs_grid(type))
    std::memset(blocks->data, 0, ggml_nbytes(blocks));
  else
    quantize(blocks, values.data());
  return with_floats(context, blocks);
}

// Any bytes at all. Those of the later rows often make a scale zero, subnormal, infinite or NaN.
// There are enough for a scan to cut them into several parts.
static Sample random_sample(ggml_context *context, ggml_type type) {
  static const unsigned char EXTREMES[] = {0, 0, 1, 0x7c, 0x7f, 0x80, 0xfc, 0xff};
  ggml_tensor *blocks = ggml_new_tensor_2d(context, type, 4096, 20);
  auto *bytes = static_cast<unsigned char *>(blocks->data);
  std::mt19937 random(type);
  for (size_t i = 0, size = ggml_nbytes(blocks); i < size; i++)
    bytes[i] = i < size / 2 ? random() : EXTREMES[random() % sizeof EXTREMES];
  return with_floats(context, blocks);
}
