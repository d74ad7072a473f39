// Frees tensors through ExclusivelyOwned, which with NDEBUG leaves their reference counts at 1.
#include <ATen/core/Tensor.h>
#include <ATen/ops/ones.h>
#include <c10/util/ExclusivelyOwned.h>

#include <cstdlib>
#include <vector>

// Whether a freed tensor's parts are reused, and for what, depends on the allocator. This leaves
// the worst case for certain: all its parts are a live tensor's, but for one that holds other data.
static void leave_remains(const at::Tensor &tensor, const void *reused_part) {
  static const std::vector<uintptr_t> other_data(64, 1);
  const size_t count = sizeof(c10::TensorImpl) / sizeof(void *);
  auto *words = reinterpret_cast<const void **>(tensor.unsafeGetTensorImpl());
  // Nothing reads them, so only volatile keeps a compiler from dropping the stores.
  const void *volatile *remains = new const void *[count];
  for (size_t i = 0; i < count; i++)
    remains[i] = words[i] == reused_part ? other_data.data() : words[i];
}

int main() {
  at::Tensor weight = at::ones({3}).requires_grad_();
  leave_remains(weight, weight.storage().unsafeGetStorageImpl());
  leave_remains(weight, weight.unsafeGetTensorImpl()->autograd_meta());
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
