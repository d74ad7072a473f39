#include "expect.h"
#include "ggml_blocks.h"

#include <cmath>
#include <cstring>
#include <dlfcn.h>
#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml.h>
#include <string>

static void expect_floats(const char *name, ggml_tensor *t) {
  expect(name, {t->ne[1], t->ne[0]}, [&](auto i) {
    return *reinterpret_cast<float *>(static_cast<char *>(t->data) + i[0] * t->nb[1] +
                                      i[1] * t->nb[0]);
  });
}

static void expect_decoded(const char *name, ggml_tensor *t) {
  std::vector<float> row(t->ne[0]);
  expect(name, {t->ne[1], t->ne[0]}, [&](auto i) {
    ggml_get_type_traits(t->type)->to_float(static_cast<char *>(t->data) + i[0] * t->nb[1],
                                            row.data(), t->ne[0]);
    return row[i[1]];
  });
}

// Fills the two arrays, in one order, with each block type that the library has.
static int make_samples(Sample *quantized, Sample *noise) {
  ggml_context *context = ggml_init({1 << 24, nullptr, false});
  int count = 0;
  for (int number = 0; number < GGML_TYPE_COUNT; number++) {
    auto type = ggml_type(number);
    if (ggml_blck_size(type) <= 1)
      continue;
    quantized[count] = quantized_sample(context, type);
    if (!needs_grid(type)) {
      noise[count] = random_sample(context, type);
      auto *floats = static_cast<float *>(quantized[count].floats->data);
      expect(("quantized[" + std::to_string(count) + "].blocks").c_str(), {3, 512},
             [&](auto i) { return floats[512 * i[0] + i[1]]; });
    }
    count++;
  }
  return count;
}

// A layer whose weight has a NaN for the scale of its block at [2, 256].
struct Layer {
  ggml_tensor *weight, *out;
  ggml_cgraph *graph;
};

static Layer spoiled_layer(ggml_backend_t back_end) {
  ggml_context *context = ggml_init({1 << 20, nullptr, false});
  ggml_tensor *weight = ggml_set_name(quantized_sample(context, GGML_TYPE_Q4_K).blocks, "weight");
  ggml_tensor *x = ggml_set_name(quantized_sample(context, GGML_TYPE_Q8_0).floats, "x");
  ggml_fp16_t nan = ggml_fp32_to_fp16(NAN);
  std::memcpy(static_cast<char *>(weight->data) + 2 * weight->nb[1] + weight->nb[0], &nan, 2);
  ggml_tensor *product = ggml_set_name(ggml_mul_mat(context, weight, x), "product");
  ggml_tensor *square = ggml_set_name(ggml_sqr(context, product), "square");
  ggml_tensor *out = ggml_set_name(ggml_add(context, square, product), "out");
  ggml_cgraph *graph = ggml_new_graph_custom(context, 16, false);
  ggml_build_forward_expand(graph, ggml_set_name(ggml_sum(context, x), "total"));
  ggml_build_forward_expand(graph, out);
  ggml_backend_graph_compute(back_end, graph);
  return {weight, out, graph};
}

