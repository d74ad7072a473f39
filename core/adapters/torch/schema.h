/* Every PyTorch class and member that is read, by name. No offset is written anywhere else.
 * After a change here, run scripts/regenerate_layouts.py. */
#pragma once

#include "adapters/family.h"
#include "layout/framework.h"

#define MODULE_HEADER "torch/csrc/api/include/torch/nn/module.h"
#define CONTAINER_HEADER(name) "torch/csrc/api/include/torch/nn/modules/container/" name ".h"

// clang-format off
/* X(id, name, group, header, definition) */
#define TORCH_TYPES(X) \
  X(IMPL, "c10::TensorImpl", "c10", "c10/core/TensorImpl.h", NULL) \
  X(STORAGE, "c10::StorageImpl", "c10", "c10/core/TensorImpl.h", NULL) \
  X(COUNTED, "c10::intrusive_ptr_target", "c10", "c10/core/TensorImpl.h", NULL) \
  X(VERSION, "c10::VariableVersion::VersionCounter", "c10", "c10/core/TensorImpl.h", NULL) \
  X(EXTRA, "c10::ExtraMeta", "c10", "c10/core/TensorImpl.h", NULL) \
  /* Whatever holds symbolic sizes: ExtraMeta itself up to 2.0, then a class that it points to. */ \
  X(SYMBOLIC, "tensorloupe::SymbolicShape", "c10", "c10/core/TensorImpl.h", \
    "template <class E> auto shape_of(E *extra) -> decltype(*extra->symbolic_shape_meta_);" \
    " c10::ExtraMeta &shape_of(...);" \
    " using SymbolicShape = std::decay_t<decltype(shape_of((c10::ExtraMeta *)0))>;") \
  X(DEVICE, "c10::Device", "c10", "c10/core/TensorImpl.h", NULL) \
  X(TYPE_META, "caffe2::TypeMeta", "c10", "c10/core/TensorImpl.h", NULL) \
  X(KEY_SET, "c10::DispatchKeySet", "c10", "c10/core/TensorImpl.h", NULL) \
  X(SCALAR_TYPE, "c10::ScalarType", "c10", "c10/core/TensorImpl.h", NULL) \
  X(DEVICE_TYPE, "c10::DeviceType", "c10", "c10/core/TensorImpl.h", NULL) \
  X(DISPATCH_KEY, "c10::DispatchKey", "c10", "c10/core/TensorImpl.h", NULL) \
  X(BACKEND, "c10::BackendComponent", "c10", "c10/core/TensorImpl.h", NULL) \
  X(LAYOUT, "c10::Layout", "c10", "c10/core/TensorImpl.h", NULL) \
  X(MEMORY_FORMAT, "c10::MemoryFormat", "c10", "c10/core/TensorImpl.h", NULL) \
  X(OPTIONS, "c10::TensorOptions", "c10", "c10/core/TensorOptions.h", NULL) \
  X(SCALAR, "c10::Scalar", "c10", "c10/core/Scalar.h", NULL) \
  X(SCALAR_TAG, "c10::Scalar::Tag", "c10", "c10/core/Scalar.h", NULL) \
  X(ARRAY_REF, "tensorloupe::ArrayRef", "c10", "c10/core/TensorImpl.h", \
    "using ArrayRef = c10::IntArrayRef;") \
  X(SMALL_VECTOR, "tensorloupe::SmallVector", "c10", "c10/util/DimVector.h", \
    "using SmallVector = c10::DimVector;") \
  X(VECTOR, "tensorloupe::Vector", "c10", "c10/core/TensorImpl.h", \
    "using Vector = std::vector<int64_t>;") \
  \
  X(IVALUE, "c10::IValue", "values", "ATen/core/ivalue.h", NULL) \
  X(IVALUE_TAG, "c10::IValue::Tag", "values", "ATen/core/ivalue.h", NULL) \
  X(LIST, "c10::detail::ListImpl", "values", "ATen/core/ivalue.h", NULL) \
  X(TUPLE, "c10::ivalue::Tuple", "values", "ATen/core/ivalue.h", NULL) \
  X(STRING, "c10::ivalue::ConstantString", "values", "ATen/core/ivalue.h", NULL) \
  X(COMPLEX, "c10::ivalue::ComplexHolder", "values", "ATen/core/ivalue.h", NULL) \
  X(OPTIONAL, "tensorloupe::Optional", "values", "ATen/core/ivalue.h", \
    "using Optional = decltype(c10::IValue().toOptional<at::Tensor>());") \
  X(MAYBE_OWNED, "tensorloupe::MaybeOwned", "values", "ATen/core/ivalue.h", \
    "using MaybeOwned = c10::MaybeOwned<at::Tensor>;") \
  X(INTERNED, "c10::InternedStrings", "values", "ATen/core/interned_strings_class.h", NULL) \
  X(SYMBOL, "c10::InternedStrings::SymbolInfo", "values", "ATen/core/interned_strings_class.h", NULL) \
  \
  X(DICT, "c10::detail::DictImpl", "values", "ATen/core/ivalue.h", NULL) \
  X(DICT_ENTRY, "tensorloupe::DictEntry", "values", "ATen/core/ivalue.h", \
    "using DictEntry = ska_ordered::detailv3::sherwood_v3_entry<std::pair<c10::IValue, c10::IValue>>;") \
  X(OBJECT, "c10::ivalue::Object", "values", "ATen/core/ivalue.h", NULL) \
  X(CLASS, "c10::ClassType", "values", "ATen/core/class_type.h", NULL) \
  X(ATTRIBUTE, "c10::ClassAttribute", "values", "ATen/core/class_type.h", NULL) \
  X(ATTRIBUTE_KIND, "c10::AttributeKind", "values", "ATen/core/class_type.h", NULL) \
  \
  X(MODULE, "torch::nn::Module", "modules", MODULE_HEADER, NULL) \
  X(ORDERED, "tensorloupe::OrderedDict", "modules", MODULE_HEADER, \
    "using OrderedDict = decltype(torch::nn::Module::parameters_);") \
  X(NAMED_TENSOR, "tensorloupe::NamedTensor", "modules", MODULE_HEADER, \
    "using NamedTensor = decltype(torch::nn::Module::parameters_)::Item;") \
  X(NAMED_MODULE, "tensorloupe::NamedModule", "modules", MODULE_HEADER, \
    "using NamedModule = decltype(torch::nn::Module::children_)::Item;") \
  \
  X(SEQUENTIAL, "torch::nn::SequentialImpl", "containers", CONTAINER_HEADER("sequential"), NULL) \
  X(MODULE_LIST, "torch::nn::ModuleListImpl", "containers", CONTAINER_HEADER("modulelist"), NULL) \
  X(MODULE_DICT, "torch::nn::ModuleDictImpl", "containers", CONTAINER_HEADER("moduledict"), NULL) \
  X(ANY_MODULE, "torch::nn::AnyModule", "containers", CONTAINER_HEADER("any"), NULL) \
  X(ANY_HOLDER, "tensorloupe::AnyModuleHolder", "containers", CONTAINER_HEADER("any"), \
    "using AnyModuleHolder = torch::nn::AnyModuleHolder<torch::nn::Module>;") \
  \
  X(COO, "at::SparseTensorImpl", "kinds", "ATen/SparseTensorImpl.h", NULL) \
  X(COMPRESSED, "at::SparseCsrTensorImpl", "kinds", "ATen/SparseCsrTensorImpl.h", NULL) \
  X(QUANTIZED, "at::QTensorImpl", "kinds", "ATen/quantized/QTensorImpl.h", NULL) \
  X(PER_TENSOR, "at::PerTensorAffineQuantizer", "kinds", "ATen/quantized/Quantizer.h", NULL) \
  X(PER_CHANNEL, "at::PerChannelAffineQuantizer", "kinds", "ATen/quantized/Quantizer.h", NULL) \
  X(NESTED, "at::native::NestedTensorImpl", "kinds", "ATen/NestedTensorImpl.h", NULL) \
  X(NAMES, "at::NamedTensorMeta", "kinds", "ATen/core/NamedTensor.h", NULL) \
  X(DIMNAME, "at::Dimname", "kinds", "ATen/core/NamedTensor.h", NULL) \
  X(FUNCTIONAL, "at::FunctionalTensorWrapper", "kinds", "ATen/FunctionalTensorWrapper.h", NULL) \
  X(FUNCTIONAL_STORAGE, "at::functionalization::FunctionalStorageImpl", "kinds", \
    "ATen/FunctionalStorageImpl.h", NULL) \
  \
  X(BATCHED, "at::functorch::BatchedTensorImpl", "functorch", "ATen/functorch/BatchedTensorImpl.h", NULL) \
  /* From 2.8 on, TensorWrapper.h includes a header that does not ship. */ \
  X(TRACKED, "tensorloupe::TensorWrapper", "functorch", "ATen/functorch/BatchedTensorImpl.h", \
    "struct TensorWrapper : c10::TensorImpl {" \
    " at::Tensor value_; int64_t level_; bool is_immutable_; std::shared_ptr<bool> is_alive_; };") \
  \
  X(AUTOGRAD, "torch::autograd::AutogradMeta", "autograd", "torch/csrc/autograd/variable.h", NULL) \
  X(VIEW, "torch::autograd::DifferentiableViewMeta", "autograd", "torch/csrc/autograd/variable.h", NULL) \
  X(CREATION, "torch::autograd::CreationMeta", "autograd", "torch/csrc/autograd/variable.h", NULL) \
  X(TANGENTS, "torch::autograd::ForwardGrad", "autograd", "torch/csrc/autograd/variable.h", NULL) \
  X(TANGENT, "tensorloupe::Tangent", "autograd", "torch/csrc/autograd/variable.h", \
    "using Tangent = decltype(torch::autograd::ForwardGrad::content_)::_Hashtable::__node_type;") \
  \
  X(SAVED, "torch::autograd::SavedVariable", "graph", "torch/csrc/autograd/function.h", NULL) \
  X(NODE, "torch::autograd::Node", "graph", "torch/csrc/autograd/function.h", NULL) \
  X(EDGE, "torch::autograd::Edge", "graph", "torch/csrc/autograd/function.h", NULL) \
  X(ACCUMULATE, "tensorloupe::AccumulateGrad", "graph", "torch/csrc/autograd/function.h", \
    "struct AccumulateGrad : torch::autograd::Node { at::Tensor variable; };") \
  X(PY_NODE, "tensorloupe::PyNode", "graph", "torch/csrc/autograd/function.h", \
    "struct PyNode : torch::autograd::Node { void* obj; };") \
  \
  X(DISPATCHER, "c10::Dispatcher", "operators", "ATen/core/dispatch/Dispatcher.h", NULL) \
  X(OPERATOR_LINK, "tensorloupe::OperatorLink", "operators", "ATen/core/dispatch/Dispatcher.h", \
    "using OperatorLink = std::_List_node<c10::Dispatcher::OperatorDef>;") \
  X(OPERATOR, "c10::Dispatcher::OperatorDef", "operators", "ATen/core/dispatch/Dispatcher.h", NULL) \
  X(KERNEL, "c10::KernelFunction", "operators", "ATen/core/dispatch/Dispatcher.h", NULL) \
  X(SCHEMA, "c10::FunctionSchema", "operators", "ATen/core/dispatch/Dispatcher.h", NULL) \
  X(ARGUMENT, "c10::Argument", "operators", "ATen/core/dispatch/Dispatcher.h", NULL) \
  X(ALIAS, "c10::AliasInfo", "operators", "ATen/core/dispatch/Dispatcher.h", NULL) \
  X(LIST_REF, "tensorloupe::ListRef", "operators", "ATen/core/IListRef.h", \
    "using ListRef = c10::IListRef<at::Tensor>;") \
  X(LIST_REF_TAG, "c10::IListRefTag", "operators", "ATen/core/IListRef.h", NULL) \
  X(ERROR, "c10::Error", "operators", "ATen/core/dispatch/Dispatcher.h", NULL) \
  \
  X(LAZY_IMPL, "torch::lazy::LTCTensorImpl", "lazy", "torch/csrc/lazy/core/tensor_impl.h", NULL) \
  X(LAZY_TENSOR, "torch::lazy::LazyTensor", "lazy", "torch/csrc/lazy/core/tensor_impl.h", NULL) \
  X(LAZY_DATA, "torch::lazy::LazyTensor::Data", "lazy", "torch/csrc/lazy/core/tensor_impl.h", NULL) \
  X(LAZY_NODE, "torch::lazy::Node", "lazy", "torch/csrc/lazy/core/tensor_impl.h", NULL) \
  X(LAZY_SHAPE, "torch::lazy::Shape", "lazy", "torch/csrc/lazy/core/tensor_impl.h", NULL) \
  X(TS_DATA, "torch::lazy::TSData", "lazy", "torch/csrc/lazy/ts_backend/ts_backend_impl.h", NULL) \
  X(TS_DEVICE_DATA, "tensorloupe::DeviceData", "lazy", "torch/csrc/lazy/ts_backend/ts_node.h", \
    "struct DeviceData : torch::lazy::TsNode { torch::lazy::BackendDataPtr data_; };") \
  /* torch_xla ships no headers. These are the leading members of its classes. */ \
  X(XLA_IMPL, "tensorloupe::XLATensorImpl", "lazy", "torch/csrc/lazy/core/tensor_impl.h", \
    "struct XLATensorImpl : c10::TensorImpl {" \
    " torch::lazy::LazyTensorPtr tensor_; std::vector<c10::SymInt> sym_sizes_; size_t generation_; };") \
  X(XLA_TENSOR, "tensorloupe::XLATensor", "lazy", "torch/csrc/lazy/core/tensor_impl.h", \
    "struct XLATensor : torch::lazy::LazyTensor { std::shared_ptr<Data> own_data_; };") \
  X(XLA_DATA, "tensorloupe::XLAData", "lazy", "torch/csrc/lazy/core/tensor_impl.h", \
    "struct XLAData : torch::lazy::LazyTensor::Data { std::shared_ptr<void> xla_view; };")

