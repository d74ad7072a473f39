// Has no tensors, and leaves a core.
#include <cstdlib>

int main() {
  std::abort();
}
