// Leaves a core that has 1 GiB of normally distributed floats at 0x100000000.
#include <cstdlib>
#include <random>
#include <sys/mman.h>

int main() {
  constexpr size_t bytes = 1 << 30;
  auto *values = static_cast<float *>(mmap(reinterpret_cast<void *>(0x100000000), bytes,
                                           PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
  std::minstd_rand generator;
  std::normal_distribution<float> normal;
  for (size_t i = 0; i < bytes / sizeof *values; i++)
    values[i] = normal(generator);
  std::abort();
}
