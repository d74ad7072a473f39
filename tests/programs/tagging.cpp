// An allocator for aarch64 that puts a tag into each pointer's top byte, as HWASan and glibc's
// memory tagging do. It is loaded with LD_PRELOAD.
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <sys/prctl.h>

extern "C" {
void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);
}

static void *with_tag(void *pointer) {
  // Until it is told, the kernel refuses tagged pointers.
  static bool may_tag;
  static unsigned count;
  if (!may_tag)
    may_tag = prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE, 0, 0, 0) == 0;
  uintptr_t tag = count++ % 255 + 1;
  return pointer ? reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(pointer) | tag << 56)
                 : nullptr;
}

static void *without_tag(void *pointer) {
  return reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(pointer) << 8 >> 8);
}

extern "C" {
void *malloc(size_t size) {
  return with_tag(__libc_malloc(size));
}

void *calloc(size_t count, size_t size) {
  return with_tag(__libc_calloc(count, size));
}

void *realloc(void *old, size_t size) {
  return with_tag(__libc_realloc(without_tag(old), size));
}

int posix_memalign(void **result, size_t alignment, size_t size) {
  *result = with_tag(__libc_memalign(alignment, size));
  return *result ? 0 : ENOMEM;
}

void free(void *pointer) {
  __libc_free(without_tag(pointer));
}
}