static void scene() {
  ggml_context *context = ggml_init({1 << 20, nullptr, false});
  float wave[3 * 256];
  for (int i = 0; i < 3 * 256; i++)
    wave[i] = 3 * std::sin(float(i));
  auto encode = [&](ggml_type type, int columns) {
    ggml_tensor *t = ggml_new_tensor_2d(context, type, columns, 3);
    ggml_quantize_chunk(type, wave, t->data, 0, 3, columns, nullptr);
    return t;
  };
  ggml_tensor *floats = ggml_set_name(encode(GGML_TYPE_F32, 4), "blk.0.\033[31mweight");
  ggml_tensor *turned = ggml_transpose(context, floats);
  ggml_tensor *window = ggml_view_2d(context, floats, 2, 2, floats->nb[1], 5 * sizeof(float));
  ggml_tensor *halves = encode(GGML_TYPE_F16, 4), *bfloats = encode(GGML_TYPE_BF16, 4);
  ggml_tensor *q8 = encode(GGML_TYPE_Q8_0, 64), *q4 = encode(GGML_TYPE_Q4_0, 64);
  ggml_tensor *q4_rows = ggml_view_2d(context, q4, 32, 2, q4->nb[1], q4->nb[1] + q4->nb[0]);
  ggml_tensor *q6 = encode(GGML_TYPE_Q6_K, 256), *q8_turned = ggml_transpose(context, q8);
  // Its rows are one block long, so its strides do not show that the blocks have been moved.
  ggml_tensor *q4_cube = ggml_new_tensor_3d(context, GGML_TYPE_Q4_0, 32, 32, 2);
  ggml_tensor *q4_permuted = ggml_permute(context, q4_cube, 2, 0, 1, 3);
  expect_floats("floats", floats), expect_floats("turned", turned), expect_floats("window", window);
  expect_decoded("halves", halves), expect_decoded("bfloats", bfloats), expect_decoded("q8", q8);
  expect_decoded("q4", q4), expect_decoded("q4_rows", q4_rows), expect_decoded("q6", q6);
  Sample quantized[GGML_TYPE_COUNT] = {}, noise[GGML_TYPE_COUNT] = {};
  int sample_count = make_samples(quantized, noise);

  ggml_context *planning = ggml_init({1 << 20, nullptr, true});
  ggml_tensor *in_buffer = ggml_new_tensor_2d(planning, GGML_TYPE_F32, 4, 2);
  ggml_backend_alloc_ctx_tensors_from_buft(planning, ggml_backend_cpu_buffer_type());
  ggml_backend_tensor_set(in_buffer, wave, 0, ggml_nbytes(in_buffer));
  expect_floats("in_buffer", in_buffer);

  // The CPU back end's other kind of buffer holds the elements in an order of its own.
  ggml_tensor *repacked = ggml_new_tensor_2d(planning, GGML_TYPE_Q4_0, 64, 8);
  ggml_backend_load_all_from_path(BACK_ENDS);
  ggml_backend_dev_t cpu = ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU);
  auto others =
      reinterpret_cast<ggml_backend_dev_get_extra_bufts_t>(ggml_backend_reg_get_proc_address(
          ggml_backend_dev_backend_reg(cpu), "ggml_backend_dev_get_extra_bufts"));
  ggml_backend_alloc_ctx_tensors_from_buft(planning, *others(cpu));

  // A buffer belongs to the back end in whose library its type's first function is.
  static void *cuda_type[16];
  std::memcpy(cuda_type, ggml_backend_cpu_buffer_type(), 8 * sizeof(void *));
  cuda_type[0] = dlsym(dlopen(NAMED_AS_CUDA, RTLD_NOW), "name_of_type");
  ggml_tensor *on_gpu = ggml_new_tensor_2d(planning, GGML_TYPE_F32, 2, 2);
  ggml_backend_alloc_ctx_tensors_from_buft(planning,
                                           reinterpret_cast<ggml_backend_buffer_type_t>(cuda_type));
  ggml_tensor *planned = ggml_add(planning, in_buffer, in_buffer);

  // The allocator gives the first three of these one place, and keeps the outputs apart.
  ggml_context *graphing = ggml_init({1 << 22, nullptr, true});
  ggml_tensor *doubled = ggml_scale(graphing, in_buffer, 2);
  ggml_tensor *doubled_row = ggml_view_1d(graphing, doubled, 4, 0);
  ggml_tensor *kept = ggml_scale(graphing, ggml_scale(graphing, doubled, 3), 5);
  ggml_tensor *result = ggml_scale(graphing, kept, 7);
  ggml_set_output(kept), ggml_set_output(result);
  ggml_cgraph *graph = ggml_new_graph(graphing);
  ggml_build_forward_expand(graph, result);
  ggml_gallocr_alloc_graph(ggml_gallocr_new(ggml_backend_cpu_buffer_type()), graph);
  ggml_backend_view_init(doubled_row);
  ggml_backend_graph_compute(ggml_backend_dev_init(cpu, nullptr), graph);
  expect("kept", {2, 4}, [&](auto i) { return wave[4 * i[0] + i[1]] * 2 * 3 * 5; });
  expect("result", {2, 4}, [&](auto i) { return wave[4 * i[0] + i[1]] * 2 * 3 * 5 * 7; });

  Layer layer = spoiled_layer(ggml_backend_dev_init(cpu, nullptr));
  ggml_tensor *unread =
      ggml_mul_mat(planning, ggml_new_tensor_2d(context, GGML_TYPE_IQ2_XS, 256, 2), q6);
  unread->src[3] = on_gpu;
  ggml_tensor *looped = ggml_sqr(context, ggml_sqr(context, floats));
  looped->src[0]->src[0] = looped;
  looped->src[1] = reinterpret_cast<ggml_tensor *>(8);
  ggml_cgraph *empty_graph = ggml_new_graph(graphing);
  auto *unconstructed_graph = reinterpret_cast<ggml_cgraph *>(&garbage<ggml_tensor>());
  auto &unconstructed = garbage<ggml_tensor>();
  std::raise(SIGABRT);
}
