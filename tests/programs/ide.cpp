// Locals for a variables pane, and two places to stop.
#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>
#include <ATen/ops/arange.h>
#include <torch/nn/modules/linear.h>

#include <cstring>

int main() {
  at::Tensor small = at::arange(6, at::kFloat).reshape({2, 3}).clone();
  at::Tensor huge = small[1][2].expand({1000000000});
  at::Tensor weight = small.clone().requires_grad_(), undefined;
  weight.mutable_grad() = small[0].expand({2, 3});
  at::Tensor pair[] = {small, huge};
  at::TensorList list = pair;
  c10::Dict<std::string, at::Tensor> dict;
  dict.insert("key", small);
  torch::nn::Linear layer(3, 2);
  layer->weight.set_data(small.clone());
  const at::Tensor &reference = small;
  alignas(8) char bytes[8];
  std::memset(bytes, 0xa5, sizeof bytes);
  const at::Tensor &uninitialised = *reinterpret_cast<at::Tensor *>(bytes);
  small.data_ptr<float>()[4] = 40; // first stop
  return 0;                        // second stop
}
