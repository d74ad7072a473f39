// Stands in for libggml-cuda.so, which makes no buffer without a GPU. Like that, it returns the
// name of its buffers' type from a std::string.
#include <string>

static std::string name = "CUDA0";

extern "C" const char *name_of_type() {
  return name.c_str();
}
