// The least that holds a tensor. It compiles quickly, and leaves most types incomplete.
#include <ATen/ops/ones.h>

int main() {
  at::Tensor ones = at::ones({2});
  __builtin_trap();
}
