/* A program in C whose debug information has a graph's members, as that of a debug build of ggml
 * does. Its graph is a part of another, as a scheduler's are, so only those members explain it. */
#include <ggml.h>
#include <signal.h>

struct ggml_cgraph {
  struct ggml_tensor **nodes;
  int n_nodes;
};

static void scene(struct ggml_cgraph *part) {
  raise(SIGABRT);
}

int main(void) {
  struct ggml_context *context = ggml_init((struct ggml_init_params){.mem_size = 1 << 20});
  struct ggml_tensor *x = ggml_set_name(ggml_new_tensor_1d(context, GGML_TYPE_I32, 4), "x");
  struct ggml_tensor *copy = ggml_set_name(ggml_dup(context, x), "copy");
  struct ggml_tensor *nodes[] = {copy, ggml_set_name(ggml_cont(context, copy), "last")};
  scene(&(struct ggml_cgraph){.nodes = nodes, .n_nodes = 2});
}
