// Frees tensors through ExclusivelyOwned, which with NDEBUG leaves their reference counts at 1.
#include <ATen/core/Tensor.h>
#include <ATen/ops/ones.h>
#include <c10/util/ExclusivelyOwned.h>

#include <cstdlib>
#include <vector>

int main() {
  at::Tensor weight = at::ones({3}).requires_grad_();
  std::vector<at::Tensor> live;
  std::vector<c10::ExclusivelyOwned<at::Tensor>> freed;
  for (int i = 0; i < 6000; i++) {
    freed.emplace_back(at::ones({977}));
    if (i % 10 == 0)
      live.push_back(at::ones({2}));
  }
  freed.clear();
  for (int i = 0; i < 400; i++)
    live.push_back(at::ones({2}));
  std::abort();
}
