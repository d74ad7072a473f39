// A small program with a bug: one label is out of range, and the loss reads through it.
#include <ATen/core/Tensor.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/linspace.h>

static float total_loss(const at::Tensor &logits, const at::Tensor &labels) {
  const float *scores = logits.data_ptr<float>();
  float loss = 0;
  for (int64_t row = 0; row < logits.size(0); row++)
    loss -= scores[row * logits.size(1) + labels.data_ptr<int64_t>()[row]];
  return loss;
}

int main() {
  at::Tensor weight = at::linspace(-1, 1, 12).view({3, 4}).requires_grad_();
  at::Tensor logits = weight.log_softmax(1);
  at::Tensor labels = at::arange(3, at::kLong);
  labels.data_ptr<int64_t>()[2] = int64_t{1} << 40;
  return total_loss(logits, labels) > 0;
}
