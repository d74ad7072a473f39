// Gives a debugger a C++ frame in which a Python program's tensors are variables.
#include <ATen/core/TensorBody.h>

#include <csignal>

// For the benchmark to print.
int integers[10000];
struct Point {
  short x, y;
} structs[10000];

static void hold(const at::Tensor *tensors, int signal) {
  volatile int one = 1; // a variable for index expressions
  std::raise(signal);
}

extern "C" void enter(const at::Tensor *tensors, int signal) {
  hold(tensors, signal);
}
