// A program that has Python in it, and is not named like it.
#include <Python.h>

// Python has a variable of each name too.
int exported[2] = {1, 2};
static int unexported[2] = {3, 4};

int main(int count, char **arguments) {
  int local[2] = {5, 6};
  return Py_BytesMain(count, arguments);
}