/* Whether an optional holds a value: std::optional, or c10's own up to 2.1. */
#define ENGAGED(member) member ".~_M_engaged|" member ".init_"

/* X(id, type, path). The id is the key in stored tables, so it never changes. */
#define TORCH_FIELDS(X) \
  X(REFCOUNT, COUNTED, "refcount_|combined_refcount_") \
  X(IMPL_STORAGE, IMPL, "storage_") \
  X(IMPL_AUTOGRAD, IMPL, "autograd_meta_") \
  X(IMPL_EXTRA, IMPL, "extra_meta_") \
  X(IMPL_VERSION, IMPL, "version_counter_") \
  X(IMPL_PYTHON, IMPL, "pyobj_slot_.pyobj_|pyobj_") \
  X(IMPL_DIMS, IMPL, "sizes_and_strides_") \
  X(IMPL_RANK, IMPL, "sizes_and_strides_.size_") \
  X(IMPL_INLINE_DIMS, IMPL, "sizes_and_strides_.inlineStorage_") \
  X(IMPL_OUTSIDE_DIMS, IMPL, "sizes_and_strides_.outOfLineStorage_") \
  X(IMPL_OFFSET, IMPL, "storage_offset_") \
  X(IMPL_NUMEL, IMPL, "numel_") \
  X(IMPL_DTYPE, IMPL, "data_type_.index_") \
  X(IMPL_HAS_DEVICE, IMPL, ENGAGED("device_opt_")) \
  X(IMPL_DEVICE, IMPL, "device_opt_.~_M_value|device_opt_.~value_") \
  X(IMPL_CONTIGUOUS, IMPL, "is_contiguous_") \
  X(IMPL_SHAPE_POLICY, IMPL, "sizes_strides_policy_") \
  X(IMPL_SYMBOLIC, IMPL, "has_symbolic_sizes_strides_") \
  X(IMPL_CUSTOM_DEVICE, IMPL, "device_policy_") \
  X(IMPL_KEYS, IMPL, "key_set_") \
  X(STORAGE_DATA, STORAGE, "data_ptr_.ptr_.data_") \
  X(STORAGE_CONTEXT, STORAGE, "data_ptr_.ptr_.ctx_") \
  X(STORAGE_DEVICE, STORAGE, "data_ptr_.device_") \
  X(STORAGE_BYTES, STORAGE, "size_bytes_") \
  X(VERSION_NUMBER, VERSION, "version_") \
  X(EXTRA_SYMBOLIC, EXTRA, "symbolic_shape_meta_") \
  X(EXTRA_NAMES, EXTRA, "named_tensor_meta_") \
  X(SYMBOLIC_SIZES, SYMBOLIC, "sizes_") \
  X(DEVICE_KIND, DEVICE, "type_") \
  X(DEVICE_INDEX, DEVICE, "index_") \
  X(TYPE_META_INDEX, TYPE_META, "index_") \
  X(KEY_SET_BITS, KEY_SET, "repr_") \
  X(OPTIONS_DEVICE, OPTIONS, "device_") \
  X(OPTIONS_DTYPE, OPTIONS, "dtype_.index_") \
  X(OPTIONS_LAYOUT, OPTIONS, "layout_") \
  X(OPTIONS_MEMORY_FORMAT, OPTIONS, "memory_format_") \
  X(OPTIONS_REQUIRES_GRAD, OPTIONS, "requires_grad_") \
  X(OPTIONS_PINNED, OPTIONS, "pinned_memory_") \
  X(OPTIONS_HAS_DEVICE, OPTIONS, "has_device_") \
  X(OPTIONS_HAS_DTYPE, OPTIONS, "has_dtype_") \
  X(OPTIONS_HAS_LAYOUT, OPTIONS, "has_layout_") \
  X(OPTIONS_HAS_MEMORY_FORMAT, OPTIONS, "has_memory_format_") \
  X(OPTIONS_HAS_REQUIRES_GRAD, OPTIONS, "has_requires_grad_") \
  X(OPTIONS_HAS_PINNED, OPTIONS, "has_pinned_memory_") \
  X(SCALAR_KIND, SCALAR, "tag") \
  X(SCALAR_VALUE, SCALAR, "v") \
  X(ARRAY_REF_DATA, ARRAY_REF, "Data") \
  X(ARRAY_REF_LENGTH, ARRAY_REF, "Length") \
  X(SMALL_VECTOR_DATA, SMALL_VECTOR, "BeginX") \
  X(SMALL_VECTOR_LENGTH, SMALL_VECTOR, "Size") \
  X(SMALL_VECTOR_CAPACITY, SMALL_VECTOR, "Capacity") \
  X(VECTOR_BEGIN, VECTOR, "~_M_start") \
  X(VECTOR_END, VECTOR, "~_M_finish") \
  X(IVALUE_KIND, IVALUE, "tag") \
  X(IVALUE_PAYLOAD, IVALUE, "payload") \
  X(LIST_ITEMS, LIST, "list") \
  X(TUPLE_INLINE_COUNT, TUPLE, "elements_.inlineSize_") \
  X(TUPLE_INLINE_ITEMS, TUPLE, "elements_.elementsInline_") \
  X(TUPLE_ITEMS, TUPLE, "elements_.elementsVector_") \
  X(STRING_CHARACTERS, STRING, "str_._M_dataplus._M_p") \
  X(COMPLEX_VALUE, COMPLEX, "val") \
  X(OPTIONAL_ENGAGED, OPTIONAL, "~_M_engaged|init_") \
  X(OPTIONAL_VALUE, OPTIONAL, "~_M_value|~value_") \
  X(MAYBE_OWNED_TENSOR, MAYBE_OWNED, "own_") \
  X(SYMBOL_QUALIFIED, SYMBOL, "qual_name._M_dataplus._M_p") \
  X(SYMBOL_UNQUALIFIED, SYMBOL, "unqual_name._M_dataplus._M_p") \
  X(DICT_COUNT, DICT, "dict.num_elements") \
  X(DICT_SENTINEL, DICT, "dict.sentinel") \
  X(DICT_ENTRY_NEXT, DICT_ENTRY, "next") \
  X(DICT_ENTRY_PREVIOUS, DICT_ENTRY, "prev") \
  X(DICT_ENTRY_KEY, DICT_ENTRY, "value.first") \
  X(DICT_ENTRY_VALUE, DICT_ENTRY, "value.second") \
  X(OBJECT_CLASS, OBJECT, "type_.type_") \
  X(OBJECT_SLOTS, OBJECT, "slots_") \
  X(CLASS_HAS_NAME, CLASS, ENGAGED("name_")) \
  X(CLASS_NAME, CLASS, "name_.~qualifiedName_._M_dataplus._M_p") \
  X(CLASS_ATTRIBUTES, CLASS, "attributes_") \
  X(CLASS_IS_MODULE, CLASS, "isModule_") \
  X(ATTRIBUTE_ROLE, ATTRIBUTE, "kind_") \
  X(ATTRIBUTE_NAME, ATTRIBUTE, "attributeName_._M_dataplus._M_p") \
  X(MODULE_PARAMETERS, MODULE, "parameters_") \
  X(MODULE_BUFFERS, MODULE, "buffers_") \
  X(MODULE_CHILDREN, MODULE, "children_") \
  X(SEQUENTIAL_MODULES, SEQUENTIAL, "modules_") \
  X(MODULE_LIST_MODULES, MODULE_LIST, "modules_") \
  X(MODULE_DICT_MODULES, MODULE_DICT, "modules_") \
  X(ANY_MODULE_HOLDER, ANY_MODULE, "content_") \
  X(ANY_HOLDER_MODULE, ANY_HOLDER, "module") \
  X(ORDERED_ITEMS, ORDERED, "items_") \
  X(ORDERED_COUNT, ORDERED, "index_.~_M_element_count") \
  X(ORDERED_LOAD_FACTOR, ORDERED, "index_.~_M_max_load_factor") \
  X(NAMED_KEY, NAMED_TENSOR, "pair_.first._M_dataplus._M_p") \
  X(NAMED_VALUE, NAMED_TENSOR, "pair_.second") \
  X(COO_SPARSE_RANK, COO, "sparse_dim_") \
  X(COO_INDICES, COO, "indices_") \
  X(COO_VALUES, COO, "values_") \
  X(COO_COALESCED, COO, "coalesced_") \
  X(COMPRESSED_STARTS, COMPRESSED, "crow_indices_") \
  X(COMPRESSED_INDICES, COMPRESSED, "col_indices_") \
  X(COMPRESSED_VALUES, COMPRESSED, "values_") \
  X(COMPRESSED_LAYOUT, COMPRESSED, "layout_") \
  X(QUANTIZER, QUANTIZED, "quantizer_") \
  X(PER_TENSOR_SCALE, PER_TENSOR, "scale_") \
  X(PER_TENSOR_ZERO_POINT, PER_TENSOR, "zero_point_") \
  X(PER_CHANNEL_SCALES, PER_CHANNEL, "scales_") \
  X(PER_CHANNEL_ZERO_POINTS, PER_CHANNEL, "zero_points_") \
  X(PER_CHANNEL_AXIS, PER_CHANNEL, "axis_") \
  X(NESTED_SIZES, NESTED, "nested_sizes_|nested_size_tensor_") \
  X(NESTED_STRIDES, NESTED, "nested_strides_|nested_stride_tensor_") \
  X(NESTED_OFFSETS, NESTED, "storage_offsets_|offsets_") \
  X(NAMES_LIST, NAMES, "names_") \
  X(DIMNAME_SYMBOL, DIMNAME, "name_") \
  X(FUNCTIONAL_VALUE, FUNCTIONAL, "value_") \
  X(FUNCTIONAL_LEVEL, FUNCTIONAL, "level_") \
  X(FUNCTIONAL_GENERATION, FUNCTIONAL, "generation_") \
  X(FUNCTIONAL_STORAGE_GENERATION, FUNCTIONAL_STORAGE, "generation_|alias_.generation_") \
  X(BATCHED_VALUE, BATCHED, "value_") \
  X(BATCHED_LEVEL, BATCHED, "level_") \
  X(BATCHED_DIM, BATCHED, "bdim_") \
  X(TRACKED_VALUE, TRACKED, "value_") \
  X(TRACKED_LEVEL, TRACKED, "level_") \
  X(TRACKED_ALIVE, TRACKED, "is_alive_") \
  X(AUTOGRAD_GRAD, AUTOGRAD, "grad_") \
  X(AUTOGRAD_NODE, AUTOGRAD, "grad_fn_") \
  X(AUTOGRAD_TANGENTS, AUTOGRAD, "fw_grad_") \
  X(AUTOGRAD_REQUIRES_GRAD, AUTOGRAD, "requires_grad_") \
  X(AUTOGRAD_IS_VIEW, AUTOGRAD, "is_view_") \
  X(AUTOGRAD_OUTPUT, AUTOGRAD, "output_nr_") \
  X(VIEW_HAS_BASE, VIEW, ENGAGED("backward_info_")) \
  X(VIEW_BASE, VIEW, "backward_info_.~base_") \
  X(VIEW_HAS_FORWARD_BASE, VIEW, ENGAGED("forward_info_")) \
  X(VIEW_FORWARD_BASE, VIEW, "forward_info_.~base_") \
  X(VIEW_SHARES_BASE, VIEW, "shared_view_info_") \
  X(VIEW_VERSION, VIEW, "attr_version_") \
  X(VIEW_CREATION, VIEW, "creation_meta_") \
  X(TANGENTS_FIRST, TANGENTS, "content_.~_M_nxt") \
  X(TANGENT_ENTRY, TANGENT, "_M_storage") \
  X(NODE_EDGES, NODE, "next_edges_") \
  X(NODE_PYTHON, NODE, "pyobj_slot_.pyobj_|pyobj_") \
  X(NODE_SEQUENCE, NODE, "sequence_nr_") \
  X(EDGE_NODE, EDGE, "function") \
  X(EDGE_OUTPUT, EDGE, "input_nr") \
  X(SAVED_VERSION, SAVED, "saved_version_") \
  X(SAVED_OUTPUT, SAVED, "output_nr_") \
  X(SAVED_IS_OUTPUT, SAVED, "is_output_") \
  X(SAVED_IS_LEAF, SAVED, "is_leaf_") \
  X(ACCUMULATE_VARIABLE, ACCUMULATE, "variable") \
  X(PY_NODE_OBJECT, PY_NODE, "obj") \
  X(DISPATCHER_OPERATORS, DISPATCHER, "operators_.~_M_next") \
  X(OPERATOR_LINK_NEXT, OPERATOR_LINK, "_M_next") \
  X(OPERATOR_LINK_PREVIOUS, OPERATOR_LINK, "_M_prev") \
  X(OPERATOR_LINK_ITEM, OPERATOR_LINK, "_M_storage") \
  X(OPERATOR_NAME, OPERATOR, "op.name_.name._M_dataplus._M_p") \
  X(OPERATOR_OVERLOAD, OPERATOR, "op.name_.overload_name._M_dataplus._M_p") \
  X(OPERATOR_HAS_SCHEMA, OPERATOR, ENGAGED("op.schema_")) \
  X(OPERATOR_SCHEMA, OPERATOR, "op.schema_.~schema") \
  X(OPERATOR_KERNELS, OPERATOR, "op.dispatchTable_") \
  X(KERNEL_BOXED, KERNEL, "boxed_kernel_func_.boxed_kernel_func_") \
  X(SCHEMA_ARGUMENTS, SCHEMA, "arguments_") \
  X(SCHEMA_RETURNS, SCHEMA, "returns_") \
  X(ARGUMENT_NAME, ARGUMENT, "name_._M_dataplus._M_p") \
  X(ARGUMENT_TYPE, ARGUMENT, "real_type_") \
  X(ARGUMENT_HAS_DEFAULT, ARGUMENT, ENGAGED("default_value_")) \
  X(ARGUMENT_DEFAULT, ARGUMENT, "default_value_.~_M_value|default_value_.~value_") \
  X(ARGUMENT_ALIAS, ARGUMENT, "alias_info_") \
  X(ARGUMENT_KEYWORD_ONLY, ARGUMENT, "kwarg_only_") \
  X(ALIAS_IS_WRITE, ALIAS, "isWrite_") \
  X(LIST_REF_PAYLOAD, LIST_REF, "payload_") \
  X(LIST_REF_KIND, LIST_REF, "tag_") \
  X(ERROR_MESSAGE, ERROR, "msg_._M_dataplus._M_p") \
  X(LAZY_IMPL_TENSOR, LAZY_IMPL, "tensor_") \
  X(LAZY_IMPL_GENERATION, LAZY_IMPL, "generation_") \
  X(LAZY_TENSOR_DATA, LAZY_TENSOR, "data_") \
  X(LAZY_DATA_HANDLE, LAZY_DATA, "handle") \
  X(LAZY_DATA_NODE, LAZY_DATA, "ir_value.node") \
  X(LAZY_DATA_OUTPUT, LAZY_DATA, "ir_value.index") \
  X(LAZY_DATA_VIEW, LAZY_DATA, "view") \
  X(LAZY_DATA_HOST_COPY, LAZY_DATA, "tensor_data") \
  X(LAZY_DATA_GENERATION, LAZY_DATA, "generation") \
  X(LAZY_NODE_OP, LAZY_NODE, "op_.op") \
  X(LAZY_NODE_SHAPES, LAZY_NODE, "shapes_") \
  X(LAZY_SHAPE_SIZES, LAZY_SHAPE, "sizes_") \
  X(TS_DATA_TENSOR, TS_DATA, "data_") \
  X(TS_DATA_SHAPE, TS_DATA, "shape_") \
  X(TS_DEVICE_DATA_HANDLE, TS_DEVICE_DATA, "data_") \
  X(XLA_IMPL_TENSOR, XLA_IMPL, "tensor_") \
  X(XLA_IMPL_GENERATION, XLA_IMPL, "generation_") \
  X(XLA_TENSOR_DATA, XLA_TENSOR, "own_data_") \
  X(XLA_DATA_VIEW, XLA_DATA, "xla_view")
// clang-format on

enum torch_type { TORCH_TYPES(SCHEMA_TYPE_ID) };
enum torch_field { TORCH_FIELDS(SCHEMA_FIELD_ID) };

/* The tables of operations that the rest of the core reaches PyTorch through. */
extern const struct framework torch_framework; /* framework.c: telling its builds apart */
extern const struct family torch_family;       /* family.c: finding its tensors, and their graphs */
