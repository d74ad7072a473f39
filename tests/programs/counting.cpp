// Changes a tensor with plain stores, which GDB can record, then waits for as long as it is told.
#include <ATen/core/Tensor.h>
#include <ATen/ops/ones.h>

#include <unistd.h>

at::Tensor ones = at::ones({2});

// Stepping back over a float would restore a vector register, which GDB 13 cannot write on a
// processor with AMX. So the floats are stored as their bits.
static void count(uint32_t *data) {
  data[0] = 0x40000000; // 2.0
  data[0] = 0x40400000; // 3.0
}

int main(int arguments, char **) {
  count(static_cast<uint32_t *>(ones.data_ptr()));
  while (arguments > 1)
    pause();
}
