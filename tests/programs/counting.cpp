// Changes a tensor with plain stores, which GDB can record, then waits for as long as it is told.
#include <ATen/core/Tensor.h>
#include <ATen/ops/ones.h>

#include <unistd.h>

at::Tensor ones = at::ones({2});

static void count(float *data) {
  data[0] = 2;
  data[0] = 3;
}

int main(int arguments, char **) {
  count(ones.data_ptr<float>());
  while (arguments > 1)
    pause();
}
