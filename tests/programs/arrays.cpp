// Gives a debugger NumPy's arrays as an extension sees them, and a tensor that NumPy exported.
#include <Python.h>
#include <csignal>
#include <dlpack/dlpack.h>
#include <numpy/ndarraytypes.h>

extern "C" void scene(PyObject **objects, DLManagedTensor *exported) {
  PyArrayObject *array = reinterpret_cast<PyArrayObject *>(objects[0]);
  std::raise(SIGABRT);
}
