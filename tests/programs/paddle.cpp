#include "expect.h"

#include <ATen/core/TensorBody.h> // Paddle's own
#include <paddle/phi/api/include/api.h>
#include <paddle/phi/core/dense_tensor.h>

namespace ops = paddle::experimental;

void *from_python;

template <class T> void expect_plane(const char *name, const paddle::Tensor &t) {
  expect(name, {t.dims()[0], t.dims()[1]},
         [&](auto i) { return t.data<T>()[i[0] * t.strides()[0] + i[1] * t.strides()[1]]; });
}

static void scene() {
  paddle::Tensor floats = ops::full({3, 4}, 0, phi::DataType::FLOAT32, phi::CPUPlace());
  for (int i = 0; i < 12; i++)
    floats.data<float>()[i] = float(i) / 2;
  floats.set_name("linear_0.w_0");
  paddle::Tensor longs = ops::cast(floats, phi::DataType::INT64);
  paddle::Tensor halves = ops::cast(floats, phi::DataType::FLOAT16);
  paddle::Tensor bfloats = ops::cast(floats, phi::DataType::BFLOAT16);
  paddle::Tensor flags = ops::cast(floats, phi::DataType::BOOL);
  paddle::Tensor turned = ops::transpose(floats, {1, 0}), rows = floats.slice(1, 3);
  paddle::Tensor batch = ops::cast(floats, phi::DataType::FLOAT64), undefined;
  auto *dense = static_cast<phi::DenseTensor *>(batch.impl().get());
  dense->set_lod({{0, 1, 3}});
  at::Tensor namesake(floats);
  void *object = from_python;
  expect("(object)", {1, 2}, [](auto i) { return 1.5 + i[1]; });
  expect_plane<float>("floats", floats), expect_plane<int64_t>("longs", longs);
  expect_plane<phi::dtype::float16>("halves", halves), expect_plane<bool>("flags", flags);
  expect_plane<phi::dtype::bfloat16>("bfloats", bfloats), expect_plane<float>("turned", turned);
  expect_plane<float>("rows", rows), expect_plane<double>("dense", batch);
  expect_plane<float>("namesake", floats);
  phi::DenseTensor unallocated;
  unallocated.Resize({2, 2});
  auto &unconstructed = garbage<paddle::Tensor>();
  auto &unconstructed_dense = garbage<phi::DenseTensor>();
  std::raise(SIGABRT);
}
