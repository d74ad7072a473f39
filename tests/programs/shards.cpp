// shards HOW FILE: has one tensor, [0, 1, 2], maps files in the given way, and aborts.
#include <ATen/ops/arange.h>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

const float *mapped;
// What a freed tensor may leave: its fields, after a word that happens to point at what a core
// leaves out, which is a file or memory that was never written.
const void *leftover[sizeof(c10::TensorImpl) / sizeof(void *)];

static const float *map_whole(const char *path, int flags) {
  int file = open(path, O_RDONLY);
  void *start = mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ, flags, file, 0);
  close(file);
  return static_cast<const float *>(start);
}

int main(int, char **arguments) {
  std::string how = arguments[1];
  at::Tensor tensor = at::arange(3.0);
  Dl_info c10;
  dladdr(dlsym(RTLD_DEFAULT, "_ZN3c108free_cpuEPv"), &c10);
  if (how == "twice")
    map_whole(c10.dli_fname, MAP_PRIVATE);
  else if (how == "replace")
    rename(arguments[2], c10.dli_fname);
  else
    for (int i = 0; i < (how == "many" ? 20000 : 1); i++)
      mapped = map_whole(arguments[2], MAP_SHARED);
  // The vtable pointer is not copied: a whole copy could reach the stack through vector registers.
  auto *words = reinterpret_cast<const void **>(tensor.unsafeGetTensorImpl());
  std::memcpy(leftover + 1, words + 1, sizeof leftover - sizeof *leftover);
  void *unwritten = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  leftover[0] = (mapped ? mapped : static_cast<float *>(unwritten)) + 4;
  std::raise(SIGABRT);
}
