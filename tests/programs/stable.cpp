// The handles of the stable ABI and of AOTInductor. Only the stable ABI's own functions are called.
#include "expect.h"

#include <torch/csrc/inductor/aoti_runtime/arrayref_tensor.h>
#include <torch/csrc/inductor/aoti_runtime/utils.h>
#include <torch/csrc/stable/tensor.h>

#include <optional>

using torch::aot_inductor::ArrayRefTensor;
using torch::aot_inductor::ConstantHandle;
using torch::aot_inductor::MiniArrayRef;
using torch::aot_inductor::RAIIAtenTensorHandle;
using torch::headeronly::HeaderOnlyArrayRef;
using torch::stable::Tensor;

static float ramp[13] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
static int64_t SIZES[] = {2, 3}, STRIDES[] = {1, 3}, ROW_MAJOR[] = {3, 1};

static AtenTensorHandle make(int offset) {
  AtenTensorHandle handle;
  aoti_torch_create_tensor_from_blob(ramp + offset, 2, SIZES, STRIDES, 0,
                                     aoti_torch_dtype_float32(), aoti_torch_device_type_cpu(), 0,
                                     &handle);
  return handle;
}

static void expect_handle(const char *name, AtenTensorHandle handle) {
  int64_t *sizes, *strides;
  void *data;
  aoti_torch_get_sizes(handle, &sizes);
  aoti_torch_get_strides(handle, &strides);
  aoti_torch_get_data_ptr(handle, &data);
  expect(name, {sizes[0], sizes[1]},
         [&](auto i) { return static_cast<float *>(data)[i[0] * strides[0] + i[1] * strides[1]]; });
}

static void scene() {
  Tensor tensor(make(0)), undefined, moved_from(make(0));
  Tensor moved = std::move(moved_from);
  AtenTensorHandle handle = make(1), null_handle = nullptr;
  RAIIAtenTensorHandle owning(make(2)), released(make(0));
  released.release();
  ConstantHandle constant(make(3));
  std::optional<Tensor> present = Tensor(make(4)), absent;
  expect_handle("tensor", tensor.get()), expect_handle("handle", handle);
  expect_handle("owning", owning.get()), expect_handle("constant", constant.get());
  expect_handle("present", present->get());

  std::vector<Tensor> tensors{tensor, *present};
  HeaderOnlyArrayRef<Tensor> tensor_list(tensors);
  std::vector<AtenTensorHandle> handles{handle, make(5)};
  AtenTensorHandle *input_handles = handles.data();
  std::vector<RAIIAtenTensorHandle> inputs;
  inputs.emplace_back(make(0));
  inputs.emplace_back(make(1));
  expect_handle("tensors[1]", tensors[1].get()),
      expect_handle("tensor_list[1]", tensor_list[1].get());
  expect_handle("input_handles[1]", handles[1]), expect_handle("inputs[1]", inputs[1].get());

  uint64_t boxed = reinterpret_cast<uint64_t>(handle); // as a StableIValue has it
  expect_handle("(AtenTensorHandle)boxed", handle);
  C10IValueHandle ivalue;
  aoti_torch_tensor_to_ivalue(make(2), &ivalue);
  expect_handle("ivalue", owning.get());

  auto sizes = tensor.sizes();
  HeaderOnlyArrayRef<float> reals(ramp + 5, 3);
  expect("reals", {3}, [&](auto i) { return reals[i[0]]; });
  ArrayRefTensor<float> on_stack(MiniArrayRef<float>(ramp + 2, 6), SIZES, ROW_MAJOR,
                                 aoti_torch_device_type_cpu(), 0);
  ArrayRefTensor<float> on_gpu(MiniArrayRef<float>(ramp, 6), SIZES, ROW_MAJOR,
                               aoti_torch_device_type_cuda(), 1);
  expect_handle("on_stack", on_stack.expensiveCopyToTensor());

  auto &unconstructed = garbage<Tensor>();
  auto &unconstructed_owning = garbage<RAIIAtenTensorHandle>();
  auto &unconstructed_on_stack = garbage<ArrayRefTensor<float>>();
  std::raise(SIGABRT);
}
