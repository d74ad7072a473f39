// With -O2, `digits` is optimized out, and so has no address.
#include <ATen/core/Tensor.h>
#include <ATen/ops/ones.h>

#include <csignal>

at::Tensor ones;

int main() {
  const char digits[] = "23";
  ones = at::ones({digits[0] - '0', digits[1] - '0'});
  std::raise(SIGABRT);
  return int(ones.dim());
}
