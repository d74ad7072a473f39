// A program that has Python in it, and is not named like it.
#include <Python.h>

int main(int count, char **arguments) {
  return Py_BytesMain(count, arguments);
}
