/* A frame whose debug information is C's. */
#include <signal.h>

typedef struct OrtValue OrtValue; /* all that ONNX Runtime's header says of it */

void in_c(const OrtValue *input, OrtValue *output, const OrtValue *const *inputs);

void in_c(const OrtValue *input, OrtValue *output, const OrtValue *const *inputs) {
  (void)input;
  (void)output;
  (void)inputs;
  raise(SIGABRT);
}
