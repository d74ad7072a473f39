// With -O2, `digits` is optimized out, and so has no address.
#include <ATen/core/Tensor.h>
#include <ATen/ops/ones.h>

#include <csignal>
#include <cstdio>

at::Tensor ones;

// By the time of the signal, `given` is known only as a value that its register once had.
void lose(const at::Tensor &given) {
  std::raise(given.defined() ? SIGABRT : 0);
  std::fflush(nullptr);
}

void (*volatile call)(const at::Tensor &) = lose;
at::Tensor *volatile argument = &ones;

int main() {
  const char digits[] = "23";
  ones = at::ones({digits[0] - '0', digits[1] - '0'});
  call(*argument);
  return int(ones.dim());
}
