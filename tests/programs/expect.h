// Records what a library itself says of a variable: a line of name, shape and values.
#pragma once
#include <csignal>
#include <cstdio>
#include <cstring>
#include <vector>

static const char *expectations_path;
static FILE *expectations;

// `at` takes an index, and gives the element there.
template <class At> void expect(const char *name, std::vector<long> shape, At at) {
  std::fprintf(expectations, "%s\t[", name);
  long count = 1;
  for (size_t d = 0; d < shape.size(); count *= shape[d++])
    std::fprintf(expectations, "%s%ld", d ? "," : "", shape[d]);
  std::fprintf(expectations, "]\t[");
  for (long position = 0; position < count; position++) {
    std::vector<long> index(shape.size());
    for (long d = long(shape.size()) - 1, rest = position; d >= 0; rest /= shape[d--])
      index[d] = rest % shape[d];
    std::fprintf(expectations, "%s%g", position ? "," : "", double(at(index)));
  }
  std::fprintf(expectations, "]\n");
  std::fflush(expectations);
}

// Storage that looks like an object whose constructor has not run.
template <class T> T &garbage() {
  long *words = new long[sizeof(T) / sizeof(long) + 3];
  for (size_t i = 0; i < sizeof(T) / sizeof(long) + 3; i++)
    words[i] = i % 3 == 0 ? 0x7e57ab1e5000 : i % 3 == 1 ? 4548238440 : 3481942498;
  return *reinterpret_cast<T *>(words);
}

static void scene();

int main(int, char **arguments) {
  expectations_path = arguments[1];
  expectations = std::fopen(expectations_path, "w");
  scene();
}
