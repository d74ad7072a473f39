// A 32-bit x86 program that waits. It needs no library, so any g++ for x86-64 builds it.
extern "C" void _start() {
  enum { PAUSE = 29 };
  while (true)
    asm volatile("int $0x80" : : "a"(PAUSE));
}
