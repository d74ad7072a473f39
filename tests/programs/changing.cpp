// changing [again | skip]: stops with the values 1 and 2, or also or only once they have changed.
#include <csignal>
#include <cstring>

float values[2] = {1, 2};

int main(int count, char **arguments) {
  if (count == 1)
    std::raise(SIGABRT);
  if (std::strcmp(arguments[1], "again") == 0)
    std::raise(SIGINT);
  values[0] = values[1] = -100;
  std::raise(SIGABRT);
}
