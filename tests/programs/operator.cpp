// A program with no Python, which crashes with the types of real operator code in scope.
#include <ATen/core/List.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/ones.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <torch/csrc/autograd/custom_function.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#if __has_include(<c10/util/Float8_e4m3fn.h>)
#include <c10/util/Float8_e4m3fn.h>
#include <c10/util/Float8_e5m2.h>
#endif

using Optional = decltype(c10::IValue().toOptional<at::Tensor>());
using Activation = at::Tensor;

struct Layer {
  at::Tensor weight;
  int width;
  std::vector<at::Tensor> history;
};

struct Twice : torch::autograd::Function<Twice> {
  static at::Tensor forward(torch::autograd::AutogradContext *, const at::Tensor &x) {
    return x.mul(2);
  }
  static torch::autograd::variable_list backward(torch::autograd::AutogradContext *,
                                                 torch::autograd::variable_list grads) {
    return grads;
  }
};

at::Tensor global_tensor;
int calls = 0;

int count_call() {
  return ++calls;
}

static at::Tensor ramp(at::IntArrayRef shape) {
  return at::arange(c10::multiply_integers(shape), at::kFloat).view(shape);
}

// Readable host memory full of 42s, which the tensor says is on another device.
static at::Tensor tagged(c10::Device device, c10::DispatchKey key) {
  static float host[4] = {42, 42, 42, 42};
  c10::Storage storage({}, sizeof host, c10::DataPtr(host, device));
  auto tensor = at::detail::make_tensor<c10::TensorImpl>(
      std::move(storage), c10::DispatchKeySet(key), caffe2::TypeMeta::Make<float>());
  tensor.unsafeGetTensorImpl()->set_sizes_contiguous({2, 2});
  return tensor;
}

// Everything else is allocated first, so that nothing takes the place of what is freed.
static void free_in_place(at::Tensor &tensor) {
  c10::raw::intrusive_ptr::decref(tensor.unsafeGetTensorImpl());
}

static void crash(const at::Tensor &input, at::Tensor by_value, at::IntArrayRef stride) {
  volatile int written = static_cast<int>(stride.size());
  if (std::getenv("WAIT_FOR_DEBUGGER")) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    write(STDOUT_FILENO, "\n", 1);
    pause();
  }
  if (written)
    __builtin_trap();
  by_value.reset(); // a later use keeps clang from dropping the argument
}

static void kernel(const at::Tensor &input, const std::vector<at::Tensor> &outputs) {
  at::Tensor local = ramp({2, 2}), undefined, source = ramp({1}), moved = std::move(source);
  Activation aliased = local;
  at::TensorBase base = local;
  const at::Tensor *pointer = &local, *null = nullptr;
  c10::TensorImpl *impl = local.unsafeGetTensorImpl();
  Layer layer{ramp({1000, 16}), 16, {local, input}};
  auto shared = std::make_shared<Layer>(layer);
  auto unique = std::make_unique<Layer>(layer);
  std::vector<Layer> layers{layer, layer};
  at::Tensor pair[2] = {local, input};
  std::array<at::Tensor, 2> array{input, local};
  at::Tensor custom = Twice::apply(ramp({2}).requires_grad_());
  at::Tensor summarized = ramp({64, 32});
  summarized.data_ptr<float>()[1000] = NAN;
  summarized.data_ptr<float>()[1001] = summarized.data_ptr<float>()[1002] = INFINITY;
  int one = 1;

  Optional bias = local, no_bias;
  at::OptionalTensorRef borrowed(local), not_borrowed;
  auto lent = c10::MaybeOwned<at::Tensor>::borrowed(local);
  auto owned = c10::MaybeOwned<at::Tensor>::owned(ramp({3}));
  at::TensorList tensor_list = outputs;
  c10::List<at::Tensor> list({local, input});
  c10::List<Optional> indices({bias, no_bias});
  c10::IValue boxed = local, boxed_int = 7, boxed_real = 0.1, boxed_bool = true, boxed_none,
              boxed_text = "a\x1b[b", boxed_list = std::vector<int64_t>{4, 5},
              boxed_tuple = std::make_tuple(1, local), boxed_device = c10::Device("cuda:1"),
              boxed_complex = c10::complex<double>(1, -2);
  std::vector<c10::IValue> stack{boxed_int, boxed};

  auto accessor = input.accessor<float, 2>();
  auto packed = input.packed_accessor32<float, 2>();
  // A GPU driver reserves device addresses like this, and ptrace reads them as zeros.
  auto *reserved =
      static_cast<float *>(mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  at::PackedTensorAccessor64<float, 2> device_accessor(reserved, input.sizes().data(),
                                                       input.strides().data());
  const float *data = input.data_ptr<float>();

  at::IntArrayRef sizes = input.sizes(), no_sizes;
  c10::SymInt sym = 12;
  c10::SymIntArrayRef sym_sizes = input.sym_sizes();
  at::DimVector dims{1, 2, 3, 4, 5, 6, 7};
  at::Scalar alpha = 2.5, count = 3, flag = false, phase = c10::complex<double>(0, 1);
  at::ScalarType dtype = at::kBFloat16;
  caffe2::TypeMeta meta = input.dtype();
  at::Device device("cuda:3"), host("cpu");
  at::TensorOptions options = at::TensorOptions()
                                  .dtype(at::kHalf)
                                  .device(device)
                                  .layout(at::kSparse)
                                  .requires_grad(true)
                                  .memory_format(at::MemoryFormat::ChannelsLast3d);
  c10::DispatchKeySet keys = input.key_set();
  std::string keys_text = c10::toString(keys);
  const char *expected_keys = keys_text.c_str();
  at::Half half = 1.5F;
  at::BFloat16 brain = -0.25F;
  c10::complex<float> complex(1.5F, 2);
#if __has_include(<c10/util/Float8_e4m3fn.h>)
  c10::Float8_e4m3fn e4m3 = 448.0F;
  c10::Float8_e5m2 e5m2 = -3.0F;
#endif

  at::Tensor cuda = tagged({c10::kCUDA, 1}, c10::DispatchKey::CUDA),
             hip = tagged({c10::kHIP, 0}, c10::DispatchKey::HIP),
             xpu = tagged({c10::kXPU, 0}, c10::DispatchKey::XPU),
             mps = tagged({c10::kMPS, 0}, c10::DispatchKey::MPS),
             other = tagged({c10::DeviceType::PrivateUse1, 0}, c10::DispatchKey::PrivateUse1);

  alignas(at::Tensor) static char noise[sizeof(at::IntArrayRef)];
  std::memset(noise, 0xa5, sizeof noise);
  auto &unconstructed = *reinterpret_cast<at::Tensor *>(noise);
  auto &unconstructed_sizes = *reinterpret_cast<at::IntArrayRef *>(noise);
  std::vector<void (*)()> callbacks(64,
                                    std::abort); // a core leaves out the code that they point to
  auto *reused = reinterpret_cast<c10::TensorImpl *>(callbacks.data());
  std::array<at::Tensor, 64> freed;
  for (auto &tensor : freed)
    tensor = at::ones({5});
  at::Tensor argument = local;
  for (auto &tensor : freed)
    free_in_place(tensor);
  crash(input, argument, sizes);
}

int main() {
  global_tensor = ramp({3});
  kernel(ramp({2, 3}), {ramp({1}), ramp({2}), ramp({3})});
}
