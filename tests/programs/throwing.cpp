// Ends by an exception that nothing catches, or by abort, after it has dealt with another.
#include <cstdlib>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>

int main(int, char **arguments) {
  std::string how = arguments[1];
  std::exception_ptr kept;
  try {
    throw std::runtime_error("the first");
  } catch (const std::exception &) {
    kept = std::current_exception();
  }
  if (how == "plain")
    throw std::out_of_range("the second");
  if (how == "again")
    std::rethrow_exception(kept);
  if (how == "other")
    throw std::bad_alloc();
  std::abort();
}
