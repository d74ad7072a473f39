// A loop whose tensor goes bad on the fourth of six passes, and raw memory beside it.
#include <ATen/ops/zeros.h>

#include <cmath>
#include <vector>

static void step(const at::Tensor &state, int pass) {
  volatile int seen = pass; // the traced line
}

static void finish(const float *out, const void *bytes, int rows, at::IntArrayRef sizes) {
  short grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  std::vector<double> weights{0.5, 1.5, 2.5};
  double limit = 2.5;
  __builtin_trap();
}

int main() {
  at::Tensor state = at::zeros({2});
  for (int pass = 1; pass <= 6; pass++) {
    state.data_ptr<float>()[1] = pass == 4 ? NAN : static_cast<float>(pass);
    step(state, pass);
  }
  std::vector<float> out{0, 1, 2, 3, 4, 5};
  std::vector<at::Half> halves{1.5F, -2.0F};
  finish(out.data(), halves.data(), 2, {2, 3});
}
