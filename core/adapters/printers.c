#include "adapters/printers.h"

#include "adapters/dlpack.h"
#include "adapters/eigen/dense.h"
#include "adapters/eigen/sparse.h"
#include "adapters/ggml.h"
#include "adapters/ggml_graph.h"
#include "adapters/numpy.h"
#include "adapters/onnxruntime/value.h"
#include "adapters/opencv.h"
#include "adapters/paddle/paddle.h"
#include "adapters/torch/accessor.h"
#include "adapters/torch/holders.h"
#include "adapters/torch/impl.h"
#include "adapters/torch/ivalues.h"
#include "adapters/torch/module_search.h"
#include "adapters/torch/modules.h"
#include "adapters/torch/small.h"
#include "adapters/torch/stable.h"
#include "adapters/xtensor.h"
#include "base/numbers.h"
#include "python/object.h"

/* Paddle ships classes with PyTorch's names. */
static struct item read_at_tensor(struct program *program, struct value value) {
  uint64_t impl = value_word(program, value);
  if (impl && paddle_is_tensor(program, impl))
    return paddle_item_handle(program, value);
  /* With no object to look at, only the name of a member tells the two apart. */
  struct value member;
  if (!impl && value_member(program, value, "tensor_", &member))
    return paddle_item_handle(program, value);
  return torch_item_handle(program, value);
}

#define TORCH(MATCH, READ, SCOPE, SIZE)                                                            \
  { .match = (MATCH), .library = "PyTorch", .read = (READ), .scope = (SCOPE), .size = (SIZE) }
#define OTHER(MATCH, LIBRARY, READ)                                                                \
  { .match = (MATCH), .library = (LIBRARY), .read = (READ), .scope = SCOPE_POINTERS }
#define EIGEN(NAME)                                                                                \
  {                                                                                                \
    .match = "Eigen::" NAME "<*>", .library = "Eigen", .read = eigen_item,                         \
    .scope = SCOPE_POINTERS, .accepts = eigen_accepts                                              \
  }
#define ONNX_RUNTIME(MATCH, READ, SCOPE, SIZE)                                                     \
  { .match = (MATCH), .library = "ONNX Runtime", .read = (READ), .scope = (SCOPE), .size = (SIZE) }
#define ONNX_RUNTIME_HANDLE(MATCH)                                                                 \
  ONNX_RUNTIME(MATCH, onnxruntime_item_handle, SCOPE_POINTERS, sizeof(uint64_t))

#define XTENSOR(MATCH, READ)                                                                       \
  {                                                                                                \
    .match = (MATCH), .library = "xtensor", .read_view = (READ), .scope = SCOPE_POINTERS,          \
    .accepts = xtensor_accepts                                                                     \
  }

/* The element types that holders.c can step through. */
#define CONTAINER(name, read, scope)                                                               \
  TORCH(name "<at::Tensor[,>]*", read, scope, 0), TORCH(name "<c10::IValue[,>]*", read, scope, 0), \
      TORCH(name "<c10::SymInt[,>]*", read, scope, 0), TORCH(name "<long[,>]*", read, scope, 0),   \
      TORCH(name "<std::optional<at::Tensor>*", read, scope, 0),                                   \
      TORCH(name "<c10::optional<at::Tensor>*", read, scope, 0)

#define STABLE_CONTAINER(name, read, scope)                                                        \
  TORCH(name "<torch::stable::Tensor[,>]*", read, scope, 0),                                       \
      TORCH(name "<AtenTensorOpaque[*][,>]*", read, scope, 0),                                     \
      TORCH(name "<torch::aot_inductor::RAIIAtenTensorHandle[,>]*", read, scope, 0),               \
      TORCH(name "<torch::aot_inductor::ConstantHandle[,>]*", read, scope, 0)

#define MODULE(MATCH)                                                                              \
  {                                                                                                \
    .match = (MATCH), .library = "PyTorch", .read = torch_item_module, .scope = SCOPE_POINTERS,    \
    .is_inherited = true, .is_for_modules = true                                                   \
  }
#define SCRIPT_MODULE(MATCH)                                                                       \
  {                                                                                                \
    .match = (MATCH), .library = "PyTorch", .read = torch_item_object, .scope = SCOPE_POINTERS,    \
    .is_for_modules = true                                                                         \
  }

/* A std::string has a name for each ABI, and compilers differ in whether they spell it out. */
#define ORDERED_DICT(VALUE, READ)                                                                  \
  TORCH("torch::OrderedDict<std::*string*," VALUE ">", READ, SCOPE_VALUES, 0)

