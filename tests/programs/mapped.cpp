// mapped FILE ENDING: fills a private mapping of FILE with sevens, then dies in the given way.
#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

constexpr int QUARTER = 1 << 18,
              COUNT = 4 * QUARTER; // a quarter is the most that gcore reads at once

struct Span {
  float *values;
  int count;
};

float *mapped, *anonymous, *shared;
Span whole;

static float *map(int protection, int flags, int file) {
  return static_cast<float *>(mmap(nullptr, COUNT * sizeof(float), protection, flags, file, 0));
}

int main(int, char **arguments) {
  std::string ending = arguments[2];
  int file = open(arguments[1], O_RDWR | O_CREAT | O_TRUNC, 0600);
  ftruncate(file, COUNT * sizeof(float));
  mapped = map(PROT_READ | PROT_WRITE, MAP_PRIVATE, file);
  whole = {mapped, COUNT};
  std::fill_n(mapped, COUNT, 7.0F);
  anonymous = map(PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  shared = map(PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1);
  anonymous[0] = shared[0] = 1;
  if (ending == "zeroed")
    std::fill_n(mapped + 2 * QUARTER, 2 * QUARTER, 0.0F);
  else
    ftruncate(file, (2 * QUARTER + 1024) * sizeof(float));
  if (ending == "bus")
    return int(mapped[COUNT - 1]);
  std::raise(SIGABRT);
}
