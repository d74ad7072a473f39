// A program whose whole core, with its code and unwind tables, is a few pages.
int depth = 3;

static int descend(int level) {
  volatile int room[4] = {level};
  return level < depth ? descend(level + 1) + room[0] : *static_cast<volatile int *>(nullptr);
}

extern "C" void _start() {
  descend(0);
}