static const struct printer PRINTERS[] = {
    TORCH("at::Tensor", read_at_tensor, SCOPE_POINTERS, sizeof(uint64_t)),
    TORCH("at::TensorBase", read_at_tensor, SCOPE_POINTERS, sizeof(uint64_t)),
    TORCH("c10::TensorImpl", torch_item_impl, SCOPE_POINTERS, 0),
    TORCH("c10::intrusive_ptr<c10::TensorImpl[,>]*", torch_item_handle, SCOPE_COMMANDS, 0),
    TORCH("std::optional<at::Tensor>", torch_item_optional, SCOPE_VALUES, 0),
    TORCH("c10::optional<at::Tensor>", torch_item_optional, SCOPE_VALUES, 0),
    TORCH("at::OptionalTensorRef", torch_item_optional_ref, SCOPE_VALUES, sizeof(uint64_t)),
    TORCH("c10::MaybeOwned<at::Tensor>", torch_item_maybe_owned, SCOPE_VALUES, 0),
    TORCH("c10::MaybeOwned<at::TensorBase>", torch_item_maybe_owned, SCOPE_VALUES, 0),
    TORCH("c10::IValue", torch_item_ivalue, SCOPE_VALUES, 0),
    TORCH("c10::List<*>", torch_item_list, SCOPE_VALUES, sizeof(uint64_t)),
    CONTAINER("c10::ArrayRef", torch_item_array_ref, SCOPE_VALUES),
    CONTAINER("c10::SmallVector", torch_item_small_vector, SCOPE_VALUES),
    CONTAINER("std::vector", torch_item_vector, SCOPE_COMMANDS),
    TORCH("c10::Dict<*>", torch_item_dict, SCOPE_VALUES, sizeof(uint64_t)),
    ORDERED_DICT("at::Tensor", torch_item_named_tensors),
    ORDERED_DICT("std::shared_ptr<torch::nn::Module>", torch_item_named_modules),
    MODULE("torch::nn::Module"),
    MODULE("torch::nn::Cloneable<*>"),
    MODULE("torch::nn::*Impl"),
    {.match = "torch::nn::ModuleHolder<*>",
     .library = "PyTorch",
     .read = torch_item_module_holder,
     .scope = SCOPE_POINTERS,
     .is_inherited = true,
     .is_for_modules = true,
     .pointer = "impl_"},
    {.match = "torch::nn::AnyModule",
     .library = "PyTorch",
     .read = torch_item_any_module,
     .scope = SCOPE_POINTERS,
     .is_for_modules = true},
    SCRIPT_MODULE("torch::jit::Module"),
    SCRIPT_MODULE("torch::jit::Object"),
    TORCH("c10::intrusive_ptr<c10::ivalue::Object[,>]*", torch_item_object, SCOPE_COMMANDS, 0),
    TORCH("torch::stable::Tensor", torch_item_stable, SCOPE_POINTERS, STABLE_CLASS_SIZE),
    TORCH("std::optional<torch::stable::Tensor>", torch_item_stable_optional, SCOPE_VALUES, 0),
    TORCH("AtenTensorOpaque", torch_item_opaque, SCOPE_POINTERS, 0),
    TORCH("C10IValueOpaque", torch_item_ivalue, SCOPE_POINTERS, 0),
    TORCH("torch::aot_inductor::RAIIAtenTensorHandle", torch_item_owning_handle, SCOPE_POINTERS,
          STABLE_CLASS_SIZE),
    TORCH("torch::aot_inductor::ConstantHandle", torch_item_stable, SCOPE_POINTERS,
          STABLE_CLASS_SIZE),
    CONTAINER("c10::HeaderOnlyArrayRef", torch_item_array_ref, SCOPE_VALUES),
    STABLE_CONTAINER("c10::HeaderOnlyArrayRef", torch_item_array_ref, SCOPE_VALUES),
    STABLE_CONTAINER("std::vector", torch_item_vector, SCOPE_COMMANDS),
    TORCH("torch::aot_inductor::MiniArrayRef<long>", torch_item_array_ref, SCOPE_VALUES, 0),
    TORCH("at::TensorAccessor<*>", torch_item_accessor, SCOPE_VALUES, 0),
    TORCH("at::GenericPackedTensorAccessor<*>", torch_item_accessor, SCOPE_VALUES, 0),
    TORCH("torch::headeronly::detail::TensorAccessor<*>", torch_item_accessor, SCOPE_VALUES, 0),
    TORCH("torch::headeronly::detail::GenericPackedTensorAccessor<*>", torch_item_accessor,
          SCOPE_VALUES, 0),
    TORCH("c10::SymInt", torch_item_sym_int, SCOPE_VALUES, sizeof(int64_t)),
    TORCH("c10::Scalar", torch_item_scalar, SCOPE_VALUES, 0),
    TORCH("c10::ScalarType", torch_item_scalar_type, SCOPE_VALUES, 0),
    TORCH("caffe2::TypeMeta", torch_item_type_meta, SCOPE_VALUES, 0),
    TORCH("c10::Device", torch_item_device, SCOPE_VALUES, 0),
    TORCH("c10::TensorOptions", torch_item_options, SCOPE_VALUES, 0),
    TORCH("c10::DispatchKeySet", torch_item_key_set, SCOPE_VALUES, 0),
    TORCH("c10::Half", torch_item_number, SCOPE_VALUES, 2),
    TORCH("c10::BFloat16", torch_item_number, SCOPE_VALUES, 2),
    TORCH("c10::Float8_e[458]m[023]", torch_item_number, SCOPE_VALUES, 1),
    TORCH("c10::Float8_e[458]m[023]fn", torch_item_number, SCOPE_VALUES, 1),
    TORCH("c10::Float8_e[458]m[023]fnu", torch_item_number, SCOPE_VALUES, 1),
    TORCH("c10::Float8_e[458]m[023]fnuz", torch_item_number, SCOPE_VALUES, 1),
    TORCH("c10::complex<*>", torch_item_number, SCOPE_VALUES, 0),
    OTHER("paddle::Tensor", "Paddle", paddle_item_handle),
    OTHER("phi::DenseTensor", "Paddle", paddle_item_dense),
    OTHER("DLTensor", "DLPack", dlpack_item),
    OTHER("DLManagedTensor", "DLPack", dlpack_item),
    OTHER("DLManagedTensorVersioned", "DLPack", dlpack_item),
    EIGEN("Matrix"),
    EIGEN("Array"),
    EIGEN("Map"),
    EIGEN("Ref"),
    EIGEN("Block"),
    EIGEN("VectorBlock"),
    EIGEN("Transpose"),
    EIGEN("ArrayWrapper"),
    EIGEN("MatrixWrapper"),
    EIGEN("Diagonal"),
    EIGEN("Reshaped"),
    OTHER("Eigen::SparseMatrix<{number},*>", "Eigen", eigen_item_sparse),
    OTHER("Eigen::Map<Eigen::SparseMatrix<{number},*>", "Eigen", eigen_item_sparse),
    OTHER("Eigen::Ref<Eigen::SparseMatrix<{number},*>", "Eigen", eigen_item_sparse),
    XTENSOR("xt::xview<*>", xtensor_item_view),
    XTENSOR("xt::xstrided_view<*,xt::detail::flat_adaptor_getter<*>>", xtensor_item_flat_view),
    OTHER("ggml_tensor", "ggml", ggml_item),
    {.match = "ggml_cgraph", .library = "ggml", .read = ggml_graph_item, .scope = SCOPE_COMMANDS},
    OTHER("OrtValue", "ONNX Runtime", onnxruntime_item_value),
    ONNX_RUNTIME_HANDLE("Ort::Value"),
    ONNX_RUNTIME_HANDLE("Ort::detail::ValueImpl<*>"),
    ONNX_RUNTIME_HANDLE("Ort::detail::ConstValueImpl<*>"),
    ONNX_RUNTIME_HANDLE("Ort::detail::Base<OrtValue>"),
    ONNX_RUNTIME_HANDLE("Ort::detail::Base<Ort::detail::Unowned<OrtValue>>"),
    ONNX_RUNTIME("std::vector<Ort::Value[,>]*", onnxruntime_item_handles, SCOPE_COMMANDS, 0),
    OTHER("cv::Mat", "OpenCV", opencv_item_mat),
    OTHER("cv::Mat_<*>", "OpenCV", opencv_item_mat),
    OTHER("tagPyArrayObject", "NumPy", numpy_item),
    OTHER("tagPyArrayObject_fields", "NumPy", numpy_item),
};

