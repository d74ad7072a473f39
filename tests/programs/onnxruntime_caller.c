/* A frame whose debug information is C's. */
#include <onnxruntime_c_api.h>

#include <signal.h>

void in_c(const OrtValue *input, OrtValue *output, const OrtValue *const *inputs) {
  raise(SIGABRT);
}
