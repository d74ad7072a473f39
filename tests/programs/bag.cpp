// Custom operators as users write them. Built as a library for Python, or with -DBOXED as a program
// that calls one through a stack of IValues.
#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/zeros.h>
#include <torch/library.h>

#include <cmath>

// It trusts its indices.
at::Tensor bag(const at::Tensor &table, const at::Tensor &ids, double scale) {
  at::Tensor sums = at::zeros({table.size(1)});
  const float *rows = table.data_ptr<float>();
  const int64_t *positions = ids.data_ptr<int64_t>();
  float *out = sums.data_ptr<float>();
  int64_t width = table.size(1);
  for (int64_t i = 0; i < ids.numel(); i++)
    for (int64_t column = 0; column < width; column++)
      out[column] += static_cast<float>(scale) * rows[positions[i] * width + column];
  return sums;
}

// Taking a tensor by value moves it off the stack. It makes NaNs with no operator of PyTorch's.
at::Tensor root(at::Tensor values, std::vector<int64_t> unused) {
  (void)unused;
  at::Tensor roots = at::zeros(values.sizes());
  for (int64_t i = 0; i < values.numel(); i++)
    roots.data_ptr<float>()[i] = std::sqrt(values.data_ptr<float>()[i]);
  return roots;
}

// It takes every tensor for contiguous.
double last(const at::Tensor &values) {
  return values.data_ptr<float>()[values.numel() - 1];
}

extern "C" bool last_of(const at::Tensor *values) {
  const float *data = values->data_ptr<float>();
  return data[values->numel() - 1] > 0 && values->dim() > 0;
}

TORCH_LIBRARY(my, library) {
  library.def("last(Tensor values) -> float", &last);
  library.def("bag(Tensor table, Tensor ids, float scale=1.5) -> Tensor", &bag);
  library.def("root(Tensor values, int[] unused) -> Tensor", &root);
}

#ifdef BOXED
int main(int count, char **) {
  if (count > 1) // the shapes do not fit, and nothing catches that
    at::ones({2, 3}).mm(at::ones({4, 5}));
  at::ones({2}).neg().log();
  at::Tensor ids = at::zeros({8}, at::kLong);
  ids.data_ptr<int64_t>()[5] = int64_t{1} << 33;
  std::vector<c10::IValue> stack = {at::ones({10, 4}), ids, 0.5};
  c10::Dispatcher::singleton().findSchemaOrThrow("my::bag", "").callBoxed(&stack);
}
#endif