const struct printer *printers_built_in(size_t index) {
  return index < COUNT_OF(PRINTERS) ? &PRINTERS[index] : NULL;
}

bool printers_is_opaque_pointee(const struct type *type) {
  const char *name = type->name;
  return string_equals(name, "void") || string_equals(name, "_object") ||
         string_equals(name, "THPVariable") || string_starts_with(name, "tagPyArrayObject") ||
         string_equals(name, "c10::TensorImpl");
}

/* Null if it is nothing that is known. Moves `*address` to what the reader takes. */
static item_reader *reader_for(struct program *program, uint64_t *address) {
  struct python_object python;
  if (torch_is_impl(program, *address))
    return torch_item_impl;
  if (paddle_is_tensor(program, *address))
    return paddle_item_dense;
  if (numpy_is_array(program, *address))
    return numpy_item;
  if (python_object_at(program, *address, &python) && python_is_a(program, &python, "Tensor") &&
      paddle_is_tensor(program, memory_word(program, python.body)))
    return paddle_item_python;
  if (paddle_is_tensor(program, memory_word(program, *address)))
    return paddle_item_handle;
  if (onnxruntime_is_value(program, *address))
    return onnxruntime_item_value;
  *address = torch_impl_at(program, *address);
  return *address ? torch_item_impl : NULL;
}

bool printers_is_tensor_at(struct program *program, uint64_t address) {
  return reader_for(program, &address) != NULL;
}

struct tensor *printers_tensor_at(struct program *program, uint64_t address) {
  struct value value = value_untyped(program, address);
  item_reader *read = reader_for(program, &value.address);
  struct item item = read ? read(program, value) : item_from_text("");
  if (item.kind != ITEM_TENSOR)
    torch_invalid(program, "0x%" PRIx64 " is not a TensorImpl, an at::Tensor or a Python tensor",
                  address);
  return tensor_absorb_error(program->request,
                             item.tensor ? item.tensor : tensor_create(program->request));
}

const struct keyed *printers_module_at(struct program *program, uint64_t address) {
  return torch_module_at(program, address);
}
