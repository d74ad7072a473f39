// Makes a real CPU tensor into a CUDA one, with PyTorch's own setters, so that no GPU is needed.
#include <ATen/SparseCsrTensorImpl.h>
#include <ATen/SparseTensorImpl.h>

namespace {
// A sparse tensor has no storage to take its device from.
struct Exposed : c10::TensorImpl {
  using c10::TensorImpl::device_opt_;
};
} // namespace

extern "C" void relabel(c10::TensorImpl *tensor, void *address) {
  c10::Device device(c10::kCUDA, 0);
  if (address)
    tensor->storage().set_data_ptr_noswap(c10::DataPtr(
        address, address, [](void *) {}, device));
  tensor->*(&Exposed::device_opt_) = device;
  tensor->_change_backend_component_keys(device);
}

extern "C" int list_members(c10::TensorImpl *tensor, c10::TensorImpl **members) {
  std::vector<at::Tensor> parts;
  if (auto *coo = dynamic_cast<at::SparseTensorImpl *>(tensor))
    parts = {coo->indices(), coo->values()};
  if (auto *csr = dynamic_cast<at::SparseCsrTensorImpl *>(tensor))
    parts = {csr->compressed_indices(), csr->plain_indices(), csr->values()};
  for (const at::Tensor &part : parts)
    *members++ = part.unsafeGetTensorImpl();
  return static_cast<int>(parts.size());
}
