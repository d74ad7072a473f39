// Waits uninterruptibly, as a thread in a driver does, until a line comes in. Then it says so.
#include <cstdio>
#include <unistd.h>

int data[20000];

int main() {
  std::printf("%p\n", static_cast<void *>(data));
  std::fflush(stdout);
  char line;
  if (vfork() == 0)
    _exit(read(0, &line, 1) != 1);
  std::puts("it went on");
}
